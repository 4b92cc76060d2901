"""How long after starting `synapses mcp` the first answer comes, on a project that is already indexed.

python benchmarks/mcp_start.py CORPORA_DIR [django] [homeassistant]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.project import SYNAPSES
from support.servers import Agent, Daemon, Editor

TARGETS = {"django": "ModelAdmin.get_form", "homeassistant": "HomeAssistant.async_create_task"}
RUNS = 5


def main() -> None:
    print(f"{'project':14} {'answered by':12} {'median s':>9} {'best s':>7}")
    for name in sys.argv[2:] or ["django"]:
        root = Path(sys.argv[1], name).resolve()
        subprocess.run([SYNAPSES, "index", root], check=True, capture_output=True)
        for label, kind in (("the relay", None), ("an editor", Editor), ("the daemon", Daemon)):
            server = kind and kind(root)
            try:
                first_answer(root, TARGETS[name])
                times = [first_answer(root, TARGETS[name]) for _ in range(RUNS)]
            finally:
                if server:
                    server.kill()
            print(f"{name:14} {label:12} {statistics.median(times):9.2f} {min(times):7.2f}")


def first_answer(root: Path, target: str) -> float:
    """As a client does it: the handshake, the list of tools, then one question."""
    started = time.perf_counter()
    agent = Agent(root)
    try:
        agent.request("tools/list", {})
        answer = agent.call("get_context", target=target)
        seconds = time.perf_counter() - started
    finally:
        agent.kill()
    assert target in answer, answer
    return seconds


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["SYNAPSES_HOME"] = home
        main()
