"""The get_impact operation."""

from functools import partial
from typing import TYPE_CHECKING, Any

import attrs

from synapses.graph.graph import Graph
from synapses.model.errors import UserError
from synapses.project.caller import Caller
from synapses.query.changes import Change, affected_by, changes_between
from synapses.query.dependants import Dependant
from synapses.query.impact import Impact, impact_of
from synapses.query.old_names import gone_definitions, old_names_still_written
from synapses.query.revision import texts_at
from synapses.query.usage import Usage, usage_of, usage_of_changes
from synapses.render.allowance import Allowance
from synapses.render.changes import add_changes, old_names_data
from synapses.render.entities import heading, node_data
from synapses.render.impact import add_impact
from synapses.render.text import Page, code, counted, shorten
from synapses.render.usage import usage_data
from synapses.workspace.asked_targets import Target, allowance_of, answer_each, as_text, read_targets
from synapses.workspace.operation import Answer, Operation, argument

if TYPE_CHECKING:
    from synapses.workspace.workspace import Workspace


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
            read_targets(workspace, caller, graph, arguments.target), allowance, partial(_of_target, graph)
        )


def _of_target(graph: Graph, target: Target, allowance: Allowance) -> Answer:
    usage = usage_of(graph, [target.node, *target.overloads])
    impact, page = impact_of(graph, usage), Page(allowance.characters)
    page.add_shortened(f"# Impact of {heading(target.node)}")
    add_impact(graph, page, usage, impact, allowance)
    return Answer(page.text(), {"target": node_data(target.node)} | _impact_data(graph, usage, impact))


def _of_diff(workspace: "Workspace", graph: Graph, revision: str, allowance: Allowance) -> Answer:
    texts, not_compared = texts_at(graph, workspace.index, revision)
    old, characters = workspace.index.with_edits(graph, texts), allowance.characters
    changes = changes_between(old, graph, texts)
    since = code(shorten(revision, 60))
    gaps = shorten(", ".join(f"{code(path)} ({reason})" for path, reason in not_compared.items()), characters // 4)
    gaps = gaps and f"\n\nChanged, but not compared: {gaps}"
    characters -= len(gaps)
    if not changes:
        markdown = shorten(f"No indexed code has changed since {since}.", characters)
        return Answer(markdown + gaps, {"changes": []} | ({"not_compared": not_compared} if gaps else {}))
    reported = {(site.node.file, site.line) for change in changes for site in change.left_behind}
    old_names = old_names_still_written(graph, gone_definitions(old, graph, texts), reported)
    usage = usage_of_changes(graph, affected_by(changes))
    impact, page = impact_of(graph, usage), Page(characters)
    page.add_shortened(f"# Impact of {counted(len(changes), 'change')} since {since}")
    add_changes(graph, page, changes, old_names, allowance)
    add_impact(graph, page, usage, impact, allowance)
    data = {"changes": list(map(_change_data, changes)), "not_compared": not_compared}
    return Answer(
        page.text() + gaps, data | {"old_names": old_names_data(old_names)} | _impact_data(graph, usage, impact)
    )


def _impact_data(graph: Graph, usage: Usage, impact: Impact) -> dict[str, Any]:
    def dependant(found: Dependant) -> dict[str, Any]:
        sites = [edge.line for edge in found.edges]
        return node_data(found.node) | {"distance": found.distance, "sites": sites, "possible": found.possible}

    return {
        "proven": list(map(dependant, impact.proven)),
        "possible": list(map(dependant, impact.possible)),
        "implementations": list(map(node_data, impact.implementations)),
        "tests": list(map(dependant, impact.tests)),
        "entry_points": [
            node_data(node) | {"distance": distance, "possible": possible}
            for node, distance, possible in impact.entry_points.found
        ],
        "unresolved": len(impact.unresolved),
        "stopped_early": impact.stopped_early,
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
