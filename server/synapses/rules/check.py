"""What the checks of all kinds of rule share: exceptions, the wording of a violation, and the search for chains."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from synapses.model.graph import (
    COLUMN_SHIFT,
    DEFERRED,
    LOCAL_ID_BITS,
    TYPE_ONLY,
    EdgeKind,
    file_node_id,
    unpack_place,
)
from synapses.rules.code import IMPORTS, Code
from synapses.rules.selection import AnyPatterns, Selection
from synapses.rules.suppressions import Suppression
from synapses.rules.use import Use
from synapses.rules.violation import Step, Violation
from synapses.schema.declarations import Location
from synapses.settings.patterns import as_tuple
from synapses.settings.rules import Rule

SuppressionOrExemption = Suppression | int
"""A comment, or the position of one of the rule's exemptions."""

_NAMES_IN_A_MESSAGE = 8
_STEPS_KEPT = 20_000
# A line of nothing but names, commas and a comment goes on with the import above it.
_AN_IMPORT_STARTS = re.compile(
    r"^(?![ \t]*(?:\w+(?: as \w+)?(?:,[ \t]*|[ \t]*(?=[)};#\\]|$)))*[)};\\]*[ \t]*(?:#|//|$))", re.M
)


class Finding(NamedTuple):
    violation: Violation | None
    """None where a suppression or an exemption cut a chain or a cycle short."""
    allowance: SuppressionOrExemption | None


Findings = dict[int, list[Finding]]
"""By file."""


class Check:
    """One rule, with its patterns matched against the files. Each update follows on from the one before."""

    def __init__(self, rule: Rule, selection: Selection) -> None:
        self.rule = rule
        self.selection = selection
        self.sources: frozenset[int] = frozenset()
        """The files in which a violation can be."""
        self.groups: Mapping[int, object] = {}
        """For a rule about imports between groups of files, each file's group."""
        self.ignored_flags = (0 if rule.include_type_only else TYPE_ONLY) | (0 if rule.include_deferred else DEFERRED)
        self._steps: dict[Use, Step] = {}
        self._exemptions = [
            (selection.files(e.from_file_pattern), selection.files(e.to_file_pattern) if e.to_file_pattern else None)
            for e in rule.exemptions
        ]

    def update(self, code: Code, before: Findings | None) -> Findings:
        """The findings now, given those for the previous code. It gives `before` itself if they are the same."""
        raise NotImplementedError

    def ineffective_parts(self, code: Code) -> Iterator[tuple[Location, str]]:
        """Why the rule can find less than it seems to, other than a pattern that matches no file."""
        return iter(())

    def summary(self, files: frozenset[int]) -> str:
        """What the rule means for those files, in a sentence; empty if nothing."""
        raise NotImplementedError

    def applies_to(self, file: int) -> bool:
        return file in self.sources and not any(file in sources and to is None for sources, to in self._exemptions)

    def allowed_by(self, code: Code, use: Use) -> SuppressionOrExemption | None:
        file = use.source_file
        for suppression in code.suppressions(file):
            if suppression.rule == self.rule.id and use.line in suppression.covers:
                return suppression
        target = None if use.library else use.target_file
        for position, (sources, targets) in enumerate(self._exemptions):
            if file in sources and (targets is None or target in targets):
                return position
        return None

    def finding(self, code: Code, chain: list[Use], message: str, subject: str = "") -> Finding:
        rule, use = self.rule, chain[0]
        steps = tuple(self._step(code, link) for link in chain) if len(chain) > 1 else ()
        if not subject:
            target = use.library or _key(code, use.target)
            if use.kind == IMPORTS and not use.library and code.language_of(use.source_file).imports_folders:
                # Which of the folder's files the edge reaches changes with no change to the import.
                target = f"{target.rpartition('/')[0] or '.'}/"
            subject = target if use.kind == IMPORTS else f"{name_of(code, use.user)} -> {target}"
        if reason := rule.description.strip():
            message = f"{reason}{'.' * reason[-1].isalnum()} {message}"
        place = unpack_place(use.place)[:3]
        violation = Violation(rule.id, rule.severity, code.path(use.source), *place, message, subject, steps)
        return Finding(violation, self.allowed_by(code, use))

    def _step(self, code: Code, use: Use) -> Step:
        """Chains share most of their steps, and an edit leaves most as they were."""
        if use not in self._steps:
            if len(self._steps) > _STEPS_KEPT:
                self._steps.clear()
            text = f"{name_of(code, use.source)} {EdgeKind(use.kind).verb}s {_target_name(code, use)}"
            self._steps[use] = Step(code.path(use.source), *unpack_place(use.place)[:3], text)
        return self._steps[use]

    def forbidden_use(self, code: Code, chain: list[Use], why: str = "") -> Finding:
        user, last = chain[0].user, _target_name(code, chain[-1])
        # A violation is always shown with its file.
        first = "Must" if user == file_node_id(chain[0].source_file) else f"{name_of(code, user)} must"
        if len(chain) == 1:
            return self.finding(code, chain, f"{first} not {EdgeKind(chain[0].kind).verb} {last}{why}.")
        through = arrows_between([_target_name(code, use) for use in chain])
        return self.finding(code, chain, f"{first} not depend on {last}{why}. It does through {through}.")

    def chains(
        self,
        code: Code,
        last_steps: list[Use],
        incoming: Callable[[list[int]], Iterable[Use]],
        starts: Callable[[Use], bool],
        allowed_midway: Findings,
        visits: Counter[int] | None = None,
    ) -> Iterator[list[Use]]:
        """Walks back from banned uses, and gives a shortest chain from each use that `starts` one.

        Suppressions and exemptions met on the way go into `allowed_midway`. Searches that share `visits` pass through
        a node twice at most: that keeps many of them linear, and one of the two leads out of any module.
        """
        onward: dict[int, Use | None] = dict.fromkeys(use.target for use in last_steps)
        visits = Counter() if visits is None else visits
        uses: Iterable[Use] = last_steps
        while True:
            reached = []
            for use in uses:
                if starts(use):
                    chain = [use]
                    while following := onward[chain[-1].target]:
                        chain.append(following)
                    yield chain
                elif use.source not in onward and visits[use.source] < 2:
                    if (allowance := self.allowed_by(code, use)) is not None:
                        allowed_midway.setdefault(use.source_file, []).append(Finding(None, allowance))
                        continue
                    onward[use.source] = use
                    visits[use.source] += 1
                    reached.append(use.source)
            if not reached:
                return
            uses = incoming(reached)

    def importers(self, code: Code, file_nodes: Iterable[int]) -> list[Use]:
        importers, ignored = code.importers, self.ignored_flags
        return [use for node in file_nodes for use in importers.get(node, ()) if not use.place & ignored]

    def per_file(self, before: Findings | None, files: Collection[int], found: Iterable[Finding]) -> Findings:
        """`before`, with the findings of those files replaced."""
        fresh: Findings = {}
        for finding in found:
            assert finding.violation
            fresh.setdefault(self.selection.ids[finding.violation.file], []).append(finding)
        if before is not None and all(before.get(file) == fresh.get(file) for file in files):
            return before
        return {file: findings for file, findings in (before or {}).items() if file not in files} | fresh


