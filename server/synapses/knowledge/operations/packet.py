"""The context packet: what is known about a target besides its code. Every line of it comes from data."""

from posixpath import dirname
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.knowledge import records
from synapses.knowledge.claims import overlaps
from synapses.knowledge.gaps import HEAVY_USE, TEST_DEPTH, is_described, tests_near
from synapses.knowledge.phase import Fan, fan_of, phase_of
from synapses.knowledge.render.records import claim_line, first_of, record_line
from synapses.knowledge.store.model import WRITTEN_KINDS, Located
from synapses.model.graph import CALLABLE_KINDS, TYPE_KINDS, EdgeKind, Node
from synapses.project.caller import Caller
from synapses.query.folders import ROOT, folder_of, package_node
from synapses.query.members import with_members
from synapses.render.text import code, counted, escape, shorten
from synapses.workspace.workspace import Workspace

Section = tuple[str, list[str]]

_RECORDS_READ = 25
_RECORDS_SHOWN = 5
_LINES_PER_TOPIC = 3
_RECORD_LENGTH = 300
_MESSAGE_LENGTH = 140
_CHANGING_INTENTS = ("modify", "add")


class _Part(NamedTuple):
    lines: list[str]
    freshness: float = 1


class Packet(NamedTuple):
    sections: list[Section]
    phase: str
    complexity: float
    quality: float


def build_packet(workspace: Workspace, graph: Graph, node: Node, intent: str, caller: Caller) -> Packet:
    fan, phase = fan_of(graph, node), phase_of(node)
    own, around = _records_about(workspace, graph, node, WRITTEN_KINDS)
    known = [each for each in own + around if each.record.status not in ("closed", "superseded", "rejected")]
    notes = [record_line(each, _RECORD_LENGTH, beside=node.key) for each in known[:_RECORDS_SHOWN]]
    if len(known) > _RECORDS_SHOWN:
        notes.append('… and more: memory(action="list", anchors=[target])')
    parts = {
        "Knowledge": _Part(notes, 1 - sum(each.stale for each in known) / (len(known) or 1)),
        "Constraints": _Part([code(rule.line) for rule in workspace.rules.binding(graph, node)]),
        "Team status": _Part(_team_status(workspace, graph, node, caller)),
        "Quality gate": _quality_gate(workspace, graph, node, fan, intent, described=bool(own)),
        "Insight": _Part(_insight(workspace, graph, node, fan, intent)),
        "Learned patterns": _Part(_learned_patterns(workspace, graph, node, intent)),
        "Phase guidance": _Part(_phase_guidance(graph, node, phase, intent, fan)),
    }
    # The focus is always there, and always fresh.
    quality = (1 + sum((1 + part.freshness) / 2 for part in parts.values() if part.lines)) / (1 + len(parts))
    if problem := workspace.knowledge.problem:
        notes.append(escape(problem))
    sections = [(title, part.lines) for title, part in parts.items() if part.lines]
    return Packet(sections, phase, round(fan.complexity, 1), round(quality, 2))


def _records_about(
    workspace: Workspace, graph: Graph, node: Node, kinds: tuple[str, ...]
) -> tuple[list[Located], list[Located]]:
    """Those on the node itself; and those on its members and on all that it is in, nearest first."""
    database = workspace.knowledge.database
    if not database.exists():
        return [], []
    others = (
        []
        if node.kind == "package"
        else [member for member in with_members(graph, node)[1:] if member.file == node.file]
    )
    outer = node
    while outer.key != ROOT:
        outer = graph.node(outer.parent) if outer.parent else package_node(folder_of(outer.file))
        others.append(outer)
    own = records.anchored_to(database, graph, [node], kinds, _RECORDS_READ)
    if len(own) > _RECORDS_SHOWN or not others:
        return own, []
    distance = {other.key: position for position, other in enumerate(others)}
    around = [each for each in records.anchored_to(database, graph, others, kinds, _RECORDS_READ) if each not in own]
    return own, sorted(around, key=lambda each: min(distance.get(place.key, len(others)) for place in each.places))


