"""All that the editor underlines in a project: broken uses, violations, mistakes in its settings, and annotations."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from synapses.brain.notes import BrokenRule
from synapses.breaks.use import BrokenUse
from synapses.editor.symbols import Spot, spot_of
from synapses.graph.graph import Graph
from synapses.rules.violation import Violation
from synapses.settings.project import PROJECT_SETTINGS_NAME
from synapses.workspace.workspace import Workspace

_MAX_ANNOTATIONS = 2000


class Problem(NamedTuple):
    spot: Spot
    severity: str
    code: str
    message: str
    violation: Violation | None = None
    note_id: int = 0


def problems_by_file(
    workspace: Workspace, graph: Graph, broken: Iterable[BrokenUse], unsaved_settings: str | None
) -> dict[str, list[Problem]]:
    found, report = defaultdict(list), workspace.rules.report(graph)
    for problem in (
        # Every language's own extension reports syntax errors, and better.
        *(Problem(spot_of_use(use), "error", "broken-use", use.message) for use in broken if use.cause != "syntax"),
        *violations_of(workspace, graph),
        *map(_from_violation, (*report.unchecked, *report.notices)),
        *_settings_mistakes(workspace, unsaved_settings),
        *_annotations(workspace, graph),
    ):
        found[problem.spot.file].append(problem)
    return dict(found)


def spot_of_use(use: BrokenUse) -> Spot:
    return Spot(use.file, use.line, use.column, use.length)


def violations_of(workspace: Workspace, graph: Graph) -> list[Problem]:
    violations = workspace.rules.report(graph).violations
    descriptions = {rule.id: rule.description for rule, _ in workspace.rules.active()}
    broken = [
        BrokenRule(found.rule, descriptions.get(found.rule, ""), found.message, found.file, found.line)
        for found in violations
    ]
    return [
        _from_violation(violation, f"\n{explanation.marked}" if explanation else "")
        for violation, explanation in zip(violations, workspace.brain.explanations(graph, broken), strict=True)
    ]


def _from_violation(violation: Violation, explanation: str = "") -> Problem:
    spot = Spot(violation.file, violation.line, violation.column, violation.length)
    return Problem(spot, violation.severity, violation.rule, violation.message + explanation, violation)


def _settings_mistakes(workspace: Workspace, unsaved: str | None) -> Iterator[Problem]:
    mistakes = workspace.rules.problems()
    if unsaved is not None:
        others = [mistake for mistake in mistakes if mistake.file != PROJECT_SETTINGS_NAME]
        mistakes = [*workspace.settings_file.parse(unsaved).problems, *others]
    for mistake in mistakes:
        yield Problem(Spot(*mistake[:4]), "error", "settings", mistake.message)


def _annotations(workspace: Workspace, graph: Graph) -> Iterator[Problem]:
    for record, places in workspace.knowledge.records(graph, kinds=("note",), limit=_MAX_ANNOTATIONS):
        for place in places:
            if place.node and place.node.kind != "package" and not place.node.file.startswith("@"):
                stale = "; stale: the code has changed since" if place.stale else ""
                message = f"{record.text} ({record.author}{stale})"
                yield Problem(spot_of(place.node), "info", "note", message, note_id=record.id)
