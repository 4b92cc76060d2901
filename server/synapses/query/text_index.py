"""The full-text index as one state of the code has it: the stored rows, with those of unsaved text in their place."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from heapq import nlargest
from math import log
from operator import itemgetter

from synapses.graph.graph import Graph
from synapses.model.facts import Document
from synapses.model.graph import CALLABLE_KINDS, file_id_of, file_node_id
from synapses.store import search_table

# How many documents the rare terms of a query may bring in to be scored.
_SCORED_DOCUMENTS = 1200
# A term that more documents have says too little about a file to be worth counting.
_MOST_FOR_FILES = 4000
_SHORTLIST_FACTOR = 3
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
        self._by_file: dict[str, Counter[int]] = {}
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
        """The BM25 scores of `limit` documents that have any of the terms: the best, with the long favoured."""
        if not terms:
            return {}
        ordered = sorted(terms, key=self._count)
        rare, brought = [], 0
        for term in ordered:
            if (brought := brought + self._count(term)) <= _SCORED_DOCUMENTS:
                rare.append(term)
        selection = (_SHORTLIST_FACTOR * limit, files, self._hidden, kinds)
        found = search_table.best_documents(self._connection, rare, ordered[len(rare) :], *selection)
        if len(found) < limit // 2 and len(rare) < len(ordered):
            found = search_table.best_documents(self._connection, ordered, [], *selection)
        found += self._unsaved_scores(terms, files, kinds)
        # BM25 puts one-line fields first, but a short definition that has all of the query must not be lost.
        functions = [row for row in found if row[2] in CALLABLE_KINDS]
        by_size = nlargest(limit * 4 // 5, functions, key=lambda row: row[1] * log(3 + row[3]))
        by_score = nlargest(limit - len(by_size), found, key=itemgetter(1))
        return {row[0]: row[1] for row in by_score + by_size}

    def file_scores(self, terms: Sequence[str], files: Collection[int]) -> dict[int, float]:
        """BM25 again, with each of those files as a document in which its definitions are the words."""
        lengths = {file_id_of(i): node.end_line for i, node in self._graph.nodes(map(file_node_id, files)).items()}
        average_length = sum(lengths.values()) / len(lengths)
        scores = dict.fromkeys(files, 0.0)
        for term in terms:
            if self._count(term) <= _MOST_FOR_FILES:
                counts = self._counts_by_file(term)
                rarity = log(1 + len(self._graph.files) / (len(counts) + 0.5))
                for file in counts.keys() & lengths.keys():
                    scores[file] += rarity * _saturated(counts[file], lengths[file] / average_length)
        return scores

    def holders_of_rare(self, terms: Sequence[str], limit: int) -> dict[str, list[int]]:
        """For each term that at most `limit` documents have, those documents."""
        missing = [term for term in terms if (term, limit) not in self._holders]
        for term, stored in zip(missing, search_table.holders(self._connection, missing, limit + 1), strict=True):
            self._holders[term, limit] = stored if len(stored) > limit else self._current(stored, [term])
        return {term: ids for term in terms if len(ids := self._holders[term, limit]) <= limit}

    def holders_of_all(self, terms: Sequence[str]) -> list[int]:
        return self._current(search_table.holders_of_all(self._connection, terms), terms)

    def holders_of_phrase(self, terms: Sequence[str]) -> list[int]:
        phrase = " ".join(terms)
        stored = search_table.holders_of_all(self._connection, [phrase])
        unsaved = [document for file in self._graph.overlay.files.values() for document in file.documents]
        found = [i for i in stored if file_id_of(i) not in self._hidden]
        return found + [document[0] for document in unsaved if f" {phrase} " in f" {document[3]}"]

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

    def _counts_by_file(self, term: str) -> Counter[int]:
        if term not in self._by_file:
            counts = Counter(search_table.files_of_documents(self._connection, term))
            for file in self._hidden:
                del counts[file]
            counts.update(map(file_id_of, self._current([], [term])))
            self._by_file[term] = counts
        return self._by_file[term]

    def _unsaved_scores(
        self, terms: Sequence[str], files: Collection[int] | None, kinds: Sequence[str]
    ) -> list[tuple[int, float, str, int]]:
        """FTS5's formula with the stored statistics, so that scores of saved and unsaved text can be compared."""
        if not self._unsaved:
            return []
        rarities = {stem: self.rarity(term) for term in terms for stem in search_table.stems(term)}
        average_length = max(self._totals[1], 1) / max(self._totals[0], 1)
        scores = {}
        for node_id, (frequencies, length, _) in self._unsaved.items():
            found = ((frequencies[stem], rarity) for stem, rarity in rarities.items() if stem in frequencies)
            score = sum(rarity * _saturated(count, length / average_length) for count, rarity in found)
            if score and (files is None or file_id_of(node_id) in files):
                scores[node_id] = score
        nodes = [node for node in self._graph.nodes(scores).values() if not kinds or node.kind in kinds]
        return [(node.id, scores[node.id], node.kind, node.end_line - node.line) for node in nodes]

    @cached_property
    def _totals(self) -> tuple[int, int]:
        return search_table.totals(self._connection)

    @cached_property
    def _unsaved(self) -> dict[int, tuple[Counter[str], int, frozenset[str]]]:
        files = self._graph.overlay.files.values()
        return {document[0]: _analysed(document) for overlaid in files for document in overlaid.documents}


def _saturated(count: int, relative_length: float) -> float:
    return count * (_K1 + 1) / (count + _K1 * (1 - _B + _B * relative_length))


@lru_cache(maxsize=4096)
def _analysed(document: Document) -> tuple[Counter[str], int, frozenset[str]]:
    """Each stem's weighted frequency, the length, and the stems of the name and text. Most survive an edit."""
    name, path, text = columns = [search_table.stems(column) for column in document[1:]]
    frequencies: Counter[str] = Counter()
    for stems, weight in zip(columns, search_table.COLUMN_WEIGHTS, strict=True):
        frequencies.update(stems * weight)
    return frequencies, len(name) + len(path) + len(text), frozenset(name + text)
