"""Orders the definitions that have a question's words.

A question has two readings. As a look-up, it describes one definition, whose name and summary say much the same.
As a task, its words are scattered over the code that has to change. The same signals are weighed once for each
reading, and the two are mixed by how well the best description fits.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from heapq import nlargest
from itertools import pairwise
from math import exp, log
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, DATA_KINDS, LOCAL_ID_BITS, Node
from synapses.query.links import site_counts, use_counts
from synapses.query.search.question import Query, stems_of
from synapses.query.search.scope import SearchScope
from synapses.query.search.scoring import Scored, holds_its_closures, is_secondary, shares_of, size_of, weighed
from synapses.query.search.shortlist import Shortlist, shortlist_for
from synapses.query.text_index import TextIndex

_SHORTEST_PHRASE = 3
# The rarity of a word that a handful of definitions have, in a project of middling size.
_VERY_RARE = 9
_LOOK_UPS_OF_A_SENTENCE = 2
_READ_CLOSELY_ONE_IN = 3
_LEADERS, _FEW_LEADERS = 8, 2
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
    documented: float = 0
    """Prose has more of a sentence's words by chance than code has."""
    secondary: float = 0
    callee: float = 0
    caller: float = 0


# docs/search.md says what the weights were fitted to.
_AS_A_LOOK_UP = Signals(
    text=3.5,
    coverage=1.5,
    phrase=2.0,
    name_is_query=2.5,
    described=4.8,
    summary_is_query=2.2,
    path=1.6,
    function=0.9,
    size=0.7,
    uses=0.8,
    secondary=-3.0,
    callee=1.0,
    caller=2.2,
)
_AS_A_TASK = Signals(
    text=0.9,
    text_by_size=0.4,
    coverage=0.7,
    code_words=1.1,
    together=1.8,
    phrase=2.0,
    name_asked_for=1.0,
    mentioned=2.0,
    class_matches=1.3,
    file_text=1.2,
    path=0.9,
    topic=1.9,
    function=3.5,
    size=0.7,
    documented=-0.4,
    secondary=-4.7,
    callee=1.2,
    caller=0.7,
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
    signals = reader.read(nodes, closely=count // _READ_CLOSELY_ONE_IN)
    leaders = nlargest(
        _LEADERS if query.wordiness else _FEW_LEADERS, nodes, key=lambda node: weighed(signals[node], _AS_A_TASK)
    )
    callees, callers = _neighbours(graph, leaders)
    if query.wordiness:
        unseen = sorted(callees.keys() - set(shortlist.best), key=lambda node_id: (-callees[node_id], node_id))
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
        holders = [(index.holders(words[stem]), rarity / _VERY_RARE) for stem, rarity in rarities.items()]
        in_code = {stem: rarity for stem, rarity in query.rarities.items() if stem in query.code_stems}
        whole = max(sum(in_code.values()), _VERY_RARE)
        code_holders = [(index.holders(query.words[stem]), rarity / whole) for stem, rarity in in_code.items()]
        pairs = (
            index.holders_of_both_nearby(words[first], words[second])
            for first, second in pairwise(filter(words.__contains__, query.plain))
        )
        nearby = [(each, index.rarity_of_count(len(each)) / max(self._best_text, 1)) for each in pairs]
        self._gains = (holders, code_holders, nearby)
        # A message that is quoted from the code should lead to the place that has it word for word.
        self._quoting = set(index.holders_of_phrase(query.phrase) if len(query.phrase) >= _SHORTEST_PHRASE else ())

    def read(self, nodes: Sequence[Node], closely: int = 0) -> dict[Node, Signals]:
        """What only a look-up weighs is slow to read, so it is read for that many of the likeliest."""
        query, texts, best, files = self._query, self._shortlist.texts, self._best_text, self._shortlist.files
        ids = {node.id for node in nodes}
        coverage, code_words, together = (_summed(gains, ids) for gains in self._gains)
        sites = site_counts(self._graph, [node.id for node in nodes if node.kind in CALLABLE_KINDS])
        namesakes = Counter([node.name for node in nodes])
        places = {path: self._place(path) for path in {node.file for node in nodes}}
        asks_for_tests = "test" in query.words
        found = {}
        for node in nodes:
            node_id, name = node.id, node.name
            owner = node.qualified_name.rpartition(".")[0].rpartition(".")[2]
            mentioned = 0.0
            if name in query.identifiers:
                mentioned = (1 if name in query.code_names else 0.25) / namesakes[name] ** 0.5
                mentioned += (owner, name) in query.members
            text, size = texts.get(node_id, 0) / best, size_of(node, sites[node_id]) if node_id in sites else 0
            path, topic = places[node.file]
            found[node] = Signals(
                text=text,
                text_by_size=text * size,
                coverage=coverage.get(node_id, 0),
                code_words=code_words.get(node_id, 0),
                together=together.get(node_id, 0),
                phrase=node_id in self._quoting,
                name_asked_for=query.overlap(stems_of(name, wholes=False)).of_text,
                mentioned=mentioned,
                class_matches=texts.get(node.parent, 0) / best + 0.8 * (owner in query.identifiers),
                file_text=files.get(node_id >> LOCAL_ID_BITS, 0),
                path=path,
                topic=topic,
                function=node_id in sites,
                size=size,
                documented=bool(node.summary),
                secondary=is_secondary(node) and not (asks_for_tests and node.is_test),
            )
        chosen = sorted(nodes, key=lambda node: -_promise_as_a_look_up(found[node]))[:closely]
        uses = use_counts(self._graph, [node.id for node in chosen])
        return found | {node: self._read_closely(node, found[node], uses[node.id]) for node in chosen}

    def _read_closely(self, node: Node, signals: Signals, uses: int) -> Signals:
        query, weight = self._query, 0.5 if node.kind in DATA_KINDS else 1
        name, summary = stems_of(node.qualified_name, wholes=False), stems_of(node.summary, wholes=False)
        in_summary = query.overlap(summary)
        is_run_together = node.name.lower().replace("_", "") == query.run_together
        return signals._replace(
            name_is_query=1 if is_run_together else (signals.name_asked_for * query.overlap(name).of_query) ** 2,
            described=weight * query.overlap(name | summary).of_query,
            summary_is_query=weight * in_summary.of_text * in_summary.of_query,
            uses=log(1 + uses),
        )

    def _place(self, path: str) -> tuple[float, bool]:
        """How much of the query is in the path, and whether its topic is."""
        share = self._query.share_inside(path)
        is_in_name = share and self._query.share_inside(path.rpartition("/")[2].partition(".")[0])
        return share + 0.5 * bool(is_in_name), self._query.points_to(path)


def _promise_as_a_look_up(signals: Signals) -> float:
    return weighed(signals, _AS_A_LOOK_UP) + 4 * signals.name_asked_for + 2 * signals.documented * signals.coverage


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
    return 1 / (1 + exp(2.5 - 4.8 * described**2 + 2.6 * length + 2.8 * any(each.topic for each in signals)))
