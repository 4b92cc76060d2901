"""Algorithms over a whole graph."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from synapses.model.cancellation import stop_if_cancelled

_DAMPING = 0.85
_ROUNDS = 20


def page_rank(nodes: Collection[str], weights: Mapping[tuple[str, str], float]) -> dict[str, float]:
    """How central each node is; 1 if nothing leads to it. networkx has this only with SciPy."""
    stop_if_cancelled()
    totals: dict[str, float] = defaultdict(float)
    for (source, _), weight in weights.items():
        totals[source] += weight
    stop_if_cancelled()
    shares = [(source, target, _DAMPING * weight / totals[source]) for (source, target), weight in weights.items()]
    ranks = dict.fromkeys(nodes, 1.0)
    for _ in range(_ROUNDS):
        stop_if_cancelled()
        previous, ranks = ranks, dict.fromkeys(nodes, 1.0)
        for source, target, share in shares:
            ranks[target] += previous[source] * share
    return ranks
