"""The time of answers over MCP with the brain off, and with it on while Ollama fails in each way.

python benchmarks/brain_faults.py CORPORA_DIR
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support.ollama_stand_in import FAULTS, StandIn
from support.servers import Agent

CALLS = 40


def measure(project: Path, home: Path, fault: str | None) -> list[list[float]]:
    server = StandIn(fault)
    brain = {"enabled": bool(fault), "ollama_url": server.url, "model": "writer", "embedding_model": "embedder"}
    (home / "settings.json").write_text(json.dumps({"brain": brain}))
    agent = Agent(project)
    agent.call("search", query="warm up")
    agent.call("get_context", target="Console.print")
    times: list[list[float]] = [[], []]
    for number in range(CALLS):
        calls = [("search", {"query": f"wrap text to width {number}"}), ("get_context", {"target": "Text.wrap"})]
        for taken, (tool, arguments) in zip(times, calls, strict=True):
            started = time.perf_counter()
            agent.call(tool, **arguments)
            taken.append((time.perf_counter() - started) * 1000)
        time.sleep(0.05)
    agent.kill()
    server.close()
    return times


def main(corpora: str) -> None:
    print("| Ollama | search: median / worst ms | get_context: median / worst ms |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as home:
        os.environ["SYNAPSES_HOME"] = home
        for fault in (None, *FAULTS):
            times = measure(Path(corpora, "rich"), Path(home), fault)
            print(f"| {fault or 'brain off'} |", *(f"{median(taken):.1f} / {max(taken):.0f} |" for taken in times))


if __name__ == "__main__":
    main(*sys.argv[1:])
