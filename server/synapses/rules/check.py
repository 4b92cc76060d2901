"""What the checks of all kinds of rule share: excuses, the wording of a violation, and the search for chains."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from synapses.model.graph import COLUMN_SHIFT, DEFERRED, LINE_SHIFT, LOCAL_ID_BITS, TYPE_ONLY, EdgeKind, unpack_place
from synapses.rules.code import IMPORTS, Code, Use
from synapses.rules.selection import AnyPatterns, Selection
from synapses.rules.suppressions import Suppression
from synapses.rules.violation import Step, Violation
from synapses.schema.declarations import Location
from synapses.settings.patterns import as_tuple
from synapses.settings.rules import Rule

Excuse = Suppression | int
"""A comment, or the position of one of the rule's exemptions."""

_NAMES_IN_A_MESSAGE = 8
# A line of nothing but names, commas and a comment goes on with the import above it.
_AN_IMPORT_STARTS = re.compile(
    r"^(?![ \t]*(?:\w+(?: as \w+)?(?:,[ \t]*|[ \t]*(?=[)};#\\]|$)))*[)};\\]*[ \t]*(?:#|//|$))", re.M
)


class Finding(NamedTuple):
    violation: Violation | None
    """None where an excuse cut a chain or a cycle short."""
    excuse: Excuse | None


Findings = dict[int, list[Finding]]
"""By file."""


