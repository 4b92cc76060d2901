"""The projects that one process serves, and the way from a request to the right one."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from synapses.model.errors import UserError
from synapses.model.files import true_path
from synapses.project.roots import checked_root, choose_root
from synapses.workspace.workspace import Workspace

if TYPE_CHECKING:
    from synapses.project.caller import Caller
    from synapses.workspace.operation import Answer, Operation

ProjectProgress = Callable[[Path, str, int, int], None]
"""A root, then a stage's name, the files done and the files in all. It is called on the thread that indexes."""


class Projects:
    """Safe to use from any thread. A project loads when it is first used."""

    def __init__(self, *, link_together: bool = False) -> None:
        """The folders of one editor window are linked together. Those of the daemon are not."""
        self.progress_listeners: list[ProjectProgress] = []
        self.root_listeners: list[Callable[[], None]] = []
        self.load_listeners: list[Callable[[], object]] = []
        self.roots: tuple[Path, ...] = ()
        self._link_together = link_together
        self._loaded: dict[Path, Workspace] = {}
        self._users: Counter[Workspace] = Counter()
        self._last_used: dict[Path, float] = {}
        self._lock = threading.RLock()

    def add(self, folder: Path) -> Path:
        """Returns the root. A missing folder, `/` or the home folder raises UserError."""
        root = checked_root(folder)
        with self._lock:
            if root not in self.roots:
                self._set_roots((*self.roots, root))
        return root

    def remove(self, folder: Path) -> None:
        root = true_path(folder)
        with self._lock:
            self._set_roots(tuple(other for other in self.roots if other != root))
        self._unload(root)

    def workspace(self, root: Path) -> Workspace:
        with self._lock:
            if root not in self.roots:
                raise UserError(f"{root} is no longer open.")
            if root not in self._loaded:
                progress = partial(self._report_progress, root)
                self._loaded[root] = Workspace(checked_root(root), progress=progress, long_lived=True)
                self._link()
                for listener in self.load_listeners:
                    listener()
            self._last_used[root] = time.monotonic()
            return self._loaded[root]

    def workspaces(self) -> list[Workspace]:
        """All of them, loaded."""
        with self._lock:
            return [self.workspace(root) for root in self.roots]

    def is_loaded(self, root: Path) -> bool:
        return root in self._loaded

    def choose(self, project: object) -> Path:
        """The root that a request's `project` argument means."""
        if project is not None and not isinstance(project, str):
            raise UserError("`project` must be a path inside the project.")
        return choose_root(self.roots, project)

    def run(self, operation: "Operation[Any]", caller: "Caller", arguments: Mapping[str, object]) -> "Answer":
        """Runs an operation with a request's raw arguments, `project` among them. It blocks."""
        from synapses.workspace.conflicts import with_conflict_notes
        from synapses.workspace.conversion import structure

        root = self.choose(arguments.get("project"))
        structured = structure(operation, {name: value for name, value in arguments.items() if name != "project"})
        with self.using(root) as workspace:
            answer = operation.run(workspace, caller, structured)
            return with_conflict_notes(workspace, answer) if operation.read_only else answer

    @contextmanager
    def using(self, root: Path) -> Iterator[Workspace]:
        """A workspace that stays open to the end of the block, even if it is removed meanwhile."""
        checked_root(root)
        with self._lock:
            workspace = self.workspace(root)
            self._users[workspace] += 1
        try:
            yield workspace
        finally:
            with self._lock:
                self._users -= Counter([workspace])
                self._last_used[root] = time.monotonic()
                abandoned = workspace not in self._users and self._loaded.get(root) is not workspace
            if abandoned:
                workspace.close()

    def unload_idle(self, seconds: float) -> bool:
        """Says whether there were any."""
        with self._lock:
            idle = [
                self._loaded.pop(root)
                for root, workspace in list(self._loaded.items())
                if workspace not in self._users and time.monotonic() - self._last_used[root] >= seconds
            ]
        for workspace in idle:
            workspace.close()
        return bool(idle)

    def close(self) -> None:
        """Stops at once, even in the middle of indexing."""
        with self._lock:
            workspaces, self._loaded, self.roots = {*self._loaded.values(), *self._users}, {}, ()
        for workspace in workspaces:
            workspace.close()

    def _unload(self, root: Path) -> None:
        with self._lock:
            workspace = self._loaded.pop(root, None)
            if workspace is None or workspace in self._users:
                return
        workspace.close()

    def _set_roots(self, roots: tuple[Path, ...]) -> None:
        self.roots = roots
        self._link()
        for listener in self.root_listeners:
            listener()

    def _link(self) -> None:
        if self._link_together:
            for root, workspace in self._loaded.items():
                workspace.linked_folders = [other for other in self.roots if other != root]

    def _report_progress(self, root: Path, stage: str, done: int, total: int) -> None:
        for listener in self.progress_listeners.copy():
            listener(root, stage, done, total)
