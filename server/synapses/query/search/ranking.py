"""Orders the definitions that have a query's words.

A short query mostly looks up one thing, and its name decides. A sentence mostly describes a task, whose words are
scattered over the code; then it also counts how much a function does and what surrounds it.
"""

from collections import Counter
from collections.abc import Mapping
from functools import cache
from itertools import pairwise
from math import log
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.graph import (
    CALLABLE_KINDS,
    DATA_KINDS,
    GENERATED,
    LOCAL_ID_BITS,
    TEST,
    TYPE_KINDS,
    EdgeKind,
    Node,
    file_id_of,
)
from synapses.query.links import site_counts
from synapses.query.search.question import Query, stems_of
from synapses.query.search.scope import SearchScope
from synapses.query.text_index import TextIndex

_SHORTLIST_FACTOR = 6
_SHORTEST_PHRASE = 3
_MOST_SITES = 150
_SPREADERS = 8
_SIZED_KINDS = CALLABLE_KINDS | TYPE_KINDS
# Enough to break ties between the namesakes that a word or two finds.
_LEAST_TASK = 0.15

# The weights. Most signals run from 0 to 1.
# Of the text:
_BM25 = 0.17
_SHARE_OF_BEST = 2.1
_COVERAGE = 1.9
_WORDS_TOGETHER = 2.3
_PHRASE = 4.0
# Of the name:
_NAME_ASKED_FOR = 1.6
_NAME_IS_QUERY = 2.7
_NAME_RUN_TOGETHER = 1.5
_DESCRIBED = 1.5
# Of the place:
_FILE_NAME = 0.8
_TOPIC = 2.0
_CALLEE = 1.4
_SECOND_CLASS = -4.0
# For a task:
_FUNCTION = 1.8
_LINES = 1.1
_SITES = 0.65
_NAMED_NON_FUNCTION = 6.0
_FILE_TEXT = 3.0
_PARENT_TEXT = 1.4
_MENTIONED = 1.2
_PARENT_MENTIONED = 0.9


class _Shortlist(NamedTuple):
    texts: dict[int, float]
    """The BM25 score of each node on it."""
    files: dict[int, float]
    """How much each of their files is about the query, from 0 to 1."""
    best: list[int]
    """Those that are worth a closer look."""


def ranked(graph: Graph, query: Query, count: int, scope: SearchScope) -> list[Node]:
    """About `count` definitions, the most relevant first."""
    shortlist = _shortlist(graph, query, count, scope)
    nodes = graph.nodes(shortlist.best)
    # A function's text includes its closures, so it stands for them unless the query names one.
    nodes = {
        node.id: node
        for node in nodes.values()
        if node.parent not in nodes
        or nodes[node.parent].kind not in CALLABLE_KINDS
        or stems_of(node.name, wholes=False) <= query.words.keys()
    }
    if not nodes:
        return []
    scores = _by_text(graph.derived(TextIndex), query, nodes, shortlist.texts)
    second_class = GENERATED if "test" in query.words else TEST | GENERATED
    best_described = 0.0

    @cache
    def by_path(path: str) -> float:
        named = query.share_inside(path.rpartition("/")[2].partition(".")[0]) > 0
        return _FILE_NAME * named + _TOPIC * query.points_to(path)

    for node in nodes.values():
        described = query.share_inside(f"{node.qualified_name} {node.summary}") ** 4
        best_described = max(best_described, described)
        scores[node.id] += _by_name(query, node, described) + by_path(node.file)
        scores[node.id] += _SECOND_CLASS * bool(node.flags & second_class)
    # A sentence that is all in one name and its summary may well be a look-up too.
    task = max(query.wordiness, _LEAST_TASK) * (1 - best_described / 2)
    for node_id, score in _for_a_task(graph, query, nodes, shortlist).items():
        scores[node_id] += task * score

    def in_order() -> list[Node]:
        return sorted(nodes.values(), key=lambda node: (-round(scores[node.id], 9), node.file, node.line))

    for node_id, share in _callees(graph, in_order()[:_SPREADERS]).items():
        if node_id in scores:
            scores[node_id] += _CALLEE * share**0.5
    return in_order()


