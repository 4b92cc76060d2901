"""What a change does to the rules and to the references of the code around it."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from synapses.breaks.use import BrokenUse
from synapses.graph.graph import Graph
from synapses.query.old_names import gone_definitions, old_names_still_written, unsought_old_names
from synapses.rules.baseline import split_known
from synapses.rules.violation import Report, Violation


class OldNameLine(NamedTuple):
    """A line that has the name of something renamed or removed, and that the graph cannot explain."""

    file: str
    line: int
    name: str
    code: str


class Dangling(NamedTuple):
    file: str
    line: int
    name: str
    message: str


class Validation(NamedTuple):
    broken: tuple[BrokenUse, ...]
    new: tuple[Violation, ...]
    dangling: tuple[Dangling, ...]
    """Those of the broken uses that have nothing to refer to."""
    existing: tuple[Violation, ...]
    fixed: tuple[Violation, ...]
    baselined: int
    newly_suppressed: tuple[Violation, ...]
    notices: tuple[Violation, ...]
    problems: tuple[str, ...]
    """What kept the check from being complete. With any, an empty result is no all-clear."""
    compared: bool = True
    """False if there was no earlier state: then no reference was checked, and every violation counts as new."""
    still_written: tuple[OldNameLine, ...] = ()
    """They may be uses, as in a template, but need not be. Code comes before comments and documents."""
    unsought: tuple[str, ...] = ()
    """Why `still_written` may not be all."""


def compare(
    old: Report,
    report: Report,
    broken: tuple[BrokenUse, ...],
    problems: Collection[str],
) -> Validation:
    left = Counter(violation.identity for violation in old.violations)
    new, existing = split_known(report.violations, left)
    suppressed, _ = split_known(report.suppressed, Counter(violation.identity for violation in old.suppressed))
    split_known(suppressed, left)
    _, fixed = split_known(old.violations, left)
    dangling = tuple(
        Dangling(use.file, use.line, use.name, use.message) for use in broken if use.cause in ("gone", "missing")
    )
    problems = [
        *problems,
        *(f"{found.file}: {found.message}" for found in report.unchecked if found.severity == "error"),
    ]
    return Validation(
        broken,
        new,
        dangling,
        existing,
        fixed,
        len(report.baselined),
        suppressed,
        report.notices,
        tuple(problems),
    )


def with_old_names(validation: Validation, old_graph: Graph, graph: Graph, edited: Collection[str]) -> Validation:
    reported = {(use.file, use.line) for use in validation.broken}
    gone = gone_definitions(old_graph, graph, edited)
    old_names = old_names_still_written(graph, gone, reported)
    mentions = [(each.gone.name, mention) for each in old_names for mention in each.mentions]
    mentions.sort(key=lambda found: (not found[1].reads_as_code, found[1].sort))
    lines = tuple(OldNameLine(each.path, each.line, name, each.shown(graph)) for name, each in mentions)
    return validation._replace(still_written=lines, unsought=tuple(unsought_old_names(gone)))
