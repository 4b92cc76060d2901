"""A project with the services of its features. Each loads when it is first used."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar, cast

from synapses.graph.graph import Graph
from synapses.index.update import Progress
from synapses.model.cancellation import stop_if_cancelled
from synapses.model.graph import Edge
from synapses.project.project import Project

if TYPE_CHECKING:
    from synapses.brain.service import Brain
    from synapses.knowledge.service import Knowledge
    from synapses.rules.service import Rules


class _Service(Protocol):
    def close(self) -> None: ...


Service = TypeVar("Service", bound=_Service)


class Workspace(Project):
    def __init__(self, root: Path, *, progress: Progress | None = None, long_lived: bool = False) -> None:
        super().__init__(root, progress=progress, long_lived=long_lived)
        self._services: dict[type, _Service] = {}
        self._services_lock = threading.RLock()

    @contextmanager
    def reading(self, *, check_disk: bool = True, patience: float | None = None) -> Iterator[Graph]:
        with super().reading(check_disk=check_disk, patience=patience) as graph:
            if self.long_lived:
                self.brain.notice(graph)
            stop_if_cancelled()
            yield graph

    @property
    def rules(self) -> "Rules":
        from synapses.rules.service import Rules

        return self.service(Rules, lambda: Rules(self, on_change=lambda: self.knowledge.database.notify()))

    @property
    def knowledge(self) -> "Knowledge":
        from synapses.knowledge.service import Knowledge

        return self.service(Knowledge, lambda: Knowledge(self))

    @property
    def brain(self) -> "Brain":
        from synapses.brain.service import Brain

        return self.service(Brain, lambda: Brain(self))

    def close(self) -> None:
        self.index.close()
        for service in list(self._services.values()):
            service.close()

    def _find_manual_edges(self, graph: Graph) -> list[Edge]:
        return self.knowledge.manual_edges(graph)

    def service(self, kind: type[Service], make: Callable[[], Service]) -> Service:
        """The workspace's one service of that kind."""
        with self._services_lock:
            if kind not in self._services:
                self._services[kind] = make()
            return cast(Service, self._services[kind])
