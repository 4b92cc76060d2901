"""The `acyclic` rule. networkx would take longer to import than `synapses check` has in all."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise

from synapses.model.graph import LOCAL_ID_BITS
from synapses.rules.check import Check, Finding, Findings, listed, route
from synapses.rules.code import Code, Use
from synapses.rules.selection import Selection
from synapses.settings.document import Location
from synapses.settings.rules import Rule

Weights = dict[str, dict[str, int]]
"""From a unit, to a unit: how many files import it."""
Pair = tuple[str, str]

_BARREL = re.compile(r"(?:^|/)(?:index\.[cm]?[jt]sx?|__init__\.pyi?|mod\.rs)$")


class Acyclic(Check):
    """Of each cycle it reports the weakest links, so one import against the grain does not condemn the hundred with it.

    Removing all that it reports leaves no cycle. Between files every link weighs the same, so all are reported.
    """

    def __init__(self, rule: Rule, selection: Selection) -> None:
        super().__init__(rule, selection)
        self._units = selection.cycle_units(rule.acyclic)
        self.sources = frozenset(self._units)
        self._last: tuple[Weights, dict[Pair, list[str]]] = {}, {}
        self._known: dict[tuple[Use, ...], Finding] = {}

    def update(self, code: Code, before: Findings | None) -> Findings:
        if before is not None and not code.imports_changed & self.sources:
            return before
        links = self._links(code)
        tangle = tangles({source: list(targets) for source, targets in _weights(links).items()})
        found: Findings = defaultdict(list)
        kept: dict[Pair, dict[int, Use]] = {}
        for pair, uses in links.items():
            if pair[0] in tangle and tangle[pair[0]] == tangle.get(pair[1]):
                for use in uses:
                    if (excuse := self.excuse(code, use)) is None:
                        kept.setdefault(pair, {}).setdefault(use[0], use)
                    else:
                        found[use[0] >> LOCAL_ID_BITS].append(Finding(None, excuse))
        weights = _weights({pair: list(uses.values()) for pair, uses in kept.items()})
        # Most edits move lines but change no link.
        if weights != self._last[0]:
            self._last = weights, _weakest_links(weights)
        known, self._known = self._known, {}
        for pair, cycle in self._last[1].items():
            way_back = [next(iter(kept[step].values())) for step in pairwise(cycle[1:])]
            for use in kept[pair].values():
                chain = (use, *way_back)
                self._known[chain] = known.get(chain) or self.finding(code, list(chain), _message(cycle), pair[1])
                found[use[0] >> LOCAL_ID_BITS].append(self._known[chain])
        return dict(found)

    def doubts(self, code: Code) -> Iterator[tuple[Location, str]]:
        if len(units := set(self._units.values())) == 1:
            yield ("acyclic",), f"This matches only {units.pop()}, so it can find no cycle."

    def summary(self, files: frozenset[int]) -> str:
        return f"No import cycles among {listed(self.rule.acyclic)}." if files & self.sources else ""

    def _links(self, code: Code) -> dict[Pair, list[Use]]:
        links, units, unseen = defaultdict(list), self._units, self.unseen_flags
        for file, uses in code.imports.items():
            if source := units.get(file):
                for use in uses:
                    if (target := units.get(use[2] >> LOCAL_ID_BITS, source)) != source and not use[3] & unseen:
                        links[source, target].append(use)
        return links


def tangles(successors: Mapping[str, list[str]]) -> dict[str, str]:
    """For each unit that is on a cycle, a name for its strongly connected component (Kosaraju's algorithm)."""
    finished, seen = [], set()
    predecessors = defaultdict(list)
    for start, targets in successors.items():
        for target in targets:
            predecessors[target].append(start)
        stack = [] if start in seen else [(start, iter(targets))]
        seen.add(start)
        while stack:
            for target in stack[-1][1]:
                if target not in seen:
                    seen.add(target)
                    stack.append((target, iter(successors.get(target, ()))))
                    break
            else:
                finished.append(stack.pop()[0])
    found = {}
    for start in reversed(finished):
        members = [start] if start in seen else []
        seen.discard(start)
        for member in members:
            members += (more := [unit for unit in predecessors[member] if unit in seen])
            seen.difference_update(more)
        if len(members) > 1:
            found.update(dict.fromkeys(members, start))
    return found


def _weights(links: Mapping[Pair, list[Use]]) -> Weights:
    weights: Weights = {}
    for (source, target), uses in links.items():
        weights.setdefault(source, {})[target] = len(uses)
    return weights


def _weakest_links(forward: Weights) -> dict[Pair, list[str]]:
    """Each link that is the weakest of some cycle, with a shortest such cycle."""
    backward: Weights = {}
    for source, targets in forward.items():
        for target, weight in targets.items():
            backward.setdefault(target, {})[source] = weight
    return {
        (source, target): [source, *way_back]
        for source, targets in forward.items()
        for target, weight in targets.items()
        if (way_back := _shortest_path(forward, backward, target, source, weight))
    }


def _shortest_path(forward: Weights, backward: Weights, start: str, end: str, least_weight: int) -> list[str]:
    """Searches from both ends, which in a tangle of thousands of files visits a few dozen."""
    came_from, frontiers = ({start: ""}, {end: ""}), [[start], [end]]
    while frontiers[0] and frontiers[1]:
        side = int(len(frontiers[1]) < len(frontiers[0]))
        mine, theirs, reached = came_from[side], came_from[1 - side], []
        for unit in frontiers[side]:
            for other, weight in (backward if side else forward).get(unit, {}).items():
                if weight >= least_weight and other not in mine:
                    mine[other] = unit
                    if other in theirs:
                        return _trail(came_from[0], other)[::-1] + _trail(came_from[1], other)[1:]
                    reached.append(other)
        frontiers[side] = reached
    return []


def _trail(came_from: dict[str, str], unit: str) -> list[str]:
    trail = [unit]
    while unit := came_from[unit]:
        trail.append(unit)
    return trail


def _message(cycle: list[str]) -> str:
    barrel = next(filter(_BARREL.search, cycle), "")
    return f"Import cycle: {route(cycle)}." + (f" It passes through the barrel file {barrel}." if barrel else "")
