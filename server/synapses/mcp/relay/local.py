"""The server inside `synapses mcp`, for when no editor or daemon has the project. Nothing loads until it is needed."""

import gc
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from synapses.mcp.messages import Message
from synapses.mcp.sdk import load_sdk

if TYPE_CHECKING:
    from synapses.mcp.relay.in_process import InProcessConnection
    from synapses.workspace.projects import Projects


class LocalServer:
    def __init__(self, notify: Callable[[Message], None]) -> None:
        self._notify = notify
        self._projects: Projects | None = None
        self._connection: InProcessConnection | None = None
        self._loading_projects = threading.RLock()
        self._loading_sdk = threading.Lock()

    def exchange(self, request: Message, root: Path | None) -> Message:
        if root:
            self.open(root)
        return self.connection().exchange(request)

    def open(self, root: Path) -> None:
        """Starts to check the disk, or to build the first index, so that it overlaps the loading of the SDK."""
        with self._loading_projects:
            if root in self._loaded_projects().roots:
                return
            self._loaded_projects().add(root)
        threading.Thread(target=self._index, args=(root,), daemon=True).start()

    def connection(self) -> "InProcessConnection":
        with self._loading_sdk:
            if self._connection is None:
                gc.disable()
                try:
                    load_sdk()
                    from synapses.mcp.relay.in_process import InProcessConnection
                finally:
                    gc.freeze()
                    gc.enable()
                self._connection = InProcessConnection(self._loaded_projects(), self._notify)
            return self._connection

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
