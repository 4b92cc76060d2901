"""`synapses serve`: many projects behind one HTTP endpoint. Each loads on demand, and unloads when idle."""

import asyncio
import ctypes
import gc
import os
import secrets
import signal
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from synapses.mcp.daemon_routes import problems_of, project_routes
from synapses.mcp.endpoint import Endpoint
from synapses.model.errors import UserError
from synapses.model.files import write_atomically
from synapses.model.folders import data_folder
from synapses.workspace.projects import Projects

_SHORTEST_TOKEN = 16
# SQLite gives up the interpreter's lock at every row. By default, each time it would then wait 5 ms behind a thread
# that is indexing another project.
_THREAD_SWITCH_SECONDS = 0.0002
_M_ARENA_MAX = -8


def token_file() -> Path:
    return data_folder() / "daemon-token"


class Daemon:
    def __init__(self, idle_seconds: float, report: Callable[[str], None]) -> None:
        self._idle_seconds = idle_seconds
        self._report = report
        self._projects = Projects()
        self._used = asyncio.Event()

    async def serve(self, folders: Iterable[Path], host: str, port: int) -> None:
        """Returns after SIGINT or SIGTERM."""
        sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
        _share_one_heap()
        loop, stopping = asyncio.get_running_loop(), asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopping.set))
        for folder in folders:
            try:
                for problem in problems_of(self._projects.add(folder)):
                    self._report(f"Warning: {problem}")
            except UserError as error:
                self._report(f"Skipped: {error}")
        self._projects.load_listeners.append(lambda: loop.call_soon_threadsafe(self._used.set))
        endpoint = Endpoint(self._projects, kind="daemon", host=host, port=port, token=_token())
        unloading = asyncio.create_task(self._unload_when_idle())
        try:
            await endpoint.start(project_routes(self._projects))
            where = "$SYNAPSES_TOKEN" if os.environ.get("SYNAPSES_TOKEN") else token_file()
            self._report(f"Serving MCP at {endpoint.url}, with the bearer token in {where}")
            self._report(
                "\n".join(f"  {root}" for root in self._projects.roots)
                or "Add a project with `synapses projects add DIR`."
            )
            await stopping.wait()
        finally:
            unloading.cancel()
            await endpoint.stop()
            self._projects.close()

    async def _unload_when_idle(self) -> None:
        """With nothing loaded, it sets no timer."""
        while await self._used.wait():
            self._used.clear()
            while any(map(self._projects.is_loaded, self._projects.roots)):
                await asyncio.sleep(self._idle_seconds / 4)
                if await asyncio.to_thread(self._projects.unload_idle, self._idle_seconds):
                    gc.collect()


def _share_one_heap() -> None:
    """glibc gives threads heaps of their own, and each would slowly grow to hold a whole project's caches."""
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _token() -> str:
    """The same from one start to the next, so that clients' settings stay right."""
    if token := os.environ.get("SYNAPSES_TOKEN"):
        if not _is_fit(token):
            raise UserError(f"SYNAPSES_TOKEN must be at least {_SHORTEST_TOKEN} ASCII characters, with no spaces.")
        return token
    file = token_file()
    try:
        token = file.read_text("ascii", "replace").strip() if file.exists() else ""
        if not _is_fit(token):
            token = secrets.token_urlsafe(32)
            file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            write_atomically(file, token.encode(), mode=0o600)
    except OSError as error:
        raise UserError(f"Cannot keep the token in {file}: {error}. Set SYNAPSES_TOKEN instead.") from error
    return token


def _is_fit(token: str) -> bool:
    return len(token) >= _SHORTEST_TOKEN and all("!" <= character <= "~" for character in token)
