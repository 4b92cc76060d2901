"""Whether learned edge weights make `modify` context find more of what the same commit changed.

    python benchmarks/learned_weights.py CORPORA_DIR SCORER_DIR [NAME]

SCORER_DIR is as for retrieval.py, and the corpus is Python. Half of the commits are replayed in a copy of it: an agent
asks for context on each changed function, and then edits them all. The other half is scored with and without what
that taught. Then the halves change places.
"""

import json
import os
import shutil
import sys
import tempfile
from contextlib import closing
from importlib import import_module
from pathlib import Path
from statistics import mean, stdev

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.knowledge import Client
from support.project import Project
from synapses.model.errors import UserError
from synapses.project.caller import Caller

BUDGET_TOKENS = 2000


def context(ask: Client, function: dict) -> str:
    try:
        target = f"{function['file']}:{function['line']}"
        return ask("get_context", intent="modify", target=target, token_budget=BUDGET_TOKENS).markdown
    except UserError:
        return ""


def share_found(corpus, ask: Client, task: dict) -> float:
    """Of the commit's other functions, among the first 30 that the answer on each one cites."""
    places = [(function["file"], function["line"]) for function in task["changed"]]
    found = []
    for function, own in zip(task["changed"], places, strict=True):
        cited = [place for place in corpus.cited(context(ask, function)) if place != own][:30]
        found += [place in cited for place in places if place != own]
    return mean(found or [0])


def replay(project: Project, task: dict) -> None:
    ask, knowledge = Client(project.workspace), project.workspace.knowledge
    for function in task["changed"]:
        context(ask, function)
    originals = {function["file"]: (project.root / function["file"]).read_bytes() for function in task["changed"]}
    for function in task["changed"]:
        lines = (project.root / function["file"]).read_bytes().split(b"\n")
        lines[function["line"] - 1] += b"  # edited"
        project.write({function["file"]: b"\n".join(lines)})
    with project.workspace.reading() as graph:
        knowledge.settle(graph)
    knowledge.learner.stop_watching()
    project.write(originals)


def main(corpora: str, scorer: str, name: str = "pytest") -> None:
    sys.path.insert(0, scorer)
    scoring = import_module("score_tasks")
    lines = Path(scorer, "tasks", f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    tasks = [task for task in map(json.loads, lines) if len(task["changed"]) > 1]
    root = shutil.copytree(Path(corpora, name), Path(os.environ["SYNAPSES_HOME"], name))
    with closing(Project(root, git=False)) as project:
        with project.workspace.reading() as graph:
            corpus = scoring.Corpus(root, [node._asdict() for node in graph.all_nodes()])
        # A person's questions teach nothing.
        person = Client(project.workspace)
        person.caller = Caller("scorer", is_agent=False)

        def scores(part: list[dict]) -> list[float]:
            return [share_found(corpus, person, task) for task in part]

        plain, learned = [], []
        for taught, tested in ((tasks[::2], tasks[1::2]), (tasks[1::2], tasks[::2])):
            person("memory", action="reset_patterns")
            plain += scores(tested)
            for task in taught:
                replay(project, task)
            print("Learned:", person("memory", action="patterns").data["weights"])
            learned += scores(tested)
    gains = [after - before for before, after in zip(plain, learned, strict=True)]
    print(f"{len(gains)} commits: {mean(plain):.3f} without, {mean(learned):.3f} with")
    print(f"Gain {mean(gains):+.3f} ± {1.96 * stdev(gains) / len(gains) ** 0.5:.3f} (95%)")
    print(f"Better on {sum(gain > 0 for gain in gains)}, worse on {sum(gain < 0 for gain in gains)}")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as home:
        os.environ["SYNAPSES_HOME"] = home
        main(*sys.argv[1:])
