"""Search with and without embeddings: the share of commit subjects that find a changed function in the top ten.

    python benchmarks/semantic_search.py PROJECT TASKS OLLAMA_URL EMBEDDING_MODEL

TASKS has a line of JSON for each commit: {"subject": ..., "changed": [{"file": ..., "line": ...}]}. It takes some
minutes, because it embeds the whole project. Set SYNAPSES_HOME to an empty folder to keep the vectors for another run.
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any, Literal

from synapses.model.folders import settings_file
from synapses.project.caller import Caller
from synapses.workspace.search import SearchArguments, search
from synapses.workspace.workspace import Workspace


def finds(workspace: Workspace, task: dict[str, Any], mode: Literal["fulltext", "semantic", "hybrid"]) -> bool:
    hits = search(workspace, Caller("benchmark"), SearchArguments(task["subject"], mode=mode)).data["hits"]
    changed = {(function["file"], function["line"]) for function in task["changed"]}
    return any((hit["file"], hit["line"]) in changed for hit in hits)


def main(project: str, tasks_file: str, url: str, model: str) -> None:
    tasks = [json.loads(line) for line in Path(tasks_file).read_text(encoding="utf-8").splitlines()]
    # With a writing model that does not exist, only the embeddings are made.
    brain = {"enabled": True, "ollama_url": url, "embedding_model": model, "model": "none"}
    settings_file().parent.mkdir(parents=True, exist_ok=True)
    settings_file().write_text(json.dumps({"brain": brain}), encoding="utf-8")
    workspace = Workspace(Path(project), long_lived=True)
    workspace.brain.catch_up()
    print("| Mode | Found |\n|---|---|")
    # Semantic goes before hybrid, which then has the query's vector however slow the machine is.
    found = [[finds(workspace, task, mode) for mode in ("fulltext", "semantic", "hybrid")] for task in tasks]
    for mode, hits in zip(("fulltext", "semantic", "hybrid"), zip(*found, strict=True), strict=True):
        print(f"| {mode} | {sum(hits) / len(hits):.3f} |")
    workspace.close()


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as home:
        os.environ.setdefault("SYNAPSES_HOME", home)
        main(*sys.argv[1:])
