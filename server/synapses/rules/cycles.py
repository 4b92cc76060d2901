"""The `acyclic` rule. networkx would take longer to import than `synapses check` has in all."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sized
from itertools import chain, pairwise

from synapses.languages.catalog import languages
from synapses.rules.check import Check, Finding, Findings, SuppressionOrExemption, arrows_between, listed
from synapses.rules.code import Code
from synapses.rules.selection import Selection
from synapses.rules.use import Use
from synapses.schema.declarations import Location
from synapses.settings.rules import Rule

Weights = dict[str, dict[str, int]]
"""From a unit, to a unit: how many files import it."""
Pair = tuple[str, str]


class Acyclic(Check):
    """Of each cycle it reports the weakest links, so one import against the grain does not condemn the hundred with it.

    Removing all that it reports leaves no cycle. Between files every link weighs the same, so all are reported.
    """

    def __init__(self, rule: Rule, selection: Selection) -> None:
        super().__init__(rule, selection)
        self._units = selection.cycle_units(rule.acyclic)
        self.groups, self.sources = self._units, frozenset(self._units)
        self._kept: dict[Pair, dict[int, Use]] = {}
        """For each link between units, the first import of each file that makes it."""
        self._pairs: dict[int, list[Pair]] = {}
        self._allowed: dict[int, list[tuple[Pair, SuppressionOrExemption]]] = {}
        self._last: tuple[Weights, dict[Pair, list[str]]] = {}, {}
        self._known: dict[tuple[Use, ...], Finding] = {}

    def update(self, code: Code, before: Findings | None) -> Findings:
        if before is not None and not code.imports_changed & self.sources:
            return before
        files = self.sources if before is None else self.sources & code.imports_changed
        self._replace_links(code, sorted(files, key=self.selection.ranks.__getitem__))
        kept, found = self._kept, self._allowances_that_break_a_cycle()
        weights = _weights(kept)
        component = cyclic_components(weights)
        weights = {
            source: {target: weight for target, weight in targets.items() if component.get(target) == component[source]}
            for source, targets in weights.items()
            if source in component
        }
        # Most edits move lines but change no link.
        if weights != self._last[0]:
            self._last = weights, _weakest_links(weights)
        known, self._known = self._known, {}
        for pair, cycle in self._last[1].items():
            way_back = [
                kept[step][min(kept[step], key=self.selection.ranks.__getitem__)] for step in pairwise(cycle[1:])
            ]
            for use in kept[pair].values():
                steps = (use, *way_back)
                self._known[steps] = known.get(steps) or self.finding(code, list(steps), _message(cycle), pair[1])
                found[use.source_file].append(self._known[steps])
        return dict(found)

    def ineffective_parts(self, code: Code) -> Iterator[tuple[Location, str]]:
        if len(units := set(self._units.values())) == 1:
            yield ("acyclic",), f"This matches only {units.pop()}, so it can find no cycle."

    def summary(self, files: frozenset[int]) -> str:
        return f"No import cycles among {listed(self.rule.acyclic)}." if files & self.sources else ""

    def _replace_links(self, code: Code, files: list[int]) -> None:
        units = self._units
        for file in files:
            for pair in self._pairs.pop(file, ()):
                del self._kept[pair][file]
            self._allowed.pop(file, None)
            for use in code.imports[file]:
                pair = units[file], units.get(use.target_file, units[file])
                if pair[0] == pair[1] or use.place & self.ignored_flags:
                    continue
                if (allowance := self.allowed_by(code, use)) is not None:
                    self._allowed.setdefault(file, []).append((pair, allowance))
                elif file not in self._kept.setdefault(pair, {}):
                    self._kept[pair][file] = use
                    self._pairs.setdefault(file, []).append(pair)

    def _allowances_that_break_a_cycle(self) -> Findings:
        found: Findings = defaultdict(list)
        if self._allowed:
            links = _weights(self._kept)
            for (source, target), _ in chain.from_iterable(self._allowed.values()):
                links.setdefault(source, {})[target] = 1
            component = cyclic_components(links)
            for file, allowed in self._allowed.items():
                for (source, target), allowance in allowed:
                    if source in component and component[source] == component.get(target):
                        found[file].append(Finding(None, allowance))
        return found


def cyclic_components(successors: Mapping[str, Iterable[str]]) -> dict[str, str]:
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


def _weights(links: Mapping[Pair, Sized]) -> Weights:
    """In order of name, so that the choice among equally short cycles depends only on the code."""
    weights: Weights = {}
    for source, target in sorted(links):
        if weight := len(links[source, target]):
            weights.setdefault(source, {})[target] = weight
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
    """Searches from both ends, which in a cycle of thousands of files visits a few dozen."""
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
    barrels = {name for language in languages().values() for name in language.barrels}
    barrel = next((unit for unit in cycle if unit.rpartition("/")[2] in barrels), "")
    return f"Import cycle: {arrows_between(cycle)}." + (
        f" It passes through the barrel file {barrel}." if barrel else ""
    )
