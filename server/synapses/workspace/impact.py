"""The get_impact operation."""

from typing import TYPE_CHECKING, Any

import attrs

from synapses.graph.graph import Graph
from synapses.model.errors import UserError
from synapses.model.graph import CALLABLE_KINDS, Node
from synapses.project.caller import Caller
from synapses.query.changes import Change, changes_between
from synapses.query.dependants import Dependant
from synapses.query.impact import Impact, impact_of
from synapses.query.members import with_members
from synapses.query.revision import texts_at
from synapses.query.targets import other_overloads
from synapses.render.entities import heading, node_data
from synapses.render.impact import render_impact
from synapses.render.text import code, counted, shorten
from synapses.workspace.context import characters_allowed, target_or_miss
from synapses.workspace.operation import Answer, Operation, argument

if TYPE_CHECKING:
    from synapses.workspace.workspace import Workspace


@attrs.frozen
class ImpactArguments:
    target: str = argument(default="")
    diff: str = argument("Git revision, e.g. HEAD", "")
    token_budget: int | None = argument(default=None)


def get_impact(workspace: "Workspace", caller: Caller, arguments: ImpactArguments) -> Answer:
    if bool(arguments.target.strip()) == bool(arguments.diff.strip()):
        raise UserError("Give either `target` (a symbol, file or folder) or `diff` (a git revision, such as HEAD).")
    characters = characters_allowed(workspace, arguments.token_budget)
    with workspace.reading() as graph:
        if arguments.diff.strip():
            return _of_diff(workspace, graph, arguments.diff, characters)
        target = target_or_miss(workspace, caller, graph, arguments.target)
        meant = [target, *other_overloads(graph, target, arguments.target)]
        members = [member for node in meant for member in with_members(graph, node)]
        impact = impact_of(graph, members)
        markdown = render_impact(graph, heading(target), impact, characters)
        return Answer(markdown, {"target": node_data(target)} | _impact_data(impact))


def _of_diff(workspace: "Workspace", graph: Graph, revision: str, characters: int) -> Answer:
    texts, not_compared = texts_at(graph, workspace.index, revision)
    changes = changes_between(workspace.index.with_edits(graph, texts), graph, texts)
    since = code(shorten(revision, 60))
    gaps = shorten(", ".join(f"{code(path)} ({reason})" for path, reason in not_compared.items()), characters // 4)
    gaps = gaps and f"\n\nChanged, but not compared: {gaps}"
    characters -= len(gaps)
    if not changes:
        markdown = shorten(f"No indexed code has changed since {since}.", characters)
        return Answer(markdown + gaps, {"changes": []} | ({"not_compared": not_compared} if gaps else {}))
    impact = impact_of(graph, _affected(graph, changes))
    title = f"{counted(len(changes), 'change')} since {since}"
    markdown = render_impact(graph, title, impact, characters, changes)
    data = {"changes": list(map(_change_data, changes)), "not_compared": not_compared}
    return Answer(markdown + gaps, data | _impact_data(impact))


def _affected(graph: Graph, changes: list[Change]) -> list[Node]:
    """What changed and still exists, and the functions that were left using what does not."""
    nodes = [change.after for change in changes if change.after and change.after.parent]
    broken = [change for change in changes if change.kind != "signature"]
    nodes += [site.node for change in broken for site in change.left_behind if site.node.kind in CALLABLE_KINDS]
    return list(dict.fromkeys(nodes))


def _impact_data(impact: Impact) -> dict[str, Any]:
    def dependant(found: Dependant) -> dict[str, Any]:
        sites = [edge.line for edge in found.edges]
        return node_data(found.node) | {"distance": found.distance, "sites": sites, "possible": found.possible}

    return {
        "proven": list(map(dependant, impact.proven)),
        "possible": list(map(dependant, impact.possible)),
        "implementations": list(map(node_data, impact.implementations)),
        "tests": list(map(dependant, impact.tests)),
        "unresolved": len(impact.unresolved),
        "stopped_early": impact.stopped_early,
    }


def _change_data(change: Change) -> dict[str, Any]:
    return {
        "change": change.kind,
        "before": change.before and node_data(change.before),
        "after": change.after and node_data(change.after),
        "left_behind": [
            node_data(node) | {"site": line, "possible": maybe} for node, line, maybe in change.left_behind
        ],
    }


OPERATIONS = [
    Operation(
        "get_impact",
        "What a change can break: every caller of a target, by distance, and the tests to run. "
        "After editing, pass diff to find callers left behind.",
        ImpactArguments,
        get_impact,
        read_only=True,
    )
]
