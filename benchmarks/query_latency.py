"""How long a warm server takes to answer over MCP on stdio, with its check of the disk.

    python benchmarks/query_latency.py CORPORA_DIR [NAME...]

Every question is asked once, about a function picked at random, so no answer is one that the server has given before.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.project import SYNAPSES
from support.servers import Agent

QUESTIONS = 100
WARM_UP = 10


def main(corpora: str, *names: str) -> None:
    print("| Project | Question | Median ms | 95th percentile ms |\n|---|---|---|---|")
    for name in names or ["django"]:
        root = Path(corpora, name).resolve()
        rows = map(json.loads, subprocess.check_output([SYNAPSES, "export", root, "--format", "jsonl"]).splitlines())
        functions = [row for row in rows if row["type"] == "node" and row["kind"] in ("function", "method")]
        agent = Agent(root)
        try:
            for seed, (label, tool, arguments_for) in enumerate(KINDS_OF_QUESTION):
                asked = random.Random(seed).sample(functions, QUESTIONS + WARM_UP)
                times = [milliseconds(agent, tool, arguments_for(function)) for function in asked][WARM_UP:]
                slow = statistics.quantiles(times, n=20)[-1]
                print(f"| {name} | {label} | {statistics.median(times):.1f} | {slow:.1f} |")
        finally:
            agent.kill()


def milliseconds(agent: Agent, tool: str, arguments: dict[str, str]) -> float:
    started = time.perf_counter()
    agent.call(tool, **arguments)
    return 1000 * (time.perf_counter() - started)


def place(function: dict[str, str]) -> str:
    return f"{function['file']}:{function['line']}"


def words(function: dict[str, str]) -> str:
    return f"{Path(function['file']).stem} {function['qualified_name']}".replace("_", " ").replace(".", " ")


KINDS_OF_QUESTION = [
    ("context", "get_context", lambda function: {"target": place(function), "intent": "modify"}),
    ("search for a name", "search", lambda function: {"query": function["name"]}),
    ("search for words", "search", lambda function: {"query": words(function)}),
    ("impact", "get_impact", lambda function: {"target": place(function)}),
]

if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as home:
        os.environ["SYNAPSES_HOME"] = home
        main(*sys.argv[1:])
