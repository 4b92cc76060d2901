"""What a change does to the rules and to the references of the code around it."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.rules.baseline import split_known
from synapses.rules.broken import BrokenUse, broken_use
from synapses.rules.dangling import Dangling, dangling_references
from synapses.rules.violation import Report, Violation


class Validation(NamedTuple):
    new: tuple[Violation, ...]
    dangling: tuple[Dangling, ...]
    broken: tuple[BrokenUse, ...]
    existing: tuple[Violation, ...]
    fixed: tuple[Violation, ...]
    baselined: int
    newly_suppressed: tuple[Violation, ...]
    notices: tuple[Violation, ...]
    problems: tuple[str, ...]
    """What kept the check from being complete. With any, an empty result is no all-clear."""
    compared: bool = True
    """False if there was no earlier state: then no reference was checked, and every violation counts as new."""


def compare(
    before: tuple[Graph, Report], after: tuple[Graph, Report], edited: Collection[str], problems: Collection[str]
) -> Validation:
    (old_graph, old), (graph, report) = before, after
    left = Counter(violation.identity for violation in old.violations)
    new, existing = split_known(report.violations, left)
    suppressed, _ = split_known(report.suppressed, Counter(violation.identity for violation in old.suppressed))
    split_known(suppressed, left)
    _, fixed = split_known(old.violations, left)
    dangling = tuple(dangling_references(old_graph, graph, edited)) if edited else ()
    broken = tuple(broken_use(graph, *reference) for reference in dangling)
    problems = [*problems, *(f"{found.file}: {found.message}" for found in report.unchecked)]
    return Validation(
        new, dangling, broken, existing, fixed, len(report.baselined), suppressed, report.notices, tuple(problems)
    )