class Check:
    """One rule, with its patterns matched against the files. Each update follows on from the one before."""

    def __init__(self, rule: Rule, selection: Selection) -> None:
        self.rule = rule
        self.selection = selection
        self.sources: frozenset[int] = frozenset()
        """The files in which a violation can be."""
        self.unseen_flags = (0 if rule.include_type_only else TYPE_ONLY) | (0 if rule.include_deferred else DEFERRED)
        self._exemptions = [
            (selection.files(e.from_file_pattern), selection.files(e.to_file_pattern) if e.to_file_pattern else None)
            for e in rule.exemptions
        ]

    def update(self, code: Code, before: Findings | None) -> Findings:
        """The findings now, given those for the previous code. It gives `before` itself if they are the same."""
        raise NotImplementedError

    def doubts(self, code: Code) -> Iterator[tuple[Location, str]]:
        """Why the rule can find less than it seems to, other than a pattern that matches no file."""
        return iter(())

    def summary(self, files: frozenset[int]) -> str:
        """What the rule means for those files, in a sentence; empty if nothing."""
        raise NotImplementedError

    def applies_to(self, file: int) -> bool:
        return file in self.sources and not any(file in sources and to is None for sources, to in self._exemptions)

    def excuse(self, code: Code, use: Use) -> Excuse | None:
        file = use[0] >> LOCAL_ID_BITS
        for suppression in code.suppressions(file):
            if suppression.rule == self.rule.id and use[3] >> LINE_SHIFT in suppression.covers:
                return suppression
        target = None if isinstance(use[2], str) else use[2] >> LOCAL_ID_BITS
        for position, (sources, targets) in enumerate(self._exemptions):
            if file in sources and (targets is None or target in targets):
                return position
        return None

    def finding(self, code: Code, chain: list[Use], message: str, subject: str = "") -> Finding:
        rule, use = self.rule, chain[0]
        steps = tuple(_step(code, link) for link in chain) if len(chain) > 1 else ()
        if not subject:
            target = use[2] if isinstance(use[2], str) else _key(code, use[2])
            if use[1] == IMPORTS and not isinstance(use[2], str) and target.endswith(".go"):
                # Go imports a folder. Which of its files the edge reaches changes with no change to the import.
                target = f"{target.rpartition('/')[0] or '.'}/"
            subject = target if use[1] == IMPORTS else f"{name_of(code, use[4] or use[0])} -> {target}"
        if reason := rule.description.strip():
            message = f"{reason}{'.' * reason[-1].isalnum()} {message}"
        place = unpack_place(use[3])[:3]
        violation = Violation(rule.id, rule.severity, code.path(use[0]), *place, message, subject, steps)
        return Finding(violation, self.excuse(code, use))

    def breach(self, code: Code, chain: list[Use], why: str = "") -> Finding:
        user, last = chain[0][4] or chain[0][0], name_of(code, chain[-1][2])
        # A violation is always shown with its file.
        first = (
            "Must" if _is_file(user) and code.path(user) == code.path(chain[0][0]) else f"{name_of(code, user)} must"
        )
        if len(chain) == 1:
            return self.finding(code, chain, f"{first} not {EdgeKind(chain[0][1]).verb} {last}{why}.")
        through = route([name_of(code, use[2]) for use in chain])
        return self.finding(code, chain, f"{first} not depend on {last}{why}. It does through {through}.")

    def chains(
        self,
        code: Code,
        last_steps: list[Use],
        incoming: Callable[[list[int]], Iterable[Use]],
        starts: Callable[[Use], bool],
        cut: Findings,
        visits: Counter[int] | None = None,
    ) -> Iterator[list[Use]]:
        """Walks back from banned uses, and gives a shortest chain from each use that `starts` one.

        Excuses met on the way go into `cut`. Searches that share `visits` pass through a node twice at most: that
        keeps many of them linear, and one of the two leads out of any module.
        """
        onward: dict[int, Use | None] = dict.fromkeys(use[2] for use in last_steps)
        visits = Counter() if visits is None else visits
        uses: Iterable[Use] = last_steps
        while True:
            reached = []
            for use in uses:
                if starts(use):
                    chain = [use]
                    while following := onward[chain[-1][2]]:
                        chain.append(following)
                    yield chain
                elif use[0] not in onward and visits[use[0]] < 2:
                    if (excuse := self.excuse(code, use)) is not None:
                        cut.setdefault(use[0] >> LOCAL_ID_BITS, []).append(Finding(None, excuse))
                        continue
                    onward[use[0]] = use
                    visits[use[0]] += 1
                    reached.append(use[0])
            if not reached:
                return
            uses = incoming(reached)

    def importers(self, code: Code, file_nodes: Iterable[int]) -> list[Use]:
        importers, unseen = code.importers, self.unseen_flags
        return [use for node in file_nodes for use in importers.get(node, ()) if not use[3] & unseen]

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
        source, kind, target, place, _ = chain[0]
        site, line = (source >> LOCAL_ID_BITS, place >> COLUMN_SHIFT), place >> LINE_SHIFT
        repeats = site in sites
        sites.add(site)
        if kind == IMPORTS:
            module = site[0], (target.rpartition(".")[0] or target) if isinstance(target, str) else target
            if (last := last_lines.get(module)) and not repeats:
                repeats = not _AN_IMPORT_STARTS.search("\n".join(code.graph.lines(code.path(source))[last:line]))
            last_lines[module] = line
        if not repeats:
            yield chain


def name_of(code: Code, target: int | str) -> str:
    if isinstance(target, str):
        return target
    return code.path(target) if _is_file(target) else code.graph.node(target).qualified_name


def route(names: list[str]) -> str:
    if len(names) > _NAMES_IN_A_MESSAGE:
        names = [*names[:4], f"({len(names) - 6} more)", *names[-2:]]
    return " → ".join(names)


def listed(patterns: AnyPatterns) -> str:
    return ", ".join(f"not {pattern[1:]}" if pattern[0] == "!" else pattern for pattern in as_tuple(patterns))


def _is_file(node_id: int) -> bool:
    return node_id >> LOCAL_ID_BITS << LOCAL_ID_BITS == node_id


def _key(code: Code, node_id: int) -> str:
    return code.path(node_id) if _is_file(node_id) else code.graph.node(node_id).key


def _step(code: Code, use: Use) -> Step:
    text = f"{name_of(code, use[0])} {EdgeKind(use[1]).verb}s {name_of(code, use[2])}"
    return Step(code.path(use[0]), *unpack_place(use[3])[:3], text)
