"""Input past each limit in docs/limits.md is refused quickly and clearly, under a cap on memory and time.

    python benchmarks/limits.py

A process that passes a cap is killed, and its case fails. Exits with 1 if any case does. Times include start-up.
"""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.client import HTTPConnection

import psutil

from harness import SYNAPSES, Agent, Daemon, Project, ToolError, WatchingEditor, running, scratch_folder
from synapses.model.limits import (
    MAX_DEFINITIONS_PER_FILE,
    MAX_FILE_BYTES,
    MAX_FILES,
    MAX_NESTING,
    MAX_REQUEST_BYTES,
)

CAP_SECONDS = 30
CAP_MEGABYTES = 600
FILES_PER_FOLDER = 1000

Attempt = Callable[[], str]
"""Gives the product the input, and returns what it said."""


def main() -> None:
    failed = False
    print("| Input | Seconds | Peak MB | Result | Message |\n|---|---|---|---|---|")
    for label, prepare, expected in CASES:
        with scratch_folder() as scratch:
            attempt = prepare(Project(scratch / "project").write({"good.py": "def good(): ...\n"}))
            started = time.perf_counter()
            with capped() as sizes:
                try:
                    message = attempt()
                except (ToolError, OSError) as error:
                    message = str(error)
            seconds = time.perf_counter() - started
        passed = expected in message.lower() and seconds < CAP_SECONDS and max(sizes) < CAP_MEGABYTES
        failed |= not passed
        result = "refused" if passed else "FAILED"
        print(
            f"| {label} | {seconds:.1f} | {max(sizes):.0f} | {result} | {' '.join(message.split())[:130]} |", flush=True
        )
    sys.exit(failed)


@contextmanager
def capped() -> Iterator[list[float]]:
    """Samples the megabytes of all the processes that this one has started, and ends them at either cap."""
    sizes, finished, deadline = [0.0], threading.Event(), time.monotonic() + CAP_SECONDS

    def watch() -> None:
        while not finished.wait(0.03):
            with suppress(psutil.NoSuchProcess):
                started = psutil.Process().children(recursive=True)
                sizes.append(sum(process.memory_info().rss for process in started) / 1e6)
                if sizes[-1] > CAP_MEGABYTES or time.monotonic() > deadline:
                    for process in started:
                        process.kill()

    threading.Thread(target=watch).start()
    try:
        yield sizes
    finally:
        finished.set()


def file_holding(name: str, text: Callable[[], str], project: Project) -> Attempt:
    (project.root / name).write_text(text())
    return partial(reason_for_skipping, project, name)


def gigabyte_file(project: Project) -> Attempt:
    with (project.root / "huge.py").open("w") as file:
        file.write("x = 1\n" * 10_000)
        file.truncate(10**9)
    return partial(reason_for_skipping, project, "huge.py")


def reason_for_skipping(project: Project, name: str) -> str:
    done = project.run("index", "--json")
    if done.returncode:
        return f"The index failed: {done.stderr[-100:]}"
    report = json.loads(done.stdout)
    return str(report["skipped"].get(name, "It was indexed.")) if report["files"] else "The good file was lost too."


def too_many_files(project: Project) -> Attempt:
    for number in range(MAX_FILES // FILES_PER_FOLDER):
        folder = project.root / f"part_{number}"
        folder.mkdir()
        (folder / "0.py").touch()
        for link in range(1, FILES_PER_FOLDER):
            os.link(f"{folder}/0.py", f"{folder}/{link}.py")
    return lambda: subprocess.run([SYNAPSES, "index", project.root], capture_output=True, text=True, check=False).stderr


def request_on_stdio(project: Project) -> Attempt:
    def attempt() -> str:
        with running(Agent(project.root)) as agent:
            refusal = agent.request("tools/call", {"name": "search", "arguments": {"query": "x" * MAX_REQUEST_BYTES}})
            agent.call("get_context", target="good")
        return str(refusal.get("error", {}).get("message", refusal))

    return attempt


def request_over_http(project: Project) -> Attempt:
    def attempt() -> str:
        with running(Daemon(project.root)) as daemon:
            address = daemon.address
            connection = HTTPConnection(address.host, address.port, timeout=CAP_SECONDS)
            headers = {"Authorization": f"Bearer {address.token}", "Content-Type": "application/json"}
            # The refusal may come, and the connection close, before all of the body is sent.
            with suppress(ConnectionError):
                connection.request("POST", "/mcp", b" " * (MAX_REQUEST_BYTES + 1), headers)
            response = connection.getresponse()
            return f"{response.status} {response.read().decode()}"

    return attempt


def request_over_lsp(project: Project) -> Attempt:
    def attempt() -> str:
        with running(WatchingEditor(project.root)) as editor:
            return str(editor.call("validate", edits=[{"file": "notes.bin", "content": "x" * MAX_REQUEST_BYTES}]))

    return attempt


def unsaved_text(project: Project) -> Attempt:
    def attempt() -> str:
        with running(WatchingEditor(project.root)) as editor:
            editor.type(project.root / "good.py", "x = 1\n" * (MAX_FILE_BYTES // 5))
            return str(editor.call("get_context", target="good.py"))

    return attempt


def nested(start: str, opening: str, closing: str, depth: int) -> Callable[[], str]:
    return lambda: start + f"{opening}\n" * depth + "1" + f"{closing}\n" * depth


def definitions() -> str:
    return "".join(f"def f{number}(): ...\n" for number in range(MAX_DEFINITIONS_PER_FILE + 1))


CASES: list[tuple[str, Callable[[Project], Attempt], str]] = [
    ("A file just too large", partial(file_holding, "big.py", lambda: "x = 1\n" * (MAX_FILE_BYTES // 6 + 1)), "mb"),
    ("A file of 1 GB", gigabyte_file, "mb"),
    ("Unsaved text that is too large", unsaved_text, "mb"),
    *(
        (f"{depth:,} levels in {name}", partial(file_holding, name, nested(start, *brackets, depth)), "nested")
        for name, start, brackets in (
            ("deep.py", "x = ", ("f(", ")")),
            ("deep.ts", "const x = ", ("[", "]")),
            ("deep.rb", "x = ", ("f(", ")")),
        )
        for depth in (2 * MAX_NESTING, 200 * MAX_NESTING)
    ),
    ("Too many definitions", partial(file_holding, "many.py", definitions), "definitions"),
    ("Too many files", too_many_files, f"{MAX_FILES:,}"),
    ("A request on stdio", request_on_stdio, "limit"),
    ("A request over HTTP", request_over_http, "too large"),
    ("A request over LSP", request_over_lsp, "limit"),
]

if __name__ == "__main__":
    main()
