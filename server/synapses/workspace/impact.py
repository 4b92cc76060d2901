"""The get_impact operation."""

from collections import defaultdict
from collections.abc import Collection
from functools import partial
from typing import TYPE_CHECKING, Any

import attrs

from synapses.graph.graph import Graph
from synapses.model.errors import UserError
from synapses.project.caller import Caller
from synapses.query.changes import Change, affected_by, changes_between
from synapses.query.dependants import Dependant
from synapses.query.impact import Impact, impact_of
from synapses.query.old_names import gone_definitions, old_names_still_written, unsought_old_names
from synapses.query.reach.changed_code import select_tests_of_changes
from synapses.query.reach.flow import ReachingTest
from synapses.query.revision import texts_at
from synapses.query.runners.command import Command, TestProject
from synapses.query.runners.commands import commands_for
from synapses.query.usage import Usage, usage_of, usage_of_changes
from synapses.render.allowance import Allowance
from synapses.render.changes import add_changes, old_names_data
from synapses.render.entities import heading, node_data
from synapses.render.impact import add_impact
from synapses.render.tests_to_run import command_lines, commands_data
from synapses.render.text import Page, code, counted, listed, shorten, size_of
from synapses.render.usage import usage_data
from synapses.workspace.asked_targets import Target, allowance_of, answer_each, as_text, read_targets
from synapses.workspace.operation import Answer, Operation, argument

if TYPE_CHECKING:
    from synapses.workspace.workspace import Workspace

_FOR_COMMANDS = 320
_OVERLOADS_NAMED = 5


@attrs.frozen
class ImpactArguments:
    target: str | tuple[str, ...] = argument(default="")
    diff: str = argument("Git revision, e.g. HEAD", "")
    token_budget: int | None = argument(default=None)


def get_impact(workspace: "Workspace", caller: Caller, arguments: ImpactArguments) -> Answer:
    if bool(as_text(arguments.target)) == bool(arguments.diff.strip()):
        raise UserError("Give either `target` (a symbol, file or folder) or `diff` (a git revision, such as HEAD).")
    allowance = allowance_of(workspace, arguments.token_budget)
    with workspace.reading() as graph:
        if arguments.diff.strip():
            return _of_diff(workspace, graph, arguments.diff, allowance)
        return answer_each(
            read_targets(workspace, caller, graph, arguments.target), allowance, partial(_of_target, workspace, graph)
        )


def _of_target(workspace: "Workspace", graph: Graph, target: Target, allowance: Allowance) -> Answer:
    usage = usage_of(graph, [target.node, *target.overloads])
    impact, page = impact_of(graph, usage), Page(allowance.characters)
    page.add_shortened(f"# Impact of {heading(target.node)}{_with_overloads(target)}")
    data = _add_impact(workspace, graph, page, usage, impact, allowance, (target.node.key,))
    return Answer(page.text(), {"target": node_data(target.node)} | data)


def _with_overloads(target: Target) -> str:
    lines = [str(node.line) for node in target.overloads]
    return f", with its other forms at :{listed(lines, _OVERLOADS_NAMED)}. A line picks one" if lines else ""


