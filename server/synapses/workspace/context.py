"""The get_context operation."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import attrs

from synapses.graph.graph import Graph
from synapses.knowledge.operations.packet import build_packet
from synapses.model.errors import UserError
from synapses.model.graph import WIRED_KINDS, Node
from synapses.model.wiring import guards_of
from synapses.project.caller import Caller
from synapses.query.application import application_in
from synapses.query.carve import Carving, carve
from synapses.query.endpoints import handlers_of
from synapses.query.folders import ROOT, folder_of, package_node
from synapses.query.intents import Intent, profile_for
from synapses.query.overview import packages_of
from synapses.query.targets import folder_named
from synapses.query.tests import with_tests
from synapses.query.usage import usage_of
from synapses.render.allowance import Allowance
from synapses.render.application import application_lines
from synapses.render.context import Section, least_for_source, neighbours_for, overloads_section, render_context
from synapses.render.entities import node_data
from synapses.render.intent_sections import intent_sections
from synapses.render.neighbours import leading_neighbours
from synapses.render.outline import render_outline
from synapses.render.overview import CHARACTERS_PER_PACKAGE, render_map
from synapses.render.text import escape
from synapses.render.trace import render_trace
from synapses.render.usage import usage_data
from synapses.render.wiring import render_wired_context
from synapses.workspace.asked_targets import Asked, Target, allowance_of, answer_each, as_text, read_targets
from synapses.workspace.flows import flow_answer, path_answer
from synapses.workspace.operation import Answer, Operation, argument

if TYPE_CHECKING:
    from synapses.workspace.workspace import Workspace

_PACKAGES_WITH_INSIGHT = 5


@attrs.frozen
class ContextArguments:
    target: str | tuple[str, ...] = argument(
        "name, Class.method, file.py:120, file, folder, GET /url; several; a trace", ""
    )
    mode: Literal["intent", "flow", "path", "outline", "map"] = argument(
        "flow: just the code, condensed, of targets or of the way to `to`. path: how target reaches `to`. "
        "outline: a file's or folder's definitions. map: packages; no target needed",
        "intent",
    )
    intent: Intent = argument("What you are about to do", "understand")  # noqa: RUF009
    to: str = argument(default="")
    token_budget: int | None = argument("Up to 2000 by default", None)


def get_context(workspace: "Workspace", caller: Caller, arguments: ContextArguments) -> Answer:
    allowance, text = allowance_of(workspace, arguments.token_budget), as_text(arguments.target)
    mode = "path" if arguments.to and arguments.mode == "intent" else arguments.mode
    if mode == "path" and not arguments.to.strip():
        raise UserError("Mode `path` needs `to`: the target that the path should reach.")
    with workspace.reading() as graph:
        if mode in ("map", "outline") and not text:
            asked = Asked([Target(package_node(ROOT))])
        elif mode == "map" and (folder := folder_named(graph, text)):
            asked = Asked([Target(folder)])
        else:
            asked = read_targets(workspace, caller, graph, arguments.target)
        if asked.frames and mode == "intent":
            frames = [node_data(found.node) | {"site": found.line} for found in asked.frames]
            return Answer(render_trace(graph, asked.frames, asked.frames_outside, allowance), {"frames": frames})
        has_end = mode in ("path", "flow") and arguments.to.strip()
        ends = read_targets(workspace, caller, graph, arguments.to) if has_end else None
        if ends and (len(ends.targets) > 1 or ends.failures):
            raise UserError("`to` takes one target.")

        if mode == "flow":
            return flow_answer(graph, asked, ends.targets[0].node if ends else None, allowance)
        if len(asked.targets) > 1 and arguments.intent == "understand":
            # Whoever reads several things gives a budget so that all their source fits.
            allowance = allowance._replace(asked_for=False)

        def answer(target: Target, share: Allowance) -> Answer:
            if ends:
                return path_answer(graph, target.node, ends.targets[0].node, share)
            if mode == "outline":
                markdown, nodes = render_outline(graph, target.node, share.characters)
                return Answer(markdown, {"target": node_data(target.node), "outline": list(map(node_data, nodes))})
            if mode == "map" or target.node.kind == "package":
                return _map(workspace, graph, target.node, share.characters)
            if target.node.kind in WIRED_KINDS:
                return _of_wired(workspace, caller, graph, target.node, arguments.intent, share)
            return _for_intent(workspace, caller, graph, target, arguments.intent, share)

        with_source = mode == "intent" and len(asked.targets) > 1
        needs = [least_for_source(graph, target.node) for target in asked.targets] if with_source else []
        return answer_each(asked, allowance, answer, needs)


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


def summaries_of(workspace: "Workspace", graph: Graph, nodes: Sequence[Node]) -> dict[int, str]:
    return {node_id: summary.marked for node_id, summary in workspace.brain.summaries(graph, nodes).items()}


def _for_intent(
    workspace: "Workspace", caller: Caller, graph: Graph, asked: Target, intent: Intent, allowance: Allowance
) -> Answer:
    target, others, characters = asked.node, asked.overloads, allowance.characters
    carving = carve_in(workspace, graph, target, intent, neighbours_for(characters), others)
    carving = with_tests(graph, carving, far=intent == "review")
    packet, usage = build_packet(workspace, graph, target, intent, caller), usage_of(graph, [target, *others])
    sections: list[Section] = [(title, [f"- {line}" for line in lines]) for title, lines in packet.sections]
    sections += [overloads_section(graph, others, characters), *intent_sections(graph, carving, intent)]
    if intent == "plan" and (insight := _insight(workspace, graph, folder_of(target.file))):
        sections.append(("About its package", insight))
    summaries = summaries_of(workspace, graph, [target, *(found.node for found in carving.neighbours[:20])])
    markdown, shown = render_context(graph, carving, usage, intent, allowance, sections, summaries, asked.line)
    workspace.knowledge.observe(graph, target, intent, caller, [found.node for found in shown])
    listed = {found.node.id for found in (*shown, *leading_neighbours(carving, allowance))}
    related = [
        node_data(found.node)
        | {
            "relation": found.relation.value,
            "score": round(found.score, 3),
            "sites": [edge.line for edge in found.edges if edge.source == found.node.id],
        }
        for found in carving.neighbours
        if found.node.id in listed
    ]
    totals = {relation.value: count for relation, count in carving.totals.items()}
    focus = {"phase": packet.phase, "complexity": packet.complexity, "packet_quality": packet.quality}
    data = {"target": node_data(target), "intent": intent, "related": related, "totals": totals}
    return Answer(markdown, data | focus | usage_data(usage))


def _of_wired(
    workspace: "Workspace", caller: Caller, graph: Graph, target: Node, intent: Intent, allowance: Allowance
) -> Answer:
    """A route, an event or a setting. What is near, and what is known, are those of its handler."""
    handlers, usage = handlers_of(graph, target), usage_of(graph, [target])
    served = handlers[0] if len(handlers) == 1 else target
    carving = carve_in(workspace, graph, served, intent, neighbours_for(allowance.characters))
    packet = build_packet(workspace, graph, served, intent, caller)
    sections = [(title, [f"- {line}" for line in lines]) for title, lines in packet.sections]
    edges = [*usage.uses.proven, *usage.uses.possible]
    senders = [node_data(graph.node(edge.source)) | {"site": edge.line, "possible": edge.possible} for edge in edges]
    guards = guards_of(target) if target.kind == "route" else []
    data = {"target": node_data(target), "handlers": list(map(node_data, handlers)), "guards": guards}
    return Answer(render_wired_context(graph, usage, carving, sections, allowance), data | {"senders": senders})


def _map(workspace: "Workspace", graph: Graph, target: Node, characters: int) -> Answer:
    folder = target.file if target.kind == "package" else folder_of(target.file)
    packages = packages_of(graph, folder, max(characters // CHARACTERS_PER_PACKAGE, 4))
    insights = {
        package.name: _insight(workspace, graph, package.name.rstrip("*").rstrip("/") or ROOT)
        for package in packages[:_PACKAGES_WITH_INSIGHT]
        if package.name.endswith(("/", "*")) and package.name not in ("*", f"{folder}/*")
    }
    insights[""] = _insight(workspace, graph, folder)
    if application := application_in(graph, folder):
        insights[""] += application_lines(application, characters * 2 // 5)
    markdown = render_map(graph, workspace.name if folder == ROOT else f"{folder}/", packages, characters, insights)
    data = [{"name": package.name, "files": len(package.files), "uses": dict(package.uses)} for package in packages]
    return Answer(markdown, {"packages": data})


def _insight(workspace: "Workspace", graph: Graph, folder: str) -> list[str]:
    insight = workspace.brain.package_insight(graph, folder)
    return [f"- {escape(line)}" for line in insight.marked_lines] if insight else []


OPERATIONS = [
    Operation(
        "get_context",
        "Use in place of opening files. Gives the target's whole source, its callers with their code, what it calls, "
        "and the rules and notes on it.",
        ContextArguments,
        get_context,
        read_only=True,
    )
]
