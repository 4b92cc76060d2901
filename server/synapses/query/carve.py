"""Ranks the code around a target: by the graph, by nearness in its file, and by rare identifiers in common.

The graph's part is a personalised PageRank, cut short: relevance spreads from the target along weighted edges,
thinning with each hop and at every hub. Only the strongest few nodes pass it on, so the work does not grow with
the project.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import nlargest
from math import log
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.graph import (
    CALLABLE_KINDS,
    CONSTRUCTOR,
    DATA_KINDS,
    GENERATED,
    OUTLINE_KINDS,
    TYPE_KINDS,
    Edge,
    EdgeKind,
    Node,
)
from synapses.query.dependants import overridden_by
from synapses.query.folders import folder_of
from synapses.query.intents import Profile, profile_for
from synapses.query.likeness import alike, nearby
from synapses.query.links import Link, Relation, links_of, use_counts
from synapses.query.members import with_members

_SPREADERS_PER_HOP = 8
_MEMBERS_FOLLOWED = 60
_SIMILAR_FOLLOWED = 10
# A node with this many uses says little about any one of them, so nothing spreads through it.
_HUB = 100
_WEAKEST = 0.02
# Being in the target's folder is a weak sort of nearness.
_FOLDER = 0.6


class Neighbour(NamedTuple):
    node: Node
    score: float
    relation: Relation
    distance: int
    """Hops from the target; 0 if no edge leads here."""
    edges: tuple[Edge, ...] = ()
    """The sites that join it to the target, or to `via`."""
    via: Node | None = None
    shared: tuple[str, ...] = ()
    """The rarest identifiers that it has in common with the target."""


class Carving(NamedTuple):
    target: Node
    neighbours: list[Neighbour]
    """Most relevant first."""
    direct: dict[int, Relation]
    """The nodes that are one hop away, among `neighbours` or not."""

    @property
    def totals(self) -> Counter[Relation]:
        return Counter(self.direct.values())


def carve(
    graph: Graph,
    target: Node,
    profile: Profile | None = None,
    *,
    limit: int = 60,
    overloads: Sequence[Node] = (),
) -> Carving:
    """The `limit` most relevant nodes. `overloads` count as part of the target."""
    profile = profile or profile_for("understand")
    inside = [] if target.kind == "package" else with_members(graph, target)
    inside = inside + [member for node in overloads for member in with_members(graph, node)]
    own = {node.id for node in inside}
    scores, reached = _spread(graph, inside, profile)
    direct = {node_id: link.relation for node_id, (link, distance, _) in reached.items() if distance == 1}
    near = nearby(graph, target) if profile.nearby else {}
    similar = alike(graph, target) if profile.similar else {}
    for node_id, nearness in near.items():
        scores[node_id] += profile.nearby * nearness
    for node_id, (likeness, _) in similar.items():
        scores[node_id] += profile.similar * likeness
    for via, other, edge, gain in _beyond_the_similar(graph, {i: similar[i][0] for i in similar.keys() - own}):
        scores[other] += profile.similar * profile.decay * gain
        reached.setdefault(other, (Link(other, Relation.INDIRECT, gain, [edge]), 2, via))

    def best(ids: Iterable[int], count: int) -> list[int]:
        return nlargest(count, (i for i in ids if i not in own), key=scores.__getitem__)

    worthy = best((i for i in scores if scores[i] >= _WEAKEST), 2 * limit) + best(direct, limit)
    candidates = graph.nodes(worthy).values()
    graph.nodes(node.parent for node in candidates if node.parent)  # In one query, for the priors.
    neighbours = []
    for node in candidates:
        score = scores[node.id] * _prior(graph, node, target, profile)
        likeness, shared = similar.get(node.id, (0, ()))
        by_place, by_words = profile.nearby * near.get(node.id, 0), profile.similar * likeness
        if node.id in direct or scores[node.id] > 2 * (by_place + by_words):
            link, distance, via = reached[node.id]
            relation = link.relation if distance == 1 else Relation.INDIRECT
            through = graph.node(via) if distance > 1 else None
            neighbours.append(Neighbour(node, score, relation, distance, tuple(link.edges), through, shared))
        elif node.parent:
            relation = Relation.NEARBY if by_place >= by_words else Relation.SIMILAR
            neighbours.append(Neighbour(node, score, relation, 0, shared=shared))
    neighbours.sort(key=lambda found: (-round(found.score, 9), found.node.file, found.node.line))
    # Past the best half, a weak direct link is worth more than a guess.
    kept = sorted(range(len(neighbours)), key=lambda rank: rank >= limit // 2 and neighbours[rank].distance != 1)
    return Carving(target, [neighbours[rank] for rank in sorted(kept[:limit])], direct)


def _spread(
    graph: Graph, inside: Sequence[Node], profile: Profile
) -> tuple[defaultdict[int, float], dict[int, tuple[Link, int, int]]]:
    """Each node's relevance, and how it was first reached: the link, the distance and the node before."""
    scores: defaultdict[int, float] = defaultdict(float)
    reached: dict[int, tuple[Link, int, int]] = {}
    own = {node.id for node in inside}
    followed = sorted(inside[1:], key=lambda node: (not node.flags & CONSTRUCTOR, not node.exported))[
        :_MEMBERS_FOLLOWED
    ]
    spreaders = [(node, 1.0) for node in inside[:1]] + [
        (node, 1.0 if node.flags & CONSTRUCTOR or inside[0].kind in CALLABLE_KINDS else 0.5 * len(followed) ** -0.5)
        for node in followed
    ]
    for distance in range(1, profile.depth + 1):
        gains: defaultdict[int, float] = defaultdict(float)
        for node, relevance in spreaders:
            # Overloads share their guesses, but each has its own callers through a base method.
            with_guesses = node is inside[0] or (node.key == inside[0].key and bool(overridden_by(graph, node)))
            for link in links_of(graph, node, profile, with_guesses=with_guesses):
                if link.other not in own:
                    gains[link.other] += relevance * link.strength
                    known = reached.get(link.other)
                    # Code that constructs a class also refers to it, but is better known as a caller.
                    promoted = known and (known[0].relation, link.relation) == (Relation.USER, Relation.CALLER)
                    if not known or (promoted and distance == 1):
                        reached[link.other] = link, distance, node.id
        for node_id, gain in gains.items():
            scores[node_id] += gain
        if distance < profile.depth:
            fresh = (i for i in gains if reached[i][1] == distance and not reached[i][0].edges[0].possible)
            strongest = nlargest(2 * _SPREADERS_PER_HOP, fresh, key=gains.__getitem__)
            uses = use_counts(graph, strongest)
            nodes = [node for node in graph.nodes(strongest).values() if node.parent and uses[node.id] < _HUB]
            spreaders = [(node, min(gains[node.id], 1) * profile.decay) for node in nodes[:_SPREADERS_PER_HOP]]
    return scores, reached