def _of_diff(workspace: "Workspace", graph: Graph, revision: str, allowance: Allowance) -> Answer:
    texts, not_compared = texts_at(graph, workspace.index, revision)
    old, characters = workspace.index.with_edits(graph, texts), allowance.characters
    changes = changes_between(old, graph, texts)
    since = code(shorten(revision, 60))
    gaps = shorten(", ".join(f"{code(path)} ({reason})" for path, reason in not_compared.items()), characters // 4)
    gaps = gaps and f"\n\nChanged, but not compared: {gaps}"
    gone = gone_definitions(old, graph, texts)
    gaps += "".join(f"\n\n{sentence}" for sentence in unsought_old_names(gone))
    characters -= len(gaps)
    if not changes:
        markdown = shorten(f"No indexed code has changed since {since}.", characters)
        return Answer(markdown + gaps, {"changes": []} | ({"not_compared": not_compared} if gaps else {}))
    reported = {(site.node.file, site.line) for change in changes for site in change.left_behind}
    old_names = old_names_still_written(graph, gone, reported)
    usage = usage_of_changes(graph, affected_by(changes))
    impact, page = impact_of(graph, usage, tests=select_tests_of_changes(graph, changes, old_names)), Page(characters)
    page.add_shortened(f"# Impact of {counted(len(changes), 'change')} since {since}")
    left_behind = add_changes(graph, page, changes, old_names, allowance)
    data = _add_impact(workspace, graph, page, usage, impact, allowance, ("--diff", revision.strip()), left_behind)
    data |= {"changes": list(map(_change_data, changes)), "not_compared": not_compared}
    return Answer(page.text() + gaps, data | {"old_names": old_names_data(old_names)})


def _add_impact(
    workspace: "Workspace",
    graph: Graph,
    page: Page,
    usage: Usage,
    impact: Impact,
    allowance: Allowance,
    asked: tuple[str, ...],
    left_behind: Collection[tuple[int, int]] = (),
) -> dict[str, Any]:
    """It ends with the command that runs the tests. Gives the answer's data."""
    tests = [test.node for test in impact.tests.tests]
    project = TestProject(graph, workspace.root)
    exact, of_files = (commands_for(each, tests).commands for each in (project, project.by_whole_files()))
    room = min(allowance.for_side_list(_FOR_COMMANDS), page.room // 6)
    asking = Command("synapses", "", ("synapses", "tests", *asked))
    closing = command_lines(exact, of_files, asking, room, is_partial=impact.tests.stopped_early)
    page.room -= size_of(closing)
    add_impact(graph, page, usage, impact, allowance, left_behind)
    page.room += size_of(closing)
    page.add(*closing)
    return _impact_data(graph, usage, impact) | {"commands": commands_data(exact)}


def _impact_data(graph: Graph, usage: Usage, impact: Impact) -> dict[str, Any]:
    def dependant(found: Dependant) -> dict[str, Any]:
        lines = [edge.line for edge in found.edges]
        return node_data(found.node) | {"distance": found.distance, "sites": lines, "possible": found.possible}

    def test(found: ReachingTest) -> dict[str, Any]:
        lines = sites[found.node.id]
        return node_data(found.node) | {"distance": found.distance, "sites": lines, "possible": found.possible}

    sites: dict[int, list[int]] = defaultdict(list)
    for edge in usage.uses.proven + usage.uses.possible:
        sites[edge.source].append(edge.line)
    return {
        "proven": list(map(dependant, impact.proven)),
        "possible": list(map(dependant, impact.possible)),
        "through_values": [
            node_data(graph.node(call.edge.source)) | {"site": call.edge.line, "passed_at": call.passed_at}
            for call in usage.uses.through_values
        ],
        "implementations": list(map(node_data, impact.implementations)),
        "tests": list(map(test, impact.tests.tests)),
        "unlikely_tests": list(map(test, impact.tests.unlikely)),
        "entry_points": [
            node_data(node) | {"distance": distance, "possible": possible}
            for node, distance, possible in impact.entry_points.found
        ],
        "unresolved": len(impact.unresolved),
        "stopped_early": impact.stopped_early or impact.tests.stopped_early,
        "imports": [{"file": graph.path_of(edge.source), "line": edge.line} for edge in usage.uses.imports],
    } | usage_data(usage)


def _change_data(change: Change) -> dict[str, Any]:
    return {
        "change": change.kind,
        "before": change.before and node_data(change.before),
        "after": change.after and node_data(change.after),
        "left_behind": [
            node_data(site.node) | {"site": site.line, "possible": site.possible} for site in change.left_behind
        ],
    }


OPERATIONS = [
    Operation(
        "get_impact",
        "Use in place of grepping for a name: every call site, every other line in any file that has the name, and "
        "the tests to run. After editing, pass diff.",
        ImpactArguments,
        get_impact,
        read_only=True,
    )
]
