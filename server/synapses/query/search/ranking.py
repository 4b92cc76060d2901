"""Orders the definitions that have a question's words.

A question has two readings. As a look-up, it describes one definition, whose name and summary say much the same.
As a task, its words are scattered over the code that has to change. The same signals are weighed once for each
reading, and the two are mixed by how well the best description fits.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from heapq import nlargest
from itertools import pairwise
from math import exp, log
from operator import mul
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, DATA_KINDS, Node, file_id_of
from synapses.query.links import site_counts, use_counts
from synapses.query.search.question import Query, stems_of
from synapses.query.search.scope import SearchScope
from synapses.query.search.scoring import Scored, holds_its_closures, is_secondary, shares_of, size_of
from synapses.query.search.shortlist import Shortlist, shortlist_for
from synapses.query.text_index import TextIndex

_SHORTEST_PHRASE = 3
# The rarity of a word that a handful of definitions have, in a project of middling size.
_VERY_RARE = 9
_LOOK_UPS_OF_A_SENTENCE = 2
_LEADERS = 8
_MOST_CALLERS = 20
_CALLEES_ADDED = 15


class Signals(NamedTuple):
    """Most run from 0 to about 1. The size and the uses are logarithms."""

    text: float = 0
    text_by_size: float = 0
    """BM25 holds a function's length against it, and this gives some of that back."""
    coverage: float = 0
    code_words: float = 0
    together: float = 0
    phrase: float = 0
    name_asked_for: float = 0
    name_is_query: float = 0
    described: float = 0
    summary_is_query: float = 0
    mentioned: float = 0
    class_matches: float = 0
    file_text: float = 0
    path: float = 0
    topic: float = 0
    function: float = 0
    size: float = 0
    uses: float = 0
    secondary: float = 0
    callee: float = 0
    caller: float = 0


_AS_A_LOOK_UP = Signals(
    text=3.9,
    coverage=1.0,
    phrase=2.0,
    name_is_query=2.3,
    described=5.5,
    summary_is_query=1.6,
    path=1.9,
    function=1.4,
    size=0.6,
    uses=0.8,
    secondary=-2.5,
    callee=0.9,
    caller=2.3,
)
_AS_A_TASK = Signals(
    text=1.7,
    text_by_size=0.6,
    coverage=0.8,
    code_words=1.3,
    together=1.1,
    phrase=2.0,
    name_asked_for=1.1,
    mentioned=2.1,
    class_matches=0.9,
    file_text=1.1,
    path=0.8,
    topic=1.8,
    function=3.3,
    size=0.7,
    secondary=-4.4,
    callee=1.2,
    caller=0.8,
)


def ranked(graph: Graph, query: Query, count: int, scope: SearchScope) -> list[Scored]:
    """About `count` definitions, the likeliest first."""
    signals = signals_for(graph, query, count, scope)
    if not signals:
        return []
    look_ups, tasks = (shares_of(signals.values(), weights) for weights in (_AS_A_LOOK_UP, _AS_A_TASK))
    # If a sentence describes neither of its best matches, it is hardly a description at all.
    least = min(nlargest(_LOOK_UPS_OF_A_SENTENCE, look_ups)) if query.wordiness == 1 else 0
    is_look_up = _chance_of_a_look_up(query, signals.values())
    found = [
        Scored(node, is_look_up * look_up * (look_up >= least) + (1 - is_look_up) * task)
        for node, look_up, task in zip(signals, look_ups, tasks, strict=True)
    ]
    return sorted(found, key=Scored.order)


def signals_for(graph: Graph, query: Query, count: int, scope: SearchScope) -> dict[Node, Signals]:
    shortlist = shortlist_for(graph, query, count, scope)
    nodes = _candidates(graph, query, shortlist.best, scope)
    if not nodes:
        return {}
    reader = _SignalReader(graph, query, shortlist)
    signals = reader.read(nodes)
    leaders = sorted(signals, key=lambda node: (-sum(map(mul, signals[node], _AS_A_TASK)), node.file, node.line))
    callees, callers = _neighbours(graph, leaders[:_LEADERS])
    unseen = sorted(callees.keys() - set(shortlist.best), key=lambda node_id: (-callees[node_id], node_id))
    if query.wordiness:
        signals |= reader.read(_candidates(graph, query, unseen[:_CALLEES_ADDED], scope))
    for node in [node for node in signals if node.id in callees or node.id in callers]:
        signals[node] = signals[node]._replace(callee=callees.get(node.id, 0) ** 0.5, caller=callers.get(node.id, 0))
    return signals


