"""Scores call edges against compilers' answers.

    python benchmarks/accuracy.py CORPORA_DIR SCORER_DIR [NAME[:PRECISION:RECALL] ...]

SCORER_DIR has `score_calls.py`, and `truth/NAME.jsonl.gz` for each corpus. The exit code is 1 if a corpus scores
under the figures given with its name.
"""

import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

SYNAPSES = str(Path(sys.executable).with_name("synapses"))


def main(scratch: Path, corpora: str, scorer: str, *names: str) -> None:
    sys.path.insert(0, scorer)
    scoring = import_module("score_calls")
    print("| Corpus | Precision | Recall | F1 | Unjudged |\n|---|---|---|---|---|")
    drops = []
    for argument in names or sorted(truth.name.partition(".")[0] for truth in Path(scorer, "truth").iterdir()):
        name, *floors = argument.split(":")
        graph = scratch / "graph.jsonl"
        graph.write_bytes(subprocess.check_output([SYNAPSES, "export", Path(corpora, name), "--format", "jsonl"]))
        truth = Path(scorer, "truth", f"{name}.jsonl.gz")
        figures, _, _ = scoring.score(Path(corpora, name), truth, scoring.read_pairs(graph))
        print(f"| {name} | {' | '.join(f'{value:.3f}' for value in figures.values())} |", flush=True)
        if any(figure < float(floor) for figure, floor in zip(figures.values(), floors, strict=False)):
            drops.append(f"{name} scores under {' / '.join(floors)}.")
    if drops:
        sys.exit("\n".join(drops))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SYNAPSES_HOME"] = folder
        main(Path(folder), *sys.argv[1:])
