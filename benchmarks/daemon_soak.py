"""The daemon under 20 clients on 5 projects: errors, lost writes, memory, and whether an index stalls the others.

python benchmarks/daemon_soak.py CORPORA_DIR [SECONDS]
"""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import psutil

from synapses.mcp.addresses import Address
from synapses.mcp.messages import as_stateless
from synapses.mcp.relay.remote import RemoteServer

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.project import SYNAPSES
from support.servers import Agent, Daemon

PROJECTS = ("rich", "pytest", "rxjs", "xterm", "gogit")
LATECOMER = "django"
CLIENTS = 20
MEMORY_SAMPLES = 8


class Client:
    """Speaks straight to the daemon, since `synapses mcp` would hide its failures by answering for it."""

    def __init__(self, address: Address, number: int, root: Path, targets: list[tuple[str, str]]) -> None:
        self.address, self.number, self.root, self.targets = address, number, root, targets
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.errors: list[str] = []
        self.saved: list[str] = []
        self.stale_reads = 0

    def work_until(self, deadline: float) -> None:
        chance = random.Random(self.number)
        for step in count():
            if time.monotonic() > deadline:
                return
            (target, name), roll = chance.choice(self.targets), chance.random()
            word = f"soak{self.number}x{step}z"
            if roll < 0.35:
                self.call("get_context", target=target)
            elif roll < 0.6:
                self.call("search", query=name)
            elif roll < 0.75:
                self.call("get_impact", target=target)
            elif roll < 0.9:
                if self.call("memory", action="save", content=f"The {word} is worth keeping.", anchors=[target]):
                    self.saved.append(word)
            else:
                (self.root / f"soak_{self.number}.py").write_text(f"def {word}():\n    return {step}\n")
                self.stale_reads += f"return {step}" not in self.call("get_context", target=word)

    def lost_writes(self) -> int:
        return sum(f"The {word} is" not in self.call("memory", action="search", query=word) for word in self.saved)

    def call(self, tool: str, **arguments: object) -> str:
        params = {"name": tool, "arguments": {"project": str(self.root), **arguments}}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        started = time.perf_counter()
        try:
            with RemoteServer(self.address) as daemon:
                handshake = {"clientInfo": {"name": f"client-{self.number}"}}
                text = Agent.text_of(daemon.exchange(as_stateless(request, handshake), print))
        except Exception as error:
            self.errors.append(f"{tool} {arguments}: {error!r}")
            return ""
        self.seconds[tool].append(time.perf_counter() - started)
        return text


def main(folder: Path) -> None:
    seconds = float(sys.argv[2]) if len(sys.argv) > 2 else 120
    for name in (*PROJECTS, LATECOMER):
        shutil.copytree(Path(sys.argv[1], name), folder / name, symlinks=True)
    targets = {name: functions_in(folder / name) for name in PROJECTS}
    daemon = Daemon(*(folder / name for name in (*PROJECTS, LATECOMER)))
    try:
        names = [PROJECTS[number % len(PROJECTS)] for number in range(CLIENTS)]
        clients = [Client(daemon.address, number, folder / name, targets[name]) for number, name in enumerate(names)]
        soak(clients, psutil.Process(daemon.process.pid), seconds)
        bystander = Client(daemon.address, CLIENTS, folder / PROJECTS[0], targets[PROJECTS[0]])
        index_beside(bystander, Client(daemon.address, CLIENTS + 1, folder / LATECOMER, []))
    finally:
        daemon.kill()


def soak(clients: list[Client], daemon: psutil.Process, seconds: float) -> None:
    deadline, megabytes = time.monotonic() + seconds, []
    with ThreadPoolExecutor(len(clients)) as threads:
        working = [threads.submit(client.work_until, deadline) for client in clients]
        for _ in range(MEMORY_SAMPLES):
            time.sleep(seconds / MEMORY_SAMPLES)
            megabytes.append(daemon.memory_info().rss // 2**20)
        for work in working:
            work.result()
        print(f"{len(clients)} clients, {len(PROJECTS)} projects, {seconds:.0f} s")
        print(f"{'':34} {'calls':>6} {'median ms':>10} {'p95 ms':>8} {'max ms':>8}")
        for tool in sorted({tool for client in clients for tool in client.seconds}):
            print_row(tool, [taken for client in clients for taken in client.seconds[tool]])
        lost = sum(threads.map(Client.lost_writes, clients))
    errors = [error for client in clients for error in client.errors]
    print(f"errors {len(errors)}", *errors[:5], sep="\n  ")
    print(f"lost writes {lost} of {sum(len(client.saved) for client in clients)}")
    print(f"stale reads after an edit {sum(client.stale_reads for client in clients)}")
    print(f"daemon's memory, MB, every {seconds / MEMORY_SAMPLES:.0f} s:", *megabytes)


def index_beside(bystander: Client, latecomer: Client) -> None:
    def ask() -> float:
        started = time.perf_counter()
        assert bystander.call("get_context", target=random.choice(bystander.targets)[0]), bystander.errors
        return time.perf_counter() - started

    print_row(f"{bystander.root.name}, daemon otherwise idle", [ask() for _ in range(50)])
    with ThreadPoolExecutor(1) as thread:
        indexing, during = thread.submit(latecomer.call, "search", query="form"), []
        while not indexing.done():
            during.append(ask())
    assert indexing.result(), latecomer.errors
    print_row(f"{bystander.root.name}, while {latecomer.root.name} is indexed", during)


def functions_in(root: Path) -> list[tuple[str, str]]:
    rows = map(json.loads, subprocess.check_output([SYNAPSES, "export", root]).splitlines())
    functions = [row for row in rows if row["type"] == "node" and row["kind"] in ("function", "method")]
    return [(f"{row['file']}:{row['line']}", row["name"]) for row in functions]


def print_row(label: str, seconds: list[float]) -> None:
    ms = sorted(1000 * taken for taken in seconds)
    print(f"{label:34} {len(ms):6} {statistics.median(ms):10.0f} {ms[int(0.95 * len(ms))]:8.0f} {ms[-1]:8.0f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SYNAPSES_HOME"] = os.path.join(scratch, "home")
        main(Path(scratch).resolve())
