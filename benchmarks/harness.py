"""What the whole-product benchmarks share: a scratch copy of a project, and clients that behave like real ones."""

import json
import os
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import psutil

from synapses.mcp.addresses import Address
from synapses.mcp.messages import as_stateless
from synapses.mcp.relay.remote import RemoteServer

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.project import SYNAPSES, Project
from support.servers import Agent, Daemon, Editor, Server, ToolError

__all__ = ["SYNAPSES", "Agent", "Daemon", "Project", "Server", "ToolError"]

Json = dict[str, Any]
_PATIENCE_SECONDS = 600


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Also the home of every process started inside it, so that none sees the user's settings or servers."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        (folder / "home").mkdir()
        os.environ["HOME"] = os.environ["SYNAPSES_HOME"] = str(folder / "home")
        yield folder


def copy_of(project: Path, scratch: Path) -> Path:
    """A repository of its own. A worktree's `.git` is left behind, since it leads to the original's knowledge."""
    has_history = (project / ".git").is_dir()
    left_out = shutil.ignore_patterns("node_modules", ".venv", *([] if has_history else [".git"]))
    root = Path(shutil.copytree(project, scratch / project.resolve().name, symlinks=True, ignore=left_out))
    if has_history:
        Project(root, git=False).git("status")
    else:
        Project(root).commit()
    return root


def exported(root: Path) -> list[Json]:
    return [json.loads(line) for line in subprocess.check_output([SYNAPSES, "export", root]).splitlines()]


def functions_among(rows: list[Json]) -> list[Json]:
    return [row for row in rows if row["type"] == "node" and row["kind"] in ("function", "method")]


def milliseconds(action: Callable[..., object], *arguments: Any, **options: Any) -> float:
    started = time.perf_counter()
    action(*arguments, **options)
    return 1000 * (time.perf_counter() - started)


def megabytes(server: Server) -> tuple[float, float]:
    """The resident size of the server, and of its workers together."""
    process, workers = psutil.Process(server.process.pid), 0
    for child in process.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            workers += child.memory_info().rss
    return process.memory_info().rss / 1e6, workers / 1e6


@contextmanager
def running(server: Any) -> Iterator[Any]:
    try:
        yield server
    finally:
        server.kill()


def call_over_http(address: Address, tool: str, /, **arguments: object) -> str:
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    with RemoteServer(address) as server:
        return str(Agent.text_of(server.exchange(as_stateless(request, {"clientInfo": {"name": "http"}}), print)))


class WatchingEditor(Editor):
    """Like VS Code, it promises to report changes on disk. It keeps the server's news, and raises its errors."""

    def __init__(self, root: Path) -> None:
        Server.__init__(self, [SYNAPSES, "lsp"], stderr=subprocess.DEVNULL)
        self._responses: queue.SimpleQueue[Json] = queue.SimpleQueue()
        self._news: queue.SimpleQueue[Json] = queue.SimpleQueue()
        self._ids, self._versions = count(1), count(1)
        self._writing = threading.Lock()
        threading.Thread(target=self._read, daemon=True).start()
        hello = {
            "processId": os.getpid(),
            "rootUri": root.as_uri(),
            "capabilities": {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}},
            "initializationOptions": {"statusNotifications": True},
        }
        self.request("initialize", hello)
        self.notify("initialized", {})
        self.wait_until_ready()

    def request(self, method: str, params: object) -> Any:
        self._send({"id": next(self._ids), "method": method, "params": params})
        response = self._responses.get(timeout=_PATIENCE_SECONDS)
        if "error" in response:
            raise ToolError(f"{method}: {response['error']['message']}")
        return response["result"]

    def notify(self, method: str, params: object) -> None:
        self._send({"method": method, "params": params})

    def call(self, tool: str, /, **arguments: object) -> str:
        return str(self.request(f"synapses/{tool}", arguments)["markdown"])

    def open(self, file: Path) -> None:
        text = file.read_text(encoding="utf-8", errors="replace")
        document = {"uri": file.as_uri(), "languageId": "", "version": next(self._versions), "text": text}
        self.notify("textDocument/didOpen", {"textDocument": document})

    def insert(self, file: Path, line: int, character: int, text: str) -> None:
        at = {"line": line, "character": character}
        document = {"uri": file.as_uri(), "version": next(self._versions)}
        change = {"range": {"start": at, "end": at}, "text": text}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})

    def close(self, file: Path) -> None:
        self.notify("textDocument/didClose", document_of(file))

    def forget_news(self) -> None:
        while not self._news.empty():
            self._news.get()

    def wait_for_news(self, method: str, wanted: Callable[[Json], object]) -> None:
        while (news := self._news.get(timeout=_PATIENCE_SECONDS))["method"] != method or not wanted(news["params"]):
            pass

    def wait_until_ready(self, state: str = "ready") -> None:
        def has_arrived(status: Json) -> bool:
            if problem := status["projects"][0]["problem"]:
                raise ToolError(problem)
            return bool(status["projects"][0]["state"] == state)

        self.wait_for_news("synapses/status", has_arrived)

    def _send(self, message: Json) -> None:
        with self._writing:
            super()._send(message)

    def _read(self) -> None:
        assert self.process.stdout
        length = 0
        while line := self.process.stdout.readline():
            if line.lower().startswith(b"content-length"):
                length = int(line.split(b":")[1])
            elif not line.strip():
                message = json.loads(self.process.stdout.read(length))
                (self._news if "method" in message else self._responses).put(message)
                if "method" in message and "id" in message:
                    self._send({"id": message["id"], "result": None})
        self._responses.put({"error": {"message": "the server has ended"}})


def document_of(file: Path) -> Json:
    return {"textDocument": {"uri": file.as_uri()}}
