"""One open folder: when its graph is brought up to date, and how a request waits for it."""

import asyncio
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple, TypeVar

from synapses.editor.problems import Problem
from synapses.graph.graph import Graph
from synapses.model.errors import IndexBusy
from synapses.model.priority import ahead_of_others, let_others_go_on
from synapses.workspace.workspace import Workspace

T = TypeVar("T")

DEBOUNCE_SECONDS = 0.15
LONG_UPDATE_FILES = 50
# How long a hover waits for the first index, an edit or another request.
_PATIENCE_SECONDS = 10
_LOOK_AGAIN_SECONDS = 0.02
# How long it waits for a slow question to let the latest changes in, before it does without them.
_WAIT_FOR_CHANGES_SECONDS = 0.3
# For a client that cannot watch files, the disk is checked on a request at most this often.
_UNWATCHED_SECONDS = 1


class Standing(Enum):
    """How a question came by its graph."""

    IN_TURN = auto()
    OUT_OF_TURN = auto()
    OUTDATED = auto()
    """Out of turn, and without some changes to other files."""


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
        workspace.index.allow_glances()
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

    async def ask(self, question: Callable[[Graph], T]) -> T:
        """The answer from the code as it is now, pending edits included. It waits for any indexing."""
        self._check_unwatched_disk()
        return await asyncio.to_thread(self._in_turn, question)

    async def ask_without_delay(self, path: str, question: Callable[[Graph, Standing], T]) -> T:
        """For a short question about one file. It is answered out of turn rather than wait for another.

        Where that cannot be, it raises IndexBusy: at once during a long update, and otherwise after a while.
        """
        self._check_unwatched_disk()
        index, started = self.workspace.index, time.monotonic()
        has_turn = threading.Event()
        waiting: asyncio.Future[T] | None = None

        def ask_in_turn(graph: Graph) -> T:
            has_turn.set()
            with ahead_of_others():
                return question(graph, Standing.IN_TURN)

        try:
            # This request may be the very one that finds a long update to do. Its thread then finishes that.
            while (waited := time.monotonic() - started) < _PATIENCE_SECONDS:
                is_reindexing = self._is_reindexing
                if not has_turn.is_set() and (is_reindexing or index.is_in_use):
                    may_be_outdated = is_reindexing or (index.is_answering and waited > _WAIT_FOR_CHANGES_SECONDS)
                    with suppress(IndexBusy):
                        return await asyncio.to_thread(self._out_of_turn, path, question, may_be_outdated)
                    if is_reindexing:
                        break
                let_others_go_on()
                waiting = waiting or asyncio.ensure_future(
                    asyncio.to_thread(self._in_turn, ask_in_turn, _PATIENCE_SECONDS)
                )
                if (await asyncio.wait([waiting], timeout=_LOOK_AGAIN_SECONDS))[0]:
                    return waiting.result()
        finally:
            if waiting:
                waiting.cancel()
        raise IndexBusy(f"Synapses is indexing {self.workspace.name}{self.progress and ': '}{self.progress}")

    def _in_turn(self, question: Callable[[Graph], T], patience: float | None = None) -> T:
        with self.workspace.reading(check_disk=False, patience=patience) as graph:
            return question(graph)

    def _out_of_turn(self, path: str, question: Callable[[Graph, Standing], T], may_be_outdated: bool) -> T:
        with self.workspace.index.glancing(path) as (graph, is_current):
            # Out of turn, a card has the rules of the last check.
            if is_current and not self._is_reindexing and self.workspace.rules.has_checked:
                return question(graph, Standing.OUT_OF_TURN)
            # That an outdated graph has nothing there is no answer.
            if may_be_outdated and (answer := question(graph, Standing.OUTDATED)):
                return answer
        raise IndexBusy("The latest changes are not in the graph yet.")

    def _check_unwatched_disk(self) -> None:
        if not self.is_watched and time.monotonic() - self._disk_checked > _UNWATCHED_SECONDS:
            self._disk_checked = time.monotonic()
            self.workspace.index.notice_disk_change()

    @property
    def knowledge_files(self) -> tuple[Path, Path]:
        """One of them changes when any process, such as the command line, writes knowledge."""
        database = self.workspace.knowledge.database.path
        return database, Path(f"{database}-wal")

    @property
    def _is_reindexing(self) -> bool:
        return self.is_indexed and self.in_long_update

    def _wake(self) -> None:
        self._timer = None
        self.refresh_wanted.set()
