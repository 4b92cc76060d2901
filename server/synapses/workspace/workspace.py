"""One project: its graph, and the services that are built on it. Each loads when it is first used."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from synapses.graph.graph import Graph
from synapses.index.discovery import Scope
from synapses.index.index import Index
from synapses.index.update import Progress


class Workspace:
    def __init__(self, root: Path, *, progress: Progress | None = None, long_lived: bool = False) -> None:
        self.root = root.resolve()
        self.name = self.root.name
        self.linked_folders: Sequence[Path] = ()
        self.index = Index(self.root, self._scope, progress=progress, long_lived=long_lived)

    @contextmanager
    def reading(self, *, check_disk: bool = True, patience: float | None = None) -> Iterator[Graph]:
        """The current graph. See `Index.reading`."""
        with self.index.reading(check_disk=check_disk, patience=patience) as graph:
            yield graph

    def close(self) -> None:
        self.index.close()

    def _scope(self) -> Scope:
        return Scope()
