"""Checks every rule against one state of the code, redoing only what the change since the last state touches."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from synapses.graph.graph import Graph
from synapses.rules.boundaries import Independent, Layers, PublicInterface
from synapses.rules.check import Check, Findings
from synapses.rules.code import Code
from synapses.rules.cycles import Acyclic
from synapses.rules.forbidden import ForbiddenEdge
from synapses.rules.selection import Selection
from synapses.rules.suppressions import Suppression
from synapses.rules.unread import unread_files, unresolved_lines
from synapses.rules.unused import UnusedCode
from synapses.rules.violation import Violation, in_order
from synapses.schema.declarations import Location, suggestion
from synapses.settings.patterns import as_tuple
from synapses.settings.rules import MAX_RULES, Rule

_CHECKS: dict[str, Callable[[Rule, Selection], Check]] = {
    "forbidden_edge": ForbiddenEdge,
    "layers": Layers,
    "acyclic": Acyclic,
    "independent": Independent,
    "public_interface": PublicInterface,
    "unused": UnusedCode,
}


class IneffectivePart(NamedTuple):
    """A part of a rule that has no effect."""

    rule: str
    within: Location
    message: str


class _Result(NamedTuple):
    check: Check
    findings: Findings
    violations: list[Violation]
    suppressed: list[Violation]
    allowances: set[Suppression | int]


class Evaluation:
    """Read it while its graph is valid. The next one takes over its checks, so only one can build on it."""

    def __init__(
        self,
        graph: Graph,
        root: Path,
        rules: Sequence[Rule],
        previous: "Evaluation | None" = None,
        entry_points: Sequence[str] = (),
    ) -> None:
        self.graph = graph
        self.rules = rules
        self.code: Code = Code(graph, root, previous.code if previous else None, entry_points)
        earlier = previous._results if previous and self.code.changed is not None else {}
        self._results: dict[Rule, _Result] = {rule: self._result(rule, earlier.get(rule)) for rule in rules}
        self.violations = in_order([v for result in self._results.values() for v in result.violations])
        self.suppressed = in_order([v for result in self._results.values() for v in result.suppressed])

    @property
    def checks(self) -> list[Check]:
        return [result.check for result in self._results.values()]

    @cached_property
    def ineffective_parts(self) -> list[IneffectivePart]:
        found = []
        for rule, result in self._results.items():
            unmatched = {
                within: f'The pattern "{pattern}" matches no file.'
                for within, pattern in _file_patterns(rule)
                if not self.code.selection.matches(pattern.removeprefix("!"))
            }
            for position in set(range(len(rule.exemptions))) - result.allowances:
                if not any(within[:2] == ("exemptions", position) for within in unmatched):
                    unmatched["exemptions", position] = "This exemption matches no violation."
            found += [
                IneffectivePart(rule.id, *part)
                for part in (*unmatched.items(), *result.check.ineffective_parts(self.code))
            ]
        return found

    @cached_property
    def unchecked(self) -> list[Violation]:
        return unread_files(self.code, self.rules, check_for) + unresolved_lines(self.code, self.checks)

    @cached_property
    def unused_suppressions(self) -> list[Violation]:
        """Suppression comments that allow nothing, in the files that a rule applies to."""
        allowances = {rule.id: result.allowances for rule, result in self._results.items()}
        found = []
        for file in _union(frozenset(result.check.sources for result in self._results.values())):
            for comment in self.code.suppressions(file):
                if comment.rule not in allowances:
                    message = f'There is no rule "{comment.rule}". {suggestion(comment.rule, allowances)}'
                elif comment not in allowances[comment.rule]:
                    message = f'This comment suppresses no violation of "{comment.rule}".'
                else:
                    continue
                found.append(Violation(comment.rule or "suppression", "warning", *comment[1:5], message))
        return found

    def _result(self, rule: Rule, earlier: _Result | None) -> _Result:
        check = earlier.check if earlier else check_for(rule, self.code.selection)
        findings = check.update(self.code, earlier.findings if earlier else None)
        if earlier and findings is earlier.findings:
            return earlier
        every = [finding for found in findings.values() for finding in found]
        return _Result(
            check,
            findings,
            [violation for violation, allowance in every if violation and allowance is None],
            [violation for violation, allowance in every if violation and allowance is not None],
            {allowance for _, allowance in every if allowance is not None},
        )


@lru_cache(maxsize=2)
def _union(sets: frozenset[frozenset[int]]) -> frozenset[int]:
    return frozenset[int]().union(*sets)


def check_for(rule: Rule, selection: Selection) -> Check:
    return _CHECKS[rule.kind](rule, selection)


@lru_cache(maxsize=MAX_RULES)
def _file_patterns(rule: Rule) -> list[tuple[Location, str]]:
    places: list[tuple[Location, Any]] = [(("acyclic",), rule.acyclic), (("independent",), rule.independent)]
    places.append((("unused",), rule.unused))
    places += [(("layers", position), layer) for position, layer in enumerate(rule.layers or ())]
    parts: list[tuple[Location, Any]] = [(("exemptions", at), part) for at, part in enumerate(rule.exemptions)]
    for within, part in (
        *parts,
        (("forbidden_edge",), rule.forbidden_edge),
        (("public_interface",), rule.public_interface),
    ):
        for key in ("from_file_pattern", "to_file_pattern", "module", "through"):
            places.append(((*within, key), getattr(part, key, None)))
    return [
        (within if isinstance(patterns, str) else (*within, position), pattern)
        for within, patterns in places
        for position, pattern in enumerate(as_tuple(patterns))
    ]
