"""What an answer shows of its target itself."""

from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, Node
from synapses.query.members import with_members
from synapses.render.allowance import Allowance
from synapses.render.entities import described
from synapses.render.outline import outline_lines
from synapses.render.source import source, source_to_read

_SHARE_OF_A_CUT_SOURCE = 0.7


def body_of(graph: Graph, target: Node, intent: str, allowance: Allowance, room: int, focus: int = 0) -> str:
    """The source, whole if it fits. Of a class or a file that does not fit, its outline says more than a part."""
    members = with_members(graph, target)[1:]
    is_read_as_code = target.kind in CALLABLE_KINDS or not members
    written = source_to_read if allowance.is_for_reading(intent) else source
    whole = written(graph, target, focus=focus) if is_read_as_code or intent != "plan" else ""
    fits, characters = 0 < len(whole) <= room, int(room * _SHARE_OF_A_CUT_SOURCE)
    if is_read_as_code or (focus > target.line and not fits):
        return whole if fits else source(graph, target, characters, focus)
    if fits:
        text = whole
        members = [
            node
            for node in members
            if node.file != target.file or not target.start_line <= node.line <= target.end_line
        ]
    else:
        before_members = max(min(node.start_line for node in members) - 1, target.line)
        opening = target._replace(end_line=min(before_members, target.end_line))
        text = source(graph, opening) if target.parent else ""
        if len(text) > characters // 4:
            text = described(target, target.summary)
            text = text if len(text) < characters else ""
    for_outline = min(max(characters - len(text), (room - len(text)) // 3), room - len(text)) - 1
    return "\n".join(filter(None, [text, *outline_lines(graph, target, members, for_outline)]))
