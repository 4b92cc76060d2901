"""The brain as the rest of Synapses sees it.

A question is answered from the cache, at once. What is missing is queued, and is there for a later question. With
the brain off nothing is imported, started or written.
"""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from synapses.brain.notes import BrainStatus, BrokenRule, Event, Explanation, Insight, QueryVector, Summary
from synapses.graph.graph import Graph
from synapses.model.errors import UserError
from synapses.model.folders import settings_file
from synapses.model.graph import Node
from synapses.project.project import Project

if TYPE_CHECKING:
    from synapses.brain.engine import Engine

Id = TypeVar("Id")


class Brain:
    """Safe to use from any thread. Only `embed_query`, `diagnose` and `catch_up` can wait for Ollama."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._lock = threading.Lock()
        self._running: Engine | None = None
        self._listeners: list[Callable[[Event], None]] = []
        self._closed = False

    def notice(self, graph: Graph) -> None:
        """Tells the background work that the project is in use, and may have changed."""
        if engine := self._engine():
            engine.notice(graph)

    def summaries(self, graph: Graph, nodes: Iterable[Node]) -> dict[int, Summary]:
        """By node id, for the nodes that have one. The first nodes without one are summarised next."""
        engine = self._engine()
        return engine.summaries(nodes) if engine else {}

    def insight(self, graph: Graph, node: Node) -> Insight | None:
        """About a complex function or type."""
        engine = self._engine()
        return engine.insight(graph, node) if engine else None

    def package_insight(self, graph: Graph, folder: str) -> Insight | None:
        """About a folder and all that is under it. The root is ""."""
        engine = self._engine()
        return engine.package_insight(graph, folder) if engine else None

    def explanations(self, graph: Graph, violations: Sequence[BrokenRule]) -> list[Explanation | None]:
        """One for each violation. Those in open or proposed files go ahead of all other work."""
        engine = self._engine()
        if not engine:
            return [None] * len(violations)
        return engine.explanations(graph, violations, self._project.index.open_files())

    def claim_advice(self, graph: Graph, wanted: str, conflicts: Sequence[str], free: Sequence[str] = ()) -> str | None:
        """How to share the work, marked as model-written. Give each claim as a sentence without times."""
        engine = self._engine()
        return engine.claim_advice(graph, wanted, conflicts, free) if engine else None

    def boilerplate(self, title: str, blocks: Sequence[str]) -> frozenset[int]:
        """Which paragraphs of a web page the model found to be no part of its subject."""
        engine = self._engine()
        return engine.boilerplate(title, blocks) if engine else frozenset()

    def embed_query(self, text: str, *, required: bool = False) -> QueryVector | None:
        """Call it before reading the graph. It is None unless Ollama has been answering at once.

        A `required` vector, for a semantic search, is waited for; UserError says why there is none.
        """
        if engine := self._engine():
            return engine.embed_query(text, required)
        if required:
            raise UserError(
                "Semantic search needs embeddings, and the brain is off. With Ollama installed, run "
                f'`synapses brain on`, or put {{"brain": {{"enabled": true}}}} in {settings_file()}.'
            )
        return None

    def nearest(self, graph: Graph, query: QueryVector | None, limit: int) -> list[Node]:
        """The symbols closest in meaning, best first."""
        engine = self._engine()
        return engine.nearest(graph, query, limit) if engine and query else []

    def files_not_embedded(self, graph: Graph) -> int:
        """How many files a semantic search cannot see yet, or sees only in part."""
        engine = self._engine()
        return engine.files_not_embedded(graph) if engine else 0

    def remember_texts(self, texts: Iterable[str]) -> None:
        """Has memories embedded, so that `nearest_texts` can find them."""
        if engine := self._engine():
            engine.remember_texts(texts)

    def nearest_texts(self, query: QueryVector | None, texts: Mapping[Id, str], limit: int) -> list[tuple[Id, float]]:
        """The ids of the closest texts with their cosine similarity, best first. New texts are queued."""
        engine = self._engine()
        return engine.nearest_texts(query, texts, limit) if engine else []

    def status(self) -> BrainStatus:
        """What this process knows. It asks nobody."""
        engine = self._engine()
        return engine.status() if engine else _OFF

    def diagnose(self) -> BrainStatus:
        """Asks Ollama, for a few seconds at most, and counts what is cached."""
        engine = self._engine()
        return engine.diagnose() if engine else _OFF

    def catch_up(self) -> BrainStatus:
        """Does the background work now, and returns when it is done or Ollama is unavailable."""
        with self._project.reading():
            engine = self._engine()
        return engine.catch_up() if engine else _OFF

    def switch(self, on: bool) -> BrainStatus:
        """Writes `brain.enabled` into the user's settings, and so affects every project."""
        write_enabled(on)
        return self.status()

    def subscribe(self, listener: Callable[[Event], None]) -> None:
        """The listener is called on any thread, and must only schedule its work."""
        self._listeners.append(listener)

    def close(self) -> None:
        self._closed = True
        self._engine()

    def _engine(self) -> "Engine | None":
        """The engine for the user's settings as they are now. A project's settings have no say."""
        settings = None if self._closed else self._project.user_settings.brain
        if settings and not settings.enabled:
            settings = None
        with self._lock:
            running = self._running
            if settings == (running.settings if running else None):
                return running
            if running:
                running.close()
            self._running = running = None
            if settings:
                from synapses.brain.engine import Engine

                project = self._project
                self._running = running = Engine(
                    project.index, settings, project.long_lived, self._announce, self._engine
                )
                running.start()
        if not self._closed:
            self._announce("status")
        return running

    def _announce(self, event: Event) -> None:
        for listener in self._listeners:
            listener(event)


def write_enabled(on: bool) -> None:
    from synapses.settings.editing import edit_json_file, with_value

    edit_json_file(settings_file(), lambda text: with_value(text, ("brain", "enabled"), on))


_OFF = BrainStatus("off", "Brain off", details=("Optional. `synapses brain on` switches it on.",))
