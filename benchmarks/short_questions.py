"""How often the right definition is the first hit for a short question.

    python benchmarks/short_questions.py CORPORA_DIR [--questions FILE] [--synapses COMMAND]

CORPORA_DIR has a folder for each table of the questions' file, at the version that is noted there.
"""

import argparse
import json
import subprocess
import tomllib
from pathlib import Path

from harness import SYNAPSES, scratch_folder


def rank_of_right_hit(synapses: str, root: Path, question: str, labels: list[str]) -> int:
    """From 1; 0 if it is not among the first 10."""
    hits = json.loads(subprocess.check_output([synapses, "search", "--root", root, "--json", question]))["data"]["hits"]
    return next((rank for rank, hit in enumerate(hits, 1) if {hit["qualified_name"], hit["target"]} & set(labels)), 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--questions", type=Path, default=Path(__file__).with_name("short_questions.toml"))
    parser.add_argument("--synapses", default=SYNAPSES)
    args = parser.parse_args()
    with scratch_folder():
        ranks = {
            project: [rank_of_right_hit(args.synapses, args.corpora / project, *each) for each in questions.items()]
            for project, questions in tomllib.loads(args.questions.read_text(encoding="utf-8")).items()
        }
    print("| Project | Questions | First | In the first 3 | In the first 10 |\n|---|---|---|---|---|")
    for project, found in {**ranks, "all": [rank for each in ranks.values() for rank in each]}.items():
        counts = [sum(0 < rank <= last for rank in found) for last in (1, 3, 10)]
        print(f"| {project} | {len(found)} | {' | '.join(map(str, counts))} |")


if __name__ == "__main__":
    main()