class _SignalReader:
    def __init__(self, graph: Graph, query: Query, shortlist: Shortlist) -> None:
        self._graph, self._query, self._shortlist = graph, query, shortlist
        self._best_text = max(shortlist.texts.values(), default=1)
        index, words = graph.derived(TextIndex), query.searched
        rarities = {stem: rarity for stem, rarity in query.rarities.items() if stem in words}
        # BM25 forgives a missing word too easily.
        self._holders = [(index.holders(words[stem]), rarity / _VERY_RARE) for stem, rarity in rarities.items()]
        in_code = {stem: rarity for stem, rarity in query.rarities.items() if stem in query.code_stems}
        whole = max(sum(in_code.values()), _VERY_RARE)
        self._code_holders = [(index.holders(query.words[stem]), rarity / whole) for stem, rarity in in_code.items()]
        pairs = (
            index.holders_of_both_nearby(words[first], words[second])
            for first, second in pairwise(filter(words.__contains__, query.plain))
        )
        self._pairs = [(each, index.rarity_of_count(len(each)) / max(self._best_text, 1)) for each in pairs]
        # A message that is quoted from the code should lead to the place that has it word for word.
        self._quoting = set(index.holders_of_phrase(query.phrase) if len(query.phrase) >= _SHORTEST_PHRASE else ())

    def read(self, nodes: Sequence[Node]) -> dict[Node, Signals]:
        query, texts, best = self._query, self._shortlist.texts, self._best_text
        ids = {node.id for node in nodes}
        coverage, code_words, together = (
            _summed(each, ids) for each in (self._holders, self._code_holders, self._pairs)
        )
        sites = site_counts(self._graph, (node.id for node in nodes if node.kind in CALLABLE_KINDS))
        uses = use_counts(self._graph, ids)
        namesakes = Counter([node.name for node in nodes])
        in_path = cache(query.share_inside)
        found = {}
        for node in nodes:
            name, qualified_name = stems_of(node.name, wholes=False), stems_of(node.qualified_name, wholes=False)
            summary = stems_of(node.summary, wholes=False)
            asked_for, in_summary = query.overlap(name).of_text, query.overlap(summary)
            name_is_query = (asked_for * query.overlap(qualified_name).of_query) ** 2
            if node.name.lower().replace("_", "") == query.run_together:
                name_is_query = 1
            mentioned = 1 if node.name in query.code_names else 0.25 * (node.name in query.identifiers)
            owner = node.qualified_name.rpartition(".")[0].rpartition(".")[2]
            text, size = texts.get(node.id, 0) / best, size_of(node, sites[node.id]) if node.id in sites else 0
            weight = 0.5 if node.kind in DATA_KINDS else 1
            found[node] = Signals(
                text=text,
                text_by_size=text * size,
                code_words=code_words.get(node.id, 0),
                coverage=coverage.get(node.id, 0),
                together=together.get(node.id, 0),
                phrase=node.id in self._quoting,
                name_asked_for=asked_for,
                name_is_query=name_is_query,
                described=weight * query.overlap(qualified_name | summary).of_query,
                summary_is_query=weight * in_summary.of_text * in_summary.of_query,
                mentioned=mentioned / namesakes[node.name] ** 0.5 + ((owner, node.name) in query.members),
                class_matches=texts.get(node.parent, 0) / best + 0.8 * (owner in query.identifiers),
                file_text=self._shortlist.files.get(file_id_of(node.id), 0),
                path=in_path(node.file) + 0.5 * bool(in_path(node.file.rpartition("/")[2].partition(".")[0])),
                topic=query.points_to(node.file),
                function=node.id in sites,
                size=size,
                uses=log(1 + uses[node.id]),
                secondary=is_secondary(node) and not (node.is_test and "test" in query.words),
            )
        return found


def _candidates(graph: Graph, query: Query, ids: list[int], scope: SearchScope) -> list[Node]:
    """Less the closures that their function stands for, unless the query names one."""
    nodes = graph.nodes(ids)
    return [
        node
        for node in filter(scope.admits, nodes.values())
        if node.parent not in nodes
        or not holds_its_closures(nodes[node.parent])
        or stems_of(node.name, wholes=False) <= query.words.keys()
    ]


def _summed(gains: list[tuple[list[int], float]], ids: set[int]) -> dict[int, float]:
    sums: dict[int, float] = {}
    for holders, gain in gains:
        for node_id in ids.intersection(holders):
            sums[node_id] = sums.get(node_id, 0) + gain
    return sums


def _neighbours(graph: Graph, leaders: list[Node]) -> tuple[dict[int, float], dict[int, float]]:
    """Their callees and their callers. The words are often in one function, and the work in the next."""
    callees: dict[int, float] = {}
    callers: dict[int, float] = {}
    uses = use_counts(graph, (node.id for node in leaders))
    for rank, node in enumerate(leaders, 1):
        incoming = graph.incoming(node.id) if uses[node.id] <= _MOST_CALLERS else []
        for shares, others in (
            (callees, {edge.target for edge in graph.outgoing(node.id) if edge.kind.runs_target} - {node.id}),
            (callers, {edge.source for edge in incoming if edge.kind.runs_target} - {node.id}),
        ):
            for other in others:
                shares[other] = shares.get(other, 0) + (rank * len(others)) ** -0.5
    return callees, callers


def _chance_of_a_look_up(query: Query, signals: Collection[Signals]) -> float:
    """High for a short question that some name and summary hold whole. A `topic:` marks a task."""
    described = max([each.described for each in signals if not each.secondary], default=0)
    length = log(min(query.length, 12) / 4)
    return 1 / (1 + exp(2.4 - 4.7 * described**2 + 2.1 * length + 2.6 * any(each.topic for each in signals)))