def _team_status(workspace: Workspace, graph: Graph, node: Node, caller: Caller) -> list[str]:
    knowledge = workspace.knowledge
    held = [claim for claim in knowledge.claims() if claim.agent != caller.name]
    found = overlaps(graph, node, held) if held else []
    lines = [claim_line(*overlap) for overlap in sorted(found, key=lambda overlap: bool(overlap.link))]
    own, around = _records_about(workspace, graph, node, ("task",)) if knowledge.has_open_tasks() else ([], [])
    unfinished = [
        record_line(each, _MESSAGE_LENGTH, beside=node.key) for each in own + around if each.record.status != "done"
    ]
    return _capped(lines) + _capped(unfinished)


def _quality_gate(workspace: Workspace, graph: Graph, node: Node, fan: Fan, intent: str, *, described: bool) -> _Part:
    if node.file not in graph.files:
        return _Part([])
    span = range(node.start_line, node.end_line + 1)
    violations = [each for each in workspace.rules.violations_in(graph, node.file) if each.line in span]
    lines = _capped([f"Breaks {code(each.rule)} at line {each.line}" for each in violations])
    lines += _capped(
        [
            escape(f"{source or 'Lint'} {severity} at line {line}: {shorten(message, _MESSAGE_LENGTH)}")
            for line, severity, source, message in workspace.knowledge.lint.get(node.file, ())
            if line in span
        ]
    )
    if node.kind in CALLABLE_KINDS | TYPE_KINDS and not node.is_test and intent != "understand":
        reach = tests_near(graph, node)
        if reach.files:
            lines.append(f"Tests reach it from {first_of(reach.files, 2)}")
        elif reach.complete:
            lines.append(f"No test is known to reach it within {TEST_DEPTH} calls")
        if len(fan.users) >= HEAVY_USE and not described and not is_described(graph, node):
            lines.append("Gap: heavily used, with no description")
    covered = workspace.knowledge.coverage.of(graph, node)
    if covered and covered.problem:
        lines.append(f"{covered.report} was not read: {covered.problem}")
    elif covered:
        age = ", older than this file" * covered.outdated
        lines.append(f"Coverage: {covered.run} of {counted(covered.lines, 'line')} ({covered.report}{age})")
    return _Part(lines, 1 - bool(covered and covered.outdated) / (len(lines) or 1))


def _insight(workspace: Workspace, graph: Graph, node: Node, fan: Fan, intent: str) -> list[str]:
    insight = workspace.brain.insight(graph, node) if node.parent else None
    lines = [escape(line) for line in insight.marked_lines] if insight else []
    folders = {dirname(graph.path_of(user)) for user in fan.users}
    if len(fan.users) >= 2 * HEAVY_USE and intent != "understand":
        lines.append(f"A hub: {len(fan.users)} users in {counted(len(folders), 'folder')}")
    return lines


def _learned_patterns(workspace: Workspace, graph: Graph, node: Node, intent: str) -> list[str]:
    if intent == "understand":
        return []
    companions = [each for each in workspace.knowledge.changed_with(node.file) if each.path in graph.files][:3]
    named = ", ".join(f"{code(each.path)} ({each.share:.0%} of commits)" for each in companions)
    lines = [f"Its file changes with {named}"] if companions else []
    if raised := [kind.name for kind, weight in workspace.knowledge.learned_weights(intent).items() if weight >= 1.2]:
        lines.append(f"After {intent} context, edits here tend to follow {' and '.join(raised)} edges")
    return lines


def _phase_guidance(graph: Graph, node: Node, phase: str, intent: str, fan: Fan) -> list[str]:
    if intent not in _CHANGING_INTENTS:
        return []
    if phase == "generated":
        return ["Generated: change what generates it, or the edit will be overwritten"]
    if phase == "migration":
        return ["A migration: if it has been applied anywhere, add a new one instead"]
    files = {graph.path_of(user) for user in fan.users} - {node.file}
    if phase == "testing":
        return [f"Shared test code: run the {counted(len(files), 'other file')} that use it"] if len(files) > 1 else []
    if overrides := sum(edge.kind == EdgeKind.OVERRIDES for edge in graph.incoming(node.id)):
        return [f"Keep its {counted(overrides, 'override')} in step"]
    return [f"Used from {len(files)} other files: run get_impact first"] if len(files) >= HEAVY_USE else []


def _capped(lines: list[str]) -> list[str]:
    left_out = len(lines) - _LINES_PER_TOPIC
    return lines[:_LINES_PER_TOPIC] + [f"… and {left_out} more"] * (left_out > 0)
