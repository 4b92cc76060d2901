"""Learns which kinds of edge matter for an intent, from which of the neighbours shown to agents were then edited."""

import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import apsw

from synapses.graph.graph import Graph
from synapses.knowledge.anchors import nodes_at
from synapses.knowledge.store import patterns as stored
from synapses.knowledge.store.database import KnowledgeDatabase
from synapses.knowledge.store.model import EdgeEvidence
from synapses.model.graph import EdgeKind, Node

LOWEST_WEIGHT = 0.5
HIGHEST_WEIGHT = 1.5
HALF_LIFE_SECONDS = 30 * 24 * 3600
_PRIOR_EDITS = 5
"""How much evidence it takes to move a weight half way to what the evidence says."""
_WATCH_SECONDS = 2 * 3600
_ANSWERS_WATCHED = 30


class _Watched(NamedTuple):
    at: float
    intent: str
    head: str
    digests: dict[str, bytes]
    unedited: dict[Node, set[str]]
    """The target, with no kinds, and each neighbour with the kinds of its edges to the target."""
    uncounted: Counter[str]
    """What was shown. It counts once the answer has led to an edit."""


class Learner:
    """Call `observe` and `settle` while reading the graph, whose lock guards the answers being watched."""

    def __init__(self, database: KnowledgeDatabase) -> None:
        self._database = database
        self._watched: deque[_Watched] = deque(maxlen=_ANSWERS_WATCHED)
        self._generation = -1

    @property
    def is_watching(self) -> bool:
        return bool(self._watched)

    def observe(self, graph: Graph, target: Node, intent: str, shown: Iterable[Node], head: str) -> None:
        kinds = defaultdict(set)
        for edge in (*graph.incoming(target.id), *graph.outgoing(target.id)):
            kinds[edge.target if edge.source == target.id else edge.source].add(edge.kind.name)
        # A file or class that holds the target changes with it, which says nothing.
        neighbours = {node: kinds[node.id] for node in shown if node.id in kinds and not _nested(node, target)}
        nodes = {target: set[str](), **neighbours}
        files = {graph.files[node.file] for node in nodes if node.file in graph.files}
        if not neighbours or any(file.id in graph.overlay.files for file in files):
            return
        shown_kinds = Counter(kind for each in neighbours.values() for kind in each)
        digests = {file.path: file.digest for file in files}
        for earlier in [each for each in self._watched if each.intent == intent and target in each.unedited]:
            if not earlier.unedited[target]:
                self._watched.remove(earlier)
        self._watched.append(_Watched(time.time(), intent, head, digests, nodes, shown_kinds))

    def settle(self, graph: Graph, head: str) -> None:
        """Credits the edits that were saved since the last call. A checkout or a pull is not an edit."""
        if graph.generation == self._generation:
            return
        self._generation = graph.generation
        now = time.time()
        live = [each for each in self._watched if each.head == head and now - each.at < _WATCH_SECONDS]
        self._watched = deque(live, maxlen=_ANSWERS_WATCHED)
        news = []
        for watched in live:
            if edited := [node for node in watched.unedited if _was_edited(graph, node, watched.digests)]:
                kinds = Counter(kind for node in edited for kind in watched.unedited.pop(node))
                shown = watched.uncounted
                news += [EdgeEvidence(watched.intent, kind, shown[kind], kinds[kind], now) for kind in shown | kinds]
                shown.clear()
        if news:
            self._database.try_write(lambda connection: _add_evidence(connection, news), create=True)

    def weights(self) -> dict[str, dict[EdgeKind, float]]:
        """By intent."""
        return weights_from(self._database.try_read(stored.edge_evidence), time.time())

    def stop_watching(self) -> None:
        self._watched = deque(maxlen=_ANSWERS_WATCHED)


def weights_from(evidence: Sequence[EdgeEvidence], now: float) -> dict[str, dict[EdgeKind, float]]:
    """A kind's edits against those that its share of the neighbours would predict. Without evidence that is 1."""
    by_intent = defaultdict(list)
    for row in evidence:
        if row.edge in EdgeKind.__members__:
            by_intent[row.intent].append(_decayed(row, now))
    weights: dict[str, dict[EdgeKind, float]] = {}
    for intent, rows in by_intent.items():
        rate = sum(row.edited for row in rows) / (sum(row.shown for row in rows) or 1)
        for row in rows:
            ratio = (row.edited + _PRIOR_EDITS) / (row.shown * rate + _PRIOR_EDITS)
            if (weight := round(min(max(ratio, LOWEST_WEIGHT), HIGHEST_WEIGHT), 2)) != 1:
                weights.setdefault(intent, {})[EdgeKind[row.edge]] = weight
    return weights


def _add_evidence(connection: apsw.Connection, news: Sequence[EdgeEvidence]) -> None:
    known = {row[:2]: row for row in stored.edge_evidence(connection)}
    for new in news:
        if old := known.get(new[:2]):
            old = _decayed(old, new.at)
            new = new._replace(shown=old.shown + new.shown, edited=old.edited + new.edited)
        known[new[:2]] = new
        stored.put_edge_evidence(connection, new)


def _decayed(row: EdgeEvidence, now: float) -> EdgeEvidence:
    kept = 0.5 ** (max(now - row.at, 0) / HALF_LIFE_SECONDS)
    return row._replace(shown=row.shown * kept, edited=row.edited * kept, at=now)


def _was_edited(graph: Graph, node: Node, digests: dict[str, bytes]) -> bool:
    file = graph.files.get(node.file)
    if file is None or file.digest == digests.get(node.file) or file.id in graph.overlay.files:
        return False
    return all(now.fingerprint != node.fingerprint for now in nodes_at(graph, node.key, node.file, node.kind))


def _nested(node: Node, other: Node) -> bool:
    return node.file == other.file and node.start_line <= other.end_line and other.start_line <= node.end_line
