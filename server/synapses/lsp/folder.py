"""One open folder: when its graph is brought up to date, and how a request waits for it."""

import asyncio
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

from synapses.editor.problems import Problem
from synapses.graph.graph import Graph
from synapses.model.errors import IndexBusy
from synapses.workspace.workspace import Workspace

T = TypeVar("T")

DEBOUNCE_SECONDS = 0.15
LONG_UPDATE_FILES = 50
# How long a hover waits for the first index, an edit or another request.
_PATIENCE_SECONDS = 10
_GLANCE_SECONDS = 0.02
# For a client that cannot watch files, the disk is checked on a request at most this often.
_UNWATCHED_SECONDS = 1


class Counts(NamedTuple):
    files: int = 0
    skipped: int = 0
    violations: int = 0
    broken: int = 0
    plans: int = 0
    tasks: int = 0
    """The open ones."""
    agents: int = 0


class Folder:
    """Used on the event loop only. Its questions run in threads."""

    def __init__(self, workspace: Workspace, spelling: Path) -> None:
        self.workspace = workspace
        self.root = workspace.root
        self.spelling = spelling
        self.is_watched = False
        self.is_indexed = False
        self.in_long_update = False
        self.progress = ""
        self.failure = ""
        self.counts = Counts()
        self.problems: dict[str, list[Problem]] = {}
        """As last published."""
        self.lenses_outdated = False
        self.rebuild_wanted = False
        self.refresh_wanted = asyncio.Event()
        self.refresher: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._disk_checked = 0.0

    def refresh_after_edit(self) -> None:
        """Each further edit puts the refresh off again."""
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(DEBOUNCE_SECONDS, self._wake)

    def refresh_within(self, seconds: float = DEBOUNCE_SECONDS) -> None:
        """For news that can come in a steady stream, which must not put the refresh off for ever."""
        loop = asyncio.get_running_loop()
        if self._timer is None or self._timer.when() > loop.time() + seconds:
            if self._timer:
                self._timer.cancel()
            self._timer = loop.call_later(seconds, self._wake)

    def notice_disk_change(self) -> None:
        self.workspace.index.notice_disk_change()
        self.refresh_within()

    async def ask(self, question: Callable[[Graph], T], patience: float | None = None) -> T:
        """The answer from the code as it is now, pending edits included. It waits for any indexing."""
        if not self.is_watched and time.monotonic() - self._disk_checked > _UNWATCHED_SECONDS:
            self._disk_checked = time.monotonic()
            self.workspace.index.notice_disk_change()

        def answer() -> T:
            with self.workspace.reading(check_disk=False, patience=patience) as graph:
                return question(graph)

        return await asyncio.to_thread(answer)

    async def ask_without_delay(self, question: Callable[[Graph], T]) -> T:
        """Raises IndexBusy at once during a reindex, and after a while during the first index."""
        if not self._is_reindexing:
            answer = asyncio.ensure_future(self.ask(question, _PATIENCE_SECONDS))
            deadline = time.monotonic() + _PATIENCE_SECONDS
            try:
                # This request may be the very one that finds a long update to do. Its thread then finishes that.
                while not self._is_reindexing and time.monotonic() < deadline:
                    if (await asyncio.wait([answer], timeout=_GLANCE_SECONDS))[0]:
                        return answer.result()
            finally:
                answer.cancel()
        raise IndexBusy(f"Synapses is indexing {self.workspace.name}{self.progress and ': '}{self.progress}")

    @property
    def _is_reindexing(self) -> bool:
        return self.is_indexed and self.in_long_update

    def _wake(self) -> None:
        self._timer = None
        self.refresh_wanted.set()
