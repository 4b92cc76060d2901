"""The server inside `synapses mcp`, for when no editor or daemon has the project. Nothing loads until it is needed."""

import gc
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from synapses.mcp.messages import Message
from synapses.model.cancellation import Cancellation

if TYPE_CHECKING:
    from synapses.mcp.relay.in_process import InProcessServer
    from synapses.workspace.projects import Projects


class LocalServer:
    def __init__(self, notify: Callable[[Message], None]) -> None:
        self._notify = notify
        self._projects: Projects | None = None
        self._server: InProcessServer | None = None
        self._loading_projects = threading.RLock()
        self._loading_server = threading.Lock()

    def exchange(self, request: Message, root: Path | None, cancel: Cancellation) -> Message:
        if root:
            self.open(root)
        return self.loaded_server().exchange(request, cancel)

    def open(self, root: Path) -> None:
        """Starts to check the disk, or to build the first index, so that it overlaps the loading of the tools."""
        with self._loading_projects:
            if root in self._loaded_projects().roots:
                return
            self._loaded_projects().add(root)
        threading.Thread(target=self._index, args=(root,), daemon=True).start()

    def loaded_server(self) -> "InProcessServer":
        with self._loading_server:
            if self._server is None:
                gc.disable()
                try:
                    from synapses.mcp.relay.in_process import InProcessServer
                finally:
                    gc.freeze()
                    gc.enable()
                self._server = InProcessServer(self._loaded_projects(), self._notify)
            return self._server

    def release(self, root: Path) -> None:
        """Frees a project's memory once another server has taken it over."""
        if self._projects and root in self._projects.roots:
            self._projects.remove(root)

    def close(self) -> None:
        if self._projects:
            self._projects.close()

    def _loaded_projects(self) -> "Projects":
        with self._loading_projects:
            if self._projects is None:
                from synapses.workspace.projects import Projects

                self._projects = Projects()
            return self._projects

    def _index(self, root: Path) -> None:
        # The first call meets the same failure, and reports it.
        with suppress(Exception), self._loaded_projects().using(root) as workspace, workspace.reading():
            pass
