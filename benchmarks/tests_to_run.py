"""CPU time of finding the tests to run, for functions chosen at random, each on a graph that has read nothing yet.

python benchmarks/tests_to_run.py PROJECT
"""

import random
import sys
import time
from pathlib import Path
from statistics import quantiles

from synapses.model.graph import CALLABLE_KINDS
from synapses.query.members import with_members
from synapses.query.reach.selection import select_tests
from synapses.workspace.workspace import Workspace

SAMPLE = 30


def main() -> None:
    workspace = Workspace(Path(sys.argv[1]).resolve())
    with workspace.reading() as graph:
        functions = [node for node in graph.all_nodes() if node.kind in CALLABLE_KINDS and not node.is_test]
        times: dict[str, list[float]] = {"after an edit": [], "asked again": []}
        for function in random.Random(1).sample(functions, SAMPLE):
            fresh = workspace.index.with_edits(graph, {function.file: "\n".join(graph.lines(function.file)) + "\n"})
            for taken in times.values():
                started = time.process_time()
                select_tests(fresh, with_members(fresh, function))
                taken.append(1000 * (time.process_time() - started))
    workspace.close()
    for label, taken in times.items():
        cuts = quantiles(taken, n=10)
        print(f"{label}: median {cuts[4]:.0f} ms, 90% within {cuts[8]:.0f} ms")


if __name__ == "__main__":
    main()
