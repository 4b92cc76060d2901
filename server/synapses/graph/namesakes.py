"""Possible targets for whoever needs those of every call, in time that does not grow with the methods of one name."""

from collections import defaultdict
from functools import cache, partial
from itertools import islice

from synapses.graph.graph import Graph
from synapses.graph.possible import MAX_TARGETS, could_reach, methods_named, possible_targets, rank_as_target
from synapses.model.graph import Edge, LooseEnd

_FEW_METHODS = 2 * MAX_TARGETS


class Namesakes:
    """A call's best targets are among the best few of its own file, and of each folder above that."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._methods = cache(partial(methods_named, graph))
        self._ranked_by_place = cache(self._rank_by_place)

    def possible_targets(self, call: LooseEnd) -> list[Edge]:
        graph, methods = self._graph, self._methods(call.name)
        if len(methods) > _FEW_METHODS:
            ranked, best = self._ranked_by_place(call.name), set[int]()
            for place in _places_of(graph.path_of(call.source)):
                reachable = (at for at in ranked.get(place, ()) if could_reach(graph, call, methods[at]))
                best.update(islice(reachable, MAX_TARGETS))
            methods = [methods[at] for at in sorted(best)]
        return possible_targets(graph, call, methods)

    def _rank_by_place(self, name: str) -> dict[str, list[int]]:
        """Positions among the methods, as a call would rank them that is equally far from all in the place."""
        methods, ranked = self._methods(name), defaultdict(list)
        for at in sorted(range(len(methods)), key=lambda at: rank_as_target(self._graph, "", methods[at])):
            for place in _places_of(methods[at].file):
                ranked[place].append(at)
        return ranked


def _places_of(path: str) -> list[str]:
    return ["", *(path[:at] for at, character in enumerate(path) if character == "/"), path]
