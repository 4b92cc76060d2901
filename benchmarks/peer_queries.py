"""Warm context and search on django over MCP, beside codegraph's `explore` over its own MCP server.

    python benchmarks/peer_queries.py CORPORA_DIR --codegraph COMMAND

Both servers run at once, each on its own copy, and take turns at the same questions, none of them asked twice.
codegraph runs without a network, which takes `unshare` and so Linux.
"""

import argparse
import os
import random
import statistics
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from cold_index import NO_REPORTING
from harness import Agent, Json, copy_of, exported, functions_among, milliseconds, running, scratch_folder
from query_latency import KINDS_OF_QUESTION, WARM_UP

QUESTIONS = 40


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--codegraph", required=True)
    options = parser.parse_args()
    with scratch_folder() as scratch:
        root, peer_root = (copy_of(options.corpora / "django", scratch / owner) for owner in ("ours", "theirs"))
        functions = functions_among(exported(root))
        with codegraph_on(peer_root, options.codegraph) as peer, running(Agent(root)) as agent:
            print("| Median on django | Synapses ms | codegraph ms | Times faster |\n|---|---|---|---|")
            for seed, (label, tool, arguments_for) in enumerate(KINDS_OF_QUESTION):
                if tool == "get_impact":
                    continue
                pairs = []
                for function in random.Random(seed).sample(functions, WARM_UP + QUESTIONS):
                    arguments = arguments_for(function)
                    query = arguments.get("query", function["qualified_name"])
                    ours = milliseconds(agent.call, tool, **arguments)
                    pairs.append((ours, milliseconds(peer.call, "codegraph_explore", query=query)))
                ours, theirs = map(statistics.median, zip(*pairs[WARM_UP:], strict=True))
                print(f"| {label} | {ours:.1f} | {theirs:.1f} | {theirs / ours:.1f} |", flush=True)


def index_with_codegraph(root: Path, command: str) -> tuple[list[str], Json]:
    """Gives the command that runs it there without a network, and the options for that."""
    offline = ["unshare", "-n" if os.geteuid() == 0 else "-rn", command]
    # Without its daemon it has one hop less to make, and leaves no process behind.
    options: Json = {"cwd": root, "env": os.environ | NO_REPORTING | {"CODEGRAPH_NO_DAEMON": "1"}}
    subprocess.run([*offline, "init", "."], stdin=subprocess.DEVNULL, capture_output=True, check=True, **options)
    return offline, options


@contextmanager
def codegraph_on(root: Path, command: str) -> Iterator[Agent]:
    offline, options = index_with_codegraph(root, command)
    with running(Agent(command=[*offline, "serve", "--mcp"], stderr=subprocess.DEVNULL, **options)) as peer:
        try:
            if "def get_form" not in (answer := peer.call("codegraph_explore", query="ModelAdmin.get_form")):
                raise SystemExit(f"codegraph does not answer from its index: {answer[:300]}")
            yield peer
        finally:
            for child in psutil.Process(peer.process.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.kill()


if __name__ == "__main__":
    main()
