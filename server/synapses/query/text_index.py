"""The full-text index as one state of the code has it: the stored rows, with those of unsaved text in their place."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from math import log
from operator import itemgetter
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.facts import SearchDocument
from synapses.model.graph import LOCAL_ID_BITS, file_id_of, file_node_id
from synapses.store import search_table

# How many documents the rare terms of a query may bring in to be scored.
_SCORED_DOCUMENTS = 1200
# A term that more documents have says too little to be worth listing them.
_MOST_HOLDERS = 4000
# How many terms can lie between two that are near each other.
_NEARBY = 3
# With less than one in this many of the documents asked for, the common terms bring in theirs too.
_TOO_FEW = 12
# FTS5's constants for BM25.
_K1 = 1.2
_B = 0.75


class _Analysis(NamedTuple):
    """An unsaved document, as the index would hold it."""

    frequencies: Counter[str]
    """Of each stem, weighted by column."""
    length: int
    held: frozenset[str]
    """The stems of the name and the text, and `columns` the same in order."""
    columns: tuple[list[str], list[str]]

    def has_nearby(self, pair: set[str]) -> bool:
        return pair <= self.held and any(
            stem in pair and pair <= set(column[start : start + _NEARBY + 2])
            for column in self.columns
            for start, stem in enumerate(column)
        )


class TextIndex:
    """Get it with `graph.derived(TextIndex)`."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._connection = graph.reader.connection
        self._hidden = graph.overlay.hidden_nodes
        self._counts: dict[str, int] = {}
        self._all_holders: dict[str, list[int]] = {}
        self._by_file: dict[str, Counter[int]] = {}
        self._holders: dict[tuple[str, int], list[int]] = {}

    def count(self, term: str) -> int:
        """How many saved documents have the term."""
        if term not in self._counts:
            self._counts[term] = search_table.document_count(self._connection, term)
        return self._counts[term]

    def rarity(self, term: str) -> float:
        """The inverse document frequency, as FTS5 has it."""
        return self.rarity_of_count(self.count(term))

    def rarity_of_count(self, count: int) -> float:
        return max(log((max(self._totals[0] - count, 0) + 0.5) / (count + 0.5)), 1e-6)

    def has(self, term: str) -> bool:
        return bool(self.count(term) or self._current([], [term]))

    def best(
        self, terms: Sequence[str], limit: int, files: Collection[int] | None = None, kinds: Sequence[str] = ()
    ) -> list[tuple[int, float, str, int]]:
        """The id, BM25 score, kind and length in lines of documents that have any of the terms, the best first."""
        if not terms:
            return []
        ordered = sorted(terms, key=self.count)
        rare, brought = [], 0
        for term in ordered:
            if (brought := brought + self.count(term)) <= _SCORED_DOCUMENTS:
                rare.append(term)
        selection = (limit, files, self._hidden, kinds)
        found = search_table.best_documents(self._connection, rare, ordered[len(rare) :], *selection)
        if len(found) < limit // _TOO_FEW and len(rare) < len(ordered):
            found = search_table.best_documents(self._connection, ordered, [], *selection)
        return sorted(found + self._unsaved_scores(terms, files, kinds), key=itemgetter(1), reverse=True)[:limit]

    def scores_for(self, term: str) -> dict[int, float]:
        """The BM25 score of every document that has the term."""
        scores = search_table.scores_for(self._connection, term)
        if not self._hidden:
            return scores
        unsaved = {row[0]: row[1] for row in self._unsaved_scores([term], None, ())}
        return {i: scores[i] for i in self._shown(list(scores))} | unsaved

    def file_scores(self, terms: Sequence[str], files: Collection[int]) -> dict[int, float]:
        """BM25 again, with each of those files as a document in which its definitions are the words. The best has 1."""
        for term in terms:
            if term not in self._by_file:
                self._by_file[term] = Counter([node_id >> LOCAL_ID_BITS for node_id in self.holders(term)])
        return self.weighted_file_scores([(1, self._by_file[term]) for term in terms], files)

    def weighted_file_scores(
        self, terms: Sequence[tuple[float, Counter[int]]], files: Collection[int]
    ) -> dict[int, float]:
        """The same, given each term's weight and how many definitions have it in each file."""
        if not files:
            return {}
        lengths = {file_id_of(i): node.end_line for i, node in self._graph.nodes(map(file_node_id, files)).items()}
        average_length = sum(lengths.values()) / len(lengths)
        scores = dict.fromkeys(files, 0.0)
        for weight, counts in terms:
            rarity = weight * log(1 + len(self._graph.files) / (len(counts) + 0.5))
            for file in counts.keys() & lengths.keys():
                scores[file] += rarity * _saturated(counts[file], lengths[file] / average_length)
        best = max(scores.values()) or 1
        return {file: score / best for file, score in scores.items()}

    def holders(self, term: str) -> list[int]:
        """The documents that have the term, in their path too. A very common term has none listed."""
        if term not in self._all_holders:
            found = []
            if self.count(term) <= _MOST_HOLDERS:
                found = self._shown(search_table.documents_with(self._connection, term))
                wanted = set(search_table.stems(term))
                found += [i for i, analysis in self._unsaved.items() if wanted <= analysis.frequencies.keys()]
            self._all_holders[term] = found
        return self._all_holders[term]

    def holders_of_both_nearby(self, first: str, second: str) -> list[int]:
        """The documents whose name or text has the two terms within a few of each other, in either order."""
        if max(self.count(first), self.count(second)) > _MOST_HOLDERS:
            return []
        found = self._shown(search_table.documents_with_nearby(self._connection, first, second, _NEARBY))
        pair = set(search_table.stems(f"{first} {second}"))
        return found + [i for i, analysis in self._unsaved.items() if analysis.has_nearby(pair)]

    def holders_of_rare(self, terms: Sequence[str], limit: int) -> dict[str, list[int]]:
        """For each term that at most `limit` documents have, those documents."""
        missing = [term for term in terms if (term, limit) not in self._holders]
        for term, stored in zip(missing, search_table.holders(self._connection, missing, limit + 1), strict=True):
            self._holders[term, limit] = stored if len(stored) > limit else self._current(stored, [term])
        return {term: ids for term in terms if len(ids := self._holders[term, limit]) <= limit}

    def holders_of_all(self, terms: Sequence[str]) -> list[int]:
        return self._current(search_table.holders_of_all(self._connection, terms), terms)

    def named_with_one_of_each(self, groups: Sequence[Sequence[str]], limit: int) -> list[int]:
        """Some of the documents whose qualified name has a term of every group."""
        stored = self._shown(search_table.named_with_one_of_each(self._connection, groups, limit))
        wanted = [set(search_table.stems(" ".join(group))) for group in groups] if self._unsaved else []
        names = ((i, analysis.columns[0]) for i, analysis in self._unsaved.items())
        return stored + [i for i, name in names if not any(group.isdisjoint(name) for group in wanted)]

    def holders_of_phrase(self, terms: Sequence[str]) -> list[int]:
        phrase = " ".join(terms)
        stored = search_table.holders_of_all(self._connection, [phrase])
        unsaved = [document for file in self._graph.overlay.files.values() for document in file.documents]
        return self._shown(stored) + [document[0] for document in unsaved if f" {phrase} " in f" {document[3]}"]

    def _current(self, stored: list[int], terms: Sequence[str]) -> list[int]:
        if not self._hidden:
            return stored
        wanted = set(search_table.stems(" ".join(terms)))
        return self._shown(stored) + [i for i, analysis in self._unsaved.items() if wanted <= analysis.held]

    def _shown(self, stored: list[int]) -> list[int]:
        return [i for i in stored if file_id_of(i) not in self._hidden] if self._hidden else stored

    def _unsaved_scores(
        self, terms: Sequence[str], files: Collection[int] | None, kinds: Sequence[str]
    ) -> list[tuple[int, float, str, int]]:
        """FTS5's formula with the stored statistics, so that scores of saved and unsaved text can be compared."""
        if not self._unsaved:
            return []
        rarities = {stem: self.rarity(term) for term in terms for stem in search_table.stems(term)}
        average_length = max(self._totals[1], 1) / max(self._totals[0], 1)
        scores = {}
        for node_id, (frequencies, length, *_) in self._unsaved.items():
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
    def _unsaved(self) -> dict[int, _Analysis]:
        files = self._graph.overlay.files.values()
        return {document[0]: _analysed(document) for overlaid in files for document in overlaid.documents}


def _saturated(count: int, relative_length: float) -> float:
    return count * (_K1 + 1) / (count + _K1 * (1 - _B + _B * relative_length))


@lru_cache(maxsize=4096)
def _analysed(document: SearchDocument) -> _Analysis:
    """Most documents survive an edit."""
    name, path, text = columns = [search_table.stems(column) for column in document[1:]]
    frequencies: Counter[str] = Counter()
    for stems, weight in zip(columns, search_table.COLUMN_WEIGHTS, strict=True):
        frequencies.update(stems * weight)
    return _Analysis(frequencies, len(name) + len(path) + len(text), frozenset(name + text), (name, text))
