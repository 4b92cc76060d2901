"""Times sessions, memory search and the context packet on a copy of django that holds 10,000 anchored memories.

Usage: python benchmarks/knowledge.py CORPORA_DIR
"""

import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from synapses.knowledge import records
from synapses.knowledge.anchors import code_state_of
from synapses.knowledge.operations.memory import MemoryArguments, memory
from synapses.knowledge.operations.packet import build_packet
from synapses.knowledge.operations.sessions import SessionInitArguments, session_init
from synapses.knowledge.store.model import Record
from synapses.model.graph import CALLABLE_KINDS, Node
from synapses.project.caller import Caller
from synapses.workspace.workspace import Workspace

MEMORIES = 10_000
ANCHORED_FUNCTIONS = 2_500
ROUNDS = 40
AGENT = Caller("benchmark")
QUERIES = ("how are query parameters validated", "cache key", "model field default value", "return self", "migration")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SYNAPSES_HOME"] = str(Path(folder, "home"))
        root = Path(shutil.copytree(Path(sys.argv[1], "django"), Path(folder, "django"), symlinks=True))
        # A copy's files have new stamps, and until git has noted them it hashes every file on every status.
        subprocess.run(["git", "update-index", "-q", "--refresh"], cwd=root, check=False)
        workspace = Workspace(root, long_lived=True)
        try:
            measure(workspace)
        finally:
            workspace.close()


def measure(workspace: Workspace) -> None:
    seeded = random.Random(1)
    with workspace.reading() as graph:
        functions = seeded.sample(
            [node for node in graph.all_nodes() if node.kind in CALLABLE_KINDS], ANCHORED_FUNCTIONS
        )
    print(f"{'':42} {'first ms':>9} {'median':>7} {'p90':>7} {'CPU':>7}")
    time_packets(workspace, "packet, no knowledge", functions[:ROUNDS])
    fill(workspace, functions, seeded)

    def start(_: int) -> None:
        session_init(workspace, AGENT, SessionInitArguments("ann"))

    def edit(round_: int) -> None:
        with open(workspace.root / functions[round_].file, "a", encoding="utf-8") as file:
            file.write("# edited\n")
        with workspace.reading():
            pass

    def touch_git_index(_: int) -> None:
        os.utime(workspace.root / ".git" / "index")

    def search(round_: int) -> None:
        memory(workspace, AGENT, MemoryArguments("search", query=QUERIES[round_ % len(QUERIES)]))

    def save(round_: int) -> None:
        memory(workspace, AGENT, MemoryArguments("save", f"Finding {round_}", (functions[round_].key,)))

    report("session_init", start)
    report("session_init, after git add", start, touch_git_index, rounds=10)
    report("memory search", search)
    report("memory save", save)
    time_packets(workspace, "packet, 10,000 memories", functions[ROUNDS : 2 * ROUNDS])
    report("session_init, after an indexed edit", start, edit, rounds=10)


def fill(workspace: Workspace, functions: list[Node], seeded: random.Random) -> None:
    """Each memory has 25 words of its function's file, so that words are as unevenly spread as in real notes."""
    with workspace.reading() as graph, workspace.knowledge.database.writing() as connection:
        words = {
            path: re.findall(r"[A-Za-z]{2,}", "\n".join(graph.lines(path))) for path in {f.file for f in functions}
        }
        for node in functions:
            anchor = code_state_of(graph, node)
            for _ in range(MEMORIES // len(functions)):
                text = " ".join(seeded.choices(words[node.file], k=25))
                records.create(connection, Record(content=text, author="ann"), [anchor])
    workspace.knowledge.database.close()


def time_packets(workspace: Workspace, label: str, targets: list[Node]) -> None:
    with workspace.reading() as graph:
        report(label, lambda round_: build_packet(workspace, graph, targets[round_], "modify", AGENT))


def report(
    label: str, run: Callable[[int], object], prepare: Callable[[int], None] | None = None, rounds: int = ROUNDS
) -> None:
    wall, cpu = [], []
    for round_ in range(rounds):
        if prepare:
            prepare(round_)
        started, used = time.perf_counter(), time.process_time()
        run(round_)
        wall.append(1000 * (time.perf_counter() - started))
        cpu.append(1000 * (time.process_time() - used))
    p90 = statistics.quantiles(wall[1:], n=10, method="inclusive")[-1]
    print(f"{label:42} {wall[0]:9.1f} {statistics.median(wall):7.1f} {p90:7.1f} {statistics.median(cpu):7.1f}")


if __name__ == "__main__":
    main()
