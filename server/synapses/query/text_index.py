"""The full-text index as one state of the code has it: the stored rows, with those of unsaved text in their place."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from math import log

from synapses.graph.graph import Graph
from synapses.model.facts import Document
from synapses.model.graph import file_id_of
from synapses.store import search_table

# How many documents the rare terms of a query may bring in to be scored.
_SCORED_DOCUMENTS = 1200
# FTS5's constants for BM25.
_K1 = 1.2
_B = 0.75


class TextIndex:
    """Get it with `graph.derived(TextIndex)`."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._connection = graph.reader.connection
        self._hidden = graph.overlay.hidden_nodes
        self._counts: dict[str, int] = {}
        self._holders: dict[tuple[str, int], list[int]] = {}

    def rarity(self, term: str) -> float:
        """The inverse document frequency, as FTS5 has it."""
        count = self._count(term)
        return max(log((max(self._totals[0] - count, 0) + 0.5) / (count + 0.5)), 1e-6)

    def has(self, term: str) -> bool:
        return bool(self._count(term) or self._current([], [term]))

    def best(
        self, terms: Sequence[str], limit: int, files: Collection[int] | None = None, kinds: Sequence[str] = ()
    ) -> dict[int, float]:
        """The BM25 scores of the best `limit` documents that have any of the terms."""
        if not terms:
            return {}
        ordered = sorted(terms, key=self._count)
        rare, brought = [], 0
        for term in ordered:
            if (brought := brought + self._count(term)) <= _SCORED_DOCUMENTS:
                rare.append(term)
        scores = self._stored_scores(rare, ordered[len(rare) :], limit, files, kinds)
        if len(scores) < limit and len(rare) < len(ordered):
            scores = self._stored_scores(ordered, [], limit, files, kinds)
        scores |= self._unsaved_scores(terms, files, kinds)
        return dict(sorted(scores.items(), key=lambda item: -item[1])[:limit])

    def holders_of_rare(self, terms: Sequence[str], limit: int) -> dict[str, list[int]]:
        """For each term that at most `limit` documents have, those documents."""
        missing = [term for term in terms if (term, limit) not in self._holders]
        for term, stored in zip(missing, search_table.holders(self._connection, missing, limit + 1), strict=True):
            self._holders[term, limit] = stored if len(stored) > limit else self._current(stored, [term])
        return {term: ids for term in terms if len(ids := self._holders[term, limit]) <= limit}

    def holders_of_all(self, terms: Sequence[str]) -> list[int]:
        return self._current(search_table.holders_of_all(self._connection, terms), terms)

    def _count(self, term: str) -> int:
        if term not in self._counts:
            self._counts[term] = search_table.document_count(self._connection, term)
        return self._counts[term]

    def _current(self, stored: list[int], terms: Sequence[str]) -> list[int]:
        if not self._hidden:
            return stored
        wanted = set(search_table.stems(" ".join(terms)))
        unsaved = [node_id for node_id, (_, _, held) in self._unsaved.items() if wanted <= held]
        return [node_id for node_id in stored if file_id_of(node_id) not in self._hidden] + unsaved

    def _stored_scores(
        self, rare: list[str], common: list[str], limit: int, files: Collection[int] | None, kinds: Sequence[str]
    ) -> dict[int, float]:
        return dict(search_table.best_documents(self._connection, rare, common, limit, files, self._hidden, kinds))

    def _unsaved_scores(
        self, terms: Sequence[str], files: Collection[int] | None, kinds: Sequence[str]
    ) -> dict[int, float]:
        """FTS5's formula with the stored statistics, so that scores of saved and unsaved text can be compared."""
        if not self._unsaved:
            return {}
        rarities = {stem: self.rarity(term) for term in terms for stem in search_table.stems(term)}
        average_length = max(self._totals[1], 1) / max(self._totals[0], 1)
        scores = {}
        for node_id, (frequencies, length, _) in self._unsaved.items():
            damping = _K1 * (1 - _B + _B * length / average_length)
            found = ((frequencies[stem], rarity) for stem, rarity in rarities.items() if stem in frequencies)
            score = sum(rarity * count * (_K1 + 1) / (count + damping) for count, rarity in found)
            if score and (files is None or file_id_of(node_id) in files):
                scores[node_id] = score
        return {i: scores[i] for i, node in self._graph.nodes(scores).items() if not kinds or node.kind in kinds}

    @cached_property
    def _totals(self) -> tuple[int, int]:
        return search_table.totals(self._connection)

    @cached_property
    def _unsaved(self) -> dict[int, tuple[Counter[str], int, frozenset[str]]]:
        files = self._graph.overlay.files.values()
        return {document[0]: _analysed(document) for overlaid in files for document in overlaid.documents}


@lru_cache(maxsize=4096)
def _analysed(document: Document) -> tuple[Counter[str], int, frozenset[str]]:
    """Each stem's weighted frequency, the length, and the stems of the name and text. Most survive an edit."""
    name, path, text = columns = [search_table.stems(column) for column in document[1:]]
    frequencies: Counter[str] = Counter()
    for stems, weight in zip(columns, search_table.COLUMN_WEIGHTS, strict=True):
        frequencies.update(stems * weight)
    return frequencies, len(name) + len(path) + len(text), frozenset(name + text)
