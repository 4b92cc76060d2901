"""Code that tends to change with a definition though no edge joins them: what is next to it, and what is like it."""

from collections import defaultdict

from synapses.extract.search_terms import whole_terms
from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, CONSTRUCTOR, DATA_KINDS, TYPE_KINDS, WIRED_KINDS, Node
from synapses.query.text_index import TextIndex

_NEARBY_EACH_WAY = 25
_MOST_HOLDERS = 80
_MOST_TERMS = 80
_MOST_LINES = 400
_MOST_NAMESAKES = 30
_NAMESAKE = 0.5

Likeness = tuple[float, tuple[str, ...]]
"""How alike a node is, from 0 to about 1, and the rarest identifiers that it shares."""


def nearby(graph: Graph, target: Node) -> dict[int, float]:
    """From 1 for the next definition of the same sort downwards. Members of one class count as nearer."""
    if not target.parent:
        return {}
    sort = next((kinds for kinds in (CALLABLE_KINDS, TYPE_KINDS, DATA_KINDS) if target.kind in kinds), {target.kind})
    peers = [node for node in graph.nodes_in(target.file) if node.kind in sort and node.parent != target.id]
    if target.kind in WIRED_KINDS:
        return {}
    place = peers.index(target)
    first = max(place - _NEARBY_EACH_WAY, 0)
    nearness = {
        node.id: abs(position - place) ** -0.75 * (1 if node.parent == target.parent else 0.6)
        for position, node in enumerate(peers[first : place + _NEARBY_EACH_WAY + 1], first)
        if position != place
    }
    # A method's state is set up in the constructor, however far up that is.
    return nearness | {
        node.id: 1.0 for node in peers if node.flags & CONSTRUCTOR and node.parent == target.parent and node != target
    }


def alike(graph: Graph, target: Node) -> dict[int, Likeness]:
    """The nodes that have rare identifiers in common with the target, and the functions that have its name."""
    found = _sharing_rare_identifiers(graph, target)
    if target.kind in CALLABLE_KINDS and not target.flags & CONSTRUCTOR:
        # Overloads, and the same step of each backend or dialect, whether or not a base type joins them.
        namesakes = [node for node in graph.nodes_named(target.name) if node.kind in CALLABLE_KINDS]
        if len(namesakes) <= _MOST_NAMESAKES:
            for node in namesakes:
                score, shared = found.get(node.id, (0, (node.name,)))
                found[node.id] = score + _NAMESAKE / len(namesakes) ** 0.5, shared
    return found


def _sharing_rare_identifiers(graph: Graph, target: Node) -> dict[int, Likeness]:
    if not target.parent or target.kind in WIRED_KINDS:
        return {}
    lines = graph.lines(target.file)[target.start_line - 1 : target.end_line][:_MOST_LINES]
    written = whole_terms("\n".join(lines))
    terms = sorted(written, key=lambda term: "_" not in term)[:_MOST_TERMS]
    holders = graph.derived(TextIndex).holders_of_rare(terms, _MOST_HOLDERS)
    scores: defaultdict[int, float] = defaultdict(float)
    shared: defaultdict[int, list[str]] = defaultdict(list)
    total = 0.0
    for term, ids in sorted(holders.items(), key=lambda item: ("_" not in item[0], len(item[1]))):
        if len(ids) > 1:
            # A plain word is often only prose.
            weight = (len(ids) - 1) ** -0.5 * (1 if "_" in term else 0.4)
            total += weight
            for node_id in ids:
                scores[node_id] += weight
                shared[node_id].append(written[term])
    scale = (1 + total) ** 0.5
    return {node_id: (score / scale, tuple(shared[node_id][:3])) for node_id, score in scores.items()}