def _beyond_the_similar(graph: Graph, likeness: Mapping[int, float]) -> Iterator[tuple[int, int, Edge, float]]:
    """The callers and callees of the most similar nodes: the similar one, the other, their edge, and its share."""
    closest = nlargest(_SIMILAR_FOLLOWED, sorted(likeness), key=likeness.__getitem__)
    met: set[int] = set()
    for node_id, uses in use_counts(graph, closest).items():
        edges = graph.outgoing(node_id) + (graph.incoming(node_id) if uses < _HUB else [])
        calls = {e.source if e.target == node_id else e.target: e for e in edges if e.kind == EdgeKind.CALLS}
        for other in calls.keys() - met:
            yield node_id, other, calls[other], likeness[node_id] / len(calls) ** 0.5
        met.update(calls)


def _prior(graph: Graph, node: Node, target: Node, profile: Profile) -> float:
    """A long function is likelier to matter than a short one, a field, generated code or code in another folder."""
    if node.kind in CALLABLE_KINDS:
        prior = log(3 + node.end_line - node.line) / log(20)
        # A closure is seen with the function that it is in.
        prior *= 0.3 if graph.node(node.parent).kind in CALLABLE_KINDS and node.parent != target.parent else 1
    elif node.kind in TYPE_KINDS and target.kind in TYPE_KINDS:
        prior = 1.5
    else:
        prior = 0.3 if node.kind in DATA_KINDS or node.kind in OUTLINE_KINDS or not node.parent else 0.6
    if folder_of(node.file) != folder_of(target.file):
        prior /= 1 + _FOLDER * profile.nearby
    if node.is_test and not target.is_test:
        prior *= profile.tests
    return prior * 0.3 if node.flags & ~target.flags & GENERATED else prior
