"""The get_context operation."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import attrs

from synapses.graph.graph import Graph
from synapses.knowledge.operations.packet import build_packet
from synapses.model.errors import UserError
from synapses.model.graph import Node
from synapses.project.caller import Caller
from synapses.query.carve import Carving, carve
from synapses.query.folders import ROOT, folder_of, package_node
from synapses.query.intents import Intent, profile_for
from synapses.query.overview import packages_of
from synapses.query.routes import find_route
from synapses.query.targets import TargetNotFound, find_target, line_named, other_overloads
from synapses.query.tests import with_tests
from synapses.render.context import Section, neighbours_for, overloads_section, render_context
from synapses.render.entities import node_data
from synapses.render.intent_sections import intent_sections
from synapses.render.outline import render_outline
from synapses.render.overview import CHARACTERS_PER_PACKAGE, render_map
from synapses.render.route import render_route
from synapses.render.text import DEFAULT_CHARACTERS, characters_for, escape
from synapses.workspace.operation import Answer, Operation, argument

if TYPE_CHECKING:
    from synapses.workspace.workspace import Workspace

_PACKAGES_WITH_INSIGHT = 5


@attrs.frozen
class ContextArguments:
    target: str = argument("name, Class.method, file.py::Class.method, file.py:120, a file or a folder", "")
    mode: Literal["intent", "path", "outline", "map"] = argument(
        "path: how target reaches `to`. outline: a file's or folder's definitions. map: packages; no target needed",
        "intent",
    )
    intent: Intent = argument("What you are about to do", "understand")  # noqa: RUF009
    to: str = argument(default="")
    token_budget: int | None = argument("Default about 2000", None)


def get_context(workspace: "Workspace", caller: Caller, arguments: ContextArguments) -> Answer:
    characters = characters_allowed(workspace, arguments.token_budget)
    mode = "path" if arguments.to and arguments.mode == "intent" else arguments.mode
    if mode == "path" and not arguments.to.strip():
        raise UserError("Mode `path` needs `to`: the target that the path should reach.")
    with workspace.reading() as graph:
        if mode in ("map", "outline") and not arguments.target.strip():
            target = package_node(ROOT)
        else:
            target = target_or_miss(workspace, caller, graph, arguments.target)
        if mode == "path":
            return _path(graph, target, target_or_miss(workspace, caller, graph, arguments.to), characters)
        if mode == "outline":
            markdown, nodes = render_outline(graph, target, characters)
            return Answer(markdown, {"target": node_data(target), "outline": list(map(node_data, nodes))})
        if mode == "map" or target.kind == "package":
            return _map(workspace, graph, target, characters)
        return _for_intent(workspace, caller, graph, target, arguments, characters)


def carve_in(
    workspace: "Workspace", graph: Graph, target: Node, intent: Intent, limit: int = 60, overloads: Sequence[Node] = ()
) -> Carving:
    """Carving as this project has tuned it: its settings, and what it has learned."""
    settings, knowledge = workspace.settings.context, workspace.knowledge
    profile = profile_for(
        intent,
        decay=settings.decay,
        depth=settings.depth,
        weights={str(kind): weight for kind, weight in settings.weights.get(intent, {}).items()},
        factors={kind.name: factor for kind, factor in knowledge.learned_weights(intent).items()},
    )
    return carve(graph, target, profile, limit=limit, overloads=overloads)


def characters_allowed(workspace: "Workspace", token_budget: int | None) -> int:
    budget = workspace.settings.context.token_budget if token_budget is None else token_budget
    return DEFAULT_CHARACTERS if budget is None else characters_for(budget)


def target_or_miss(workspace: "Workspace", caller: Caller, graph: Graph, text: str) -> Node:
    """Finds the target. What agents look for in vain is worth knowing, so a miss is recorded."""
    try:
        return find_target(graph, text)
    except TargetNotFound:
        workspace.knowledge.record_miss(text, caller)
        raise


def summaries_of(workspace: "Workspace", graph: Graph, nodes: Sequence[Node]) -> dict[int, str]:
    return {node_id: summary.marked for node_id, summary in workspace.brain.summaries(graph, nodes).items()}


def _for_intent(
    workspace: "Workspace", caller: Caller, graph: Graph, target: Node, arguments: ContextArguments, characters: int
) -> Answer:
    intent, focus = arguments.intent, line_named(arguments.target)
    others = other_overloads(graph, target, arguments.target)
    carving = carve_in(workspace, graph, target, intent, neighbours_for(characters), others)
    carving = with_tests(graph, carving, far=intent == "review")
    sections: list[Section] = [
        (title, [f"- {line}" for line in lines])
        for title, lines in build_packet(workspace, graph, target, intent, caller)
    ]
    sections += [overloads_section(graph, others, characters), *intent_sections(graph, carving, intent)]
    if intent == "plan" and (insight := _insight(workspace, graph, folder_of(target.file))):
        sections.append(("About its package", insight))
    summaries = summaries_of(workspace, graph, [target, *(found.node for found in carving.neighbours[:20])])
    markdown, shown = render_context(graph, carving, intent, characters, sections, summaries, focus)
    workspace.knowledge.observe(graph, target, intent, caller, [found.node for found in shown])
    related = [
        node_data(found.node)
        | {
            "relation": found.relation.value,
            "score": round(found.score, 3),
            "sites": [edge.line for edge in found.edges if edge.source == found.node.id],
        }
        for found in shown
    ]
    totals = {relation.value: count for relation, count in carving.totals.items()}
    return Answer(markdown, {"target": node_data(target), "intent": intent, "related": related, "totals": totals})


def _path(graph: Graph, start: Node, end: Node, characters: int) -> Answer:
    route = find_route(graph, start, end)
    backwards = None if route.hops else find_route(graph, end, start)
    if backwards:
        route = backwards._replace(exhaustive=route.exhaustive and backwards.exhaustive)
    hops = [
        node_data(node) | ({"edge": edge.kind.name, "site": edge.line, "possible": edge.possible} if edge else {})
        for node, edge in route.hops
    ]
    is_reversed = bool(backwards and hops)
    return Answer(
        render_route(graph, start, end, route, is_reversed, characters), {"hops": hops, "reversed": is_reversed}
    )


def _map(workspace: "Workspace", graph: Graph, target: Node, characters: int) -> Answer:
    folder = target.file if target.kind == "package" else folder_of(target.file)
    packages = packages_of(graph, folder, max(characters // CHARACTERS_PER_PACKAGE, 4))
    insights = {
        package.name: _insight(workspace, graph, package.name.rstrip("*").rstrip("/") or ROOT)
        for package in packages[:_PACKAGES_WITH_INSIGHT]
        if package.name.endswith(("/", "*")) and package.name not in ("*", f"{folder}/*")
    }
    insights[""] = _insight(workspace, graph, folder)
    markdown = render_map(graph, workspace.name if folder == ROOT else f"{folder}/", packages, characters, insights)
    data = [{"name": package.name, "files": len(package.files), "uses": dict(package.uses)} for package in packages]
    return Answer(markdown, {"packages": data})


def _insight(workspace: "Workspace", graph: Graph, folder: str) -> list[str]:
    insight = workspace.brain.package_insight(graph, folder)
    return [f"- {escape(line)}" for line in insight.marked_lines] if insight else []


OPERATIONS = [
    Operation(
        "get_context",
        "Use before reading or editing code, in place of opening files and grepping for callers. One call gives the "
        "target's source, its callers with the code at each call, what it uses, code that tends to change with it, "
        "its tests, and the rules and notes on it.",
        ContextArguments,
        get_context,
        read_only=True,
    )
]
