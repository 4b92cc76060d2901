"""How much of what later commits changed context and search find, on each half of the tasks.

    python benchmarks/retrieval.py CORPORA_DIR SCORER_DIR [NAME]

SCORER_DIR has `score_tasks.py` and `tasks/NAME.jsonl`, which commit_tasks.py makes; NAME is pytest by default.
Context's weights were fitted to even tasks, so for it the odd ones are the fairer measure. docs/search.md says
which projects search was fitted to.
"""

import json
import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.project import SYNAPSES


def main(corpora: str, scorer: str, name: str = "pytest") -> None:
    sys.path.insert(0, scorer)
    score = import_module("score_tasks").score
    lines = Path(scorer, "tasks", f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    tasks = [json.loads(line) for line in lines]
    print("| Tasks | context | context_cross_file | search |\n|---|---|---|---|")
    for label, part in (("even", tasks[::2]), ("odd", tasks[1::2]), ("all", tasks)):
        scores = score(SYNAPSES, Path(corpora, name).resolve(), part)
        print(f"| {label} | {' | '.join(f'{value:.3f}' for value in scores.values())} |")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as home:
        os.environ["SYNAPSES_HOME"] = home
        main(*sys.argv[1:])