def one_per_site(code: Code, chains: Iterable[list[Use]]) -> Iterator[list[Use]]:
    """An import of several names, or of a package of several files, is one violation."""
    sites: set[tuple[int, int]] = set()
    last_lines: dict[tuple[int, int | str], int] = {}
    for chain in chains:
        use = chain[0]
        site, line = (use.source_file, use.place >> COLUMN_SHIFT), use.line
        repeats = site in sites
        sites.add(site)
        if use.kind == IMPORTS:
            module = use.source_file, use.library.rpartition(".")[0] or use.library or use.target
            if (last := last_lines.get(module)) and not repeats:
                repeats = not _AN_IMPORT_STARTS.search("\n".join(code.graph.lines(code.path(use.source))[last:line]))
            last_lines[module] = line
        if not repeats:
            yield chain


def name_of(code: Code, node_id: int) -> str:
    return code.path(node_id) if _is_file(node_id) else code.graph.node(node_id).qualified_name


def _target_name(code: Code, use: Use) -> str:
    return use.library or name_of(code, use.target)


def arrows_between(names: list[str]) -> str:
    if len(names) > _NAMES_IN_A_MESSAGE:
        names = [*names[:4], f"({len(names) - 6} more)", *names[-2:]]
    return " → ".join(names)


def listed(patterns: AnyPatterns) -> str:
    return ", ".join(f"not {pattern[1:]}" if pattern[0] == "!" else pattern for pattern in as_tuple(patterns))


def _is_file(node_id: int) -> bool:
    return node_id >> LOCAL_ID_BITS << LOCAL_ID_BITS == node_id


def _key(code: Code, node_id: int) -> str:
    return code.path(node_id) if _is_file(node_id) else code.graph.node(node_id).key
