"""How soon an agent sees an edit that it has just written, and what an answer costs when nothing changed.

python benchmarks/freshness.py CORPORA_DIR [django] [homeassistant]
"""

import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.servers import Agent

FILES = {"django": "django/db/models/query.py", "homeassistant": "homeassistant/core.py"}
RUNS = 9


def main(scratch: Path) -> None:
    print(f"{'project':14} {'the answer follows':28} {'median ms':>10} {'worst ms':>9}")
    for name in sys.argv[2:] or ["django"]:
        root = Path(shutil.copytree(Path(sys.argv[1], name), scratch / name, symlinks=True))
        file = root / FILES[name]
        original = file.read_text()
        edits = {
            "no change": lambda word: None,
            "an edit to a body": lambda word, text=original: f"{text}\n\ndef probe():\n    {word}()\n",
            "a new function": lambda word, text=original: (
                f"{text}\n\ndef probe():\n    {word}()\n\ndef {word}(): ...\n"
            ),
        }
        agent = Agent(root)
        try:
            file.write_text(f"{original}\n\ndef probe():\n    pass\n")
            while "def probe" not in agent.call("get_context", target=f"{FILES[name]}::probe"):
                pass
            for label, edit in edits.items():
                times = [answer_after(agent, file, FILES[name], edit, f"word_{run}") for run in range(RUNS)]
                print(f"{name:14} {label:28} {statistics.median(times):10.0f} {max(times):9.0f}")
            times = [
                answer_after(
                    agent,
                    file.with_name(f"new_{run}.py"),
                    f"{FILES[name].rpartition('/')[0]}/new_{run}.py",
                    lambda word: f"def probe():\n    {word}()\n",
                    "word",
                )
                for run in range(RUNS)
            ]
            print(f"{name:14} {'a new file':28} {statistics.median(times):10.0f} {max(times):9.0f}")
        finally:
            agent.kill()


def answer_after(agent: Agent, file: Path, path: str, edit, word: str) -> float:
    time.sleep(0.2)
    if text := edit(word):
        file.write_text(text)
    started = time.perf_counter()
    answer = agent.call("get_context", target=f"{path}::probe")
    elapsed = time.perf_counter() - started
    assert (word if text else "def probe") in answer, answer
    return 1000 * elapsed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SYNAPSES_HOME"] = f"{folder}/home"
        main(Path(folder))
