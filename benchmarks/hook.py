"""From an agent's breaking edit to the hook's answer, on django, with the command that `connect` installs.

python benchmarks/hook.py CORPORA_DIR
"""

import json
import statistics
import subprocess
import sys
import time
from contextlib import nullcontext
from pathlib import Path

import psutil

from harness import Daemon, Project, Server, WatchingEditor, copy_of, running, scratch_folder

RENAMED = {"django/shortcuts.py": "get_object_or_404", "django/db/models/query.py": "prefetch_related_objects"}
RUNS = 7


def main(scratch: Path) -> None:
    root = copy_of(Path(sys.argv[1], "django"), scratch)
    project = Project(root, git=False)
    project.run("connect", "claude", check=True)
    project.run("index", check=True)
    settings = json.loads((root / ".claude/settings.local.json").read_text())
    command = settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"]
    print(f"{'answered by':12} {'edited':28} {'median ms':>9} {'best ms':>8} {'hook CPU':>9} {'server CPU':>11}")
    for label, kind in (("the hook", None), ("an editor", WatchingEditor), ("the daemon", Daemon)):
        with running(kind(root)) if kind else nullcontext() as server:
            for path, name in RENAMED.items():
                _, *runs = (one_edit(command, root, path, name, server) for _ in range(RUNS + 1))
                wall, own, served = map(statistics.median, zip(*runs, strict=True))
                print(f"{label:12} {path:28} {wall:9.0f} {min(runs)[0]:8.0f} {own:9.0f} {served:11.0f}")


def one_edit(command: str, root: Path, path: str, name: str, server: Server | None) -> tuple[float, float, float]:
    """Milliseconds: by the clock, of the hook's CPU, and of the server's."""

    def hook() -> bytes:
        event = b'{"hook_event_name": "PostToolUse", "tool_name": "Edit"}'
        return subprocess.check_output(command, shell=True, input=event, cwd=root)

    def clocks() -> tuple[float, float, float]:
        served = sum(psutil.Process(server.process.pid).cpu_times()[:4]) if server else 0
        return time.perf_counter(), sum(psutil.Process().cpu_times()[2:4]), served

    original = (root / path).read_text()
    before = clocks()
    (root / path).write_text(original.replace(f"def {name}(", "def renamed("))
    answer = hook()
    wall, own, served = (1000 * (end - start) for start, end in zip(before, clocks(), strict=True))
    assert b"newly broken" in answer, answer
    # Were it the committed text again, git would rewrite its index, and the next run would list every file anew.
    (root / path).write_text(f"{original}# edited\n")
    assert not hook()
    return wall, own, served


if __name__ == "__main__":
    with scratch_folder() as folder:
        main(folder)