def _shortlist(graph: Graph, query: Query, count: int, scope: SearchScope) -> _Shortlist:
    """A first cut, by what is known without loading the nodes."""
    index, words = graph.derived(TextIndex), list(query.words.values())
    rows = index.best(words, _SHORTLIST_FACTOR * count, scope.files, scope.kinds)
    if not rows:
        return _Shortlist({}, {}, [])
    texts = {row[0]: row[1] for row in rows}
    files = index.file_scores(words, {node_id >> LOCAL_ID_BITS for node_id in texts})
    best, weight = max(texts.values()), max(query.wordiness, 0.3)
    promise = {}
    for node_id, score, kind, lines in rows:
        prior = 0.4 * files[node_id >> LOCAL_ID_BITS] + (0.3 + 0.2 * log(1 + lines) if kind in _SIZED_KINDS else 0)
        if query.topic and query.points_to(graph.path_of(node_id)):
            prior += 0.35
        promise[node_id] = score / best + prior * weight
    # A short definition that has all of the query must not be lost among long functions.
    chosen = [row[0] for row in rows[: count // 5]] + sorted(promise, key=promise.__getitem__, reverse=True)[:count]
    return _Shortlist(texts, files, list(dict.fromkeys(chosen))[:count])


def _by_text(index: TextIndex, query: Query, nodes: Mapping[int, Node], texts: Mapping[int, float]) -> dict[int, float]:
    best = max(texts.values())
    scores = {node_id: texts[node_id] * (_BM25 + _SHARE_OF_BEST / best) for node_id in nodes}

    def add(holders: list[int], gain: float) -> None:
        for node_id in scores.keys() & holders:
            scores[node_id] += gain

    # BM25 forgives a missing word too easily, and holds a function's length against it.
    whole = sum(query.rarities.values())
    for stem, rarity in query.rarities.items():
        add(index.holders(query.words[stem]), _COVERAGE * rarity / whole)
    for first, second in pairwise(query.plain):
        holders = index.holders_of_both_nearby(query.words[first], query.words[second])
        add(holders, _WORDS_TOGETHER * index.rarity_of_count(len(holders)) / max(best, 1))
    # A message that is quoted from the code should lead to the place that has it word for word.
    if len(query.phrase) >= _SHORTEST_PHRASE:
        add(index.holders_of_phrase(query.phrase), _PHRASE)
    return scores


def _by_name(query: Query, node: Node, described: float) -> float:
    asked_for, mutual = _name_match(query, node)
    run_together = node.name.lower().replace("_", "") == query.run_together
    spelled = _DESCRIBED * described + _NAME_RUN_TOGETHER * run_together + _NAME_IS_QUERY * mutual
    return _NAME_ASKED_FOR * asked_for + spelled * (0.5 if node.kind in DATA_KINDS else 1)


def _name_match(query: Query, node: Node) -> tuple[float, float]:
    """How much of the name is in the query, and how nearly each is the other. Both are from 0 to 1."""
    name = stems_of(node.name, wholes=False)
    if name.isdisjoint(query.plain):
        return 0, 0
    asked_for = len(name.intersection(query.plain)) / len(name)
    return asked_for, (asked_for * query.share_of(stems_of(node.qualified_name))) ** 2


def _for_a_task(graph: Graph, query: Query, nodes: Mapping[int, Node], shortlist: _Shortlist) -> dict[int, float]:
    sites = site_counts(graph, (node.id for node in nodes.values() if node.kind in CALLABLE_KINDS))
    namesakes = Counter(node.name for node in nodes.values())
    best = max(shortlist.texts.values())
    scores = {}
    for node in nodes.values():
        score = _FILE_TEXT * shortlist.files[file_id_of(node.id)]
        score += _PARENT_TEXT * shortlist.texts.get(node.parent, 0) / best
        if node.name in query.identifiers:
            score += _MENTIONED / namesakes[node.name] ** 0.5
        if node.qualified_name.rpartition(".")[0].rpartition(".")[2] in query.identifiers:
            score += _PARENT_MENTIONED
        if node.id in sites:
            score += _FUNCTION + _LINES * log(1 + node.end_line - node.line)
            score += _SITES * log(1 + min(sites[node.id], _MOST_SITES))
        else:
            # Or no sentence could find the class or the setting that it names.
            score += _NAMED_NON_FUNCTION * _name_match(query, node)[1]
        scores[node.id] = score
    return scores


def _callees(graph: Graph, leaders: list[Node]) -> dict[int, float]:
    """The words are often in the function that describes the work, and the work in one that it calls."""
    shares: dict[int, float] = {}
    for rank, node in enumerate(leaders, 1):
        callees = {edge.target for edge in graph.outgoing(node.id) if edge.kind == EdgeKind.CALLS} - {node.id}
        for callee in callees:
            shares[callee] = shares.get(callee, 0) + (rank * len(callees)) ** -0.5
    return shares
