"""Whether time and memory grow in step with the input, on several copies of django in one project.

    python benchmarks/scaling.py CORPORA_DIR [FACTOR ...]

The factors default to 1, 3 and 10, which takes a few minutes. Each copy's package has its own name, so its imports stay
inside it. All other names repeat, which is harder on search and on possible calls than a real project of that size.
"""

import os
import random
import re
import statistics
import sys
from pathlib import Path

from cold_index import measure
from harness import (
    SYNAPSES,
    Agent,
    Project,
    exported,
    functions_among,
    megabytes,
    milliseconds,
    running,
    scratch_folder,
)
from query_latency import KINDS_OF_QUESTION, WARM_UP

QUESTIONS = 40
_PACKAGE = re.compile(rb"\bdjango\b")


def main(corpora: Path, factors: list[int]) -> None:
    columns = ["Times django", "Lines", "Cold index s", "s per copy", "Peak MB", "No change s"]
    columns += [*(f"{label}, ms" for label, _, _ in KINDS_OF_QUESTION), "Warm server MB"]
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    functions = None
    for factor in factors:
        with scratch_folder() as scratch:
            root = scratch / "project"
            lines = sum(write_copy(corpora / "django" / "django", root, f"django{n}") for n in range(factor))
            Project(root).commit()
            os.sync()
            cold, unchanged = (measure([SYNAPSES, "index"], root, dict(os.environ)) for _ in range(2))
            functions = functions or [f for f in functions_among(exported(root)) if f["file"].startswith("django0/")]
            row = [f"{factor}", f"{lines:,}", f"{cold.seconds:.1f}", f"{cold.seconds / factor:.1f}"]
            row += [f"{cold.megabytes:.0f}", f"{unchanged.seconds:.2f}"]
            with running(Agent(root)) as agent:
                for seed, (_, tool, arguments_for) in enumerate(KINDS_OF_QUESTION):
                    asked = random.Random(seed).sample(functions, WARM_UP + QUESTIONS)
                    times = [milliseconds(agent.call, tool, **arguments_for(function)) for function in asked]
                    row.append(f"{statistics.median(times[WARM_UP:]):.1f}")
                row.append(f"{sum(megabytes(agent)):.0f}")
            print(f"| {' | '.join(row)} |", flush=True)


def write_copy(package: Path, root: Path, name: str) -> int:
    """Returns the number of lines."""
    lines = 0
    for file in package.rglob("*.py"):
        copy, text = root / name / file.relative_to(package), file.read_bytes()
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(_PACKAGE.sub(name.encode(), text))
        lines += text.count(b"\n")
    return lines


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), [int(factor) for factor in sys.argv[2:]] or [1, 3, 10])
