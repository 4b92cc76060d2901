"""The project's frames of a stack trace, innermost first, with their code."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, Node
from synapses.render.allowance import Allowance
from synapses.render.entities import code_at, heading, located
from synapses.render.source import source
from synapses.render.text import Page, counted, size_of

if TYPE_CHECKING:
    from synapses.query.stack_traces import PlacedFrame

_NOTE = 60
_FOR_AN_OUTER_FRAME = 650


def render_trace(graph: Graph, frames: "Sequence[PlacedFrame]", outside: int, allowance: Allowance) -> str:
    page = Page(allowance.characters)
    others = f", and {outside:,} outside it" * bool(outside)
    page.add_shortened(f"# Trace: {counted(len(frames), 'frame')} in the project{others}. Innermost first")
    repeats = Counter((found.node, found.line) for found in frames)
    entries = [_frame(graph, number, *place, count) for number, (place, count) in enumerate(repeats.items(), 1)]
    spare, read = page.room - _NOTE - size_of(entries), set()
    for position, (node, line) in enumerate(repeats):
        room = min(allowance.for_side_list(_FOR_AN_OUTER_FRAME), spare) if position else spare * 2 // 3
        if node.kind in CALLABLE_KINDS and node not in read and (text := source(graph, node, room - 1, line)):
            entries[position] += f"\n{text}"
            spare -= len(text) + 1
            read.add(node)
    for position, entry in enumerate(entries):
        if not page.add(entry, keep=_NOTE):
            page.add_shortened(f"Left out: {counted(len(entries) - position, 'frame')}. Raise token_budget.")
            break
    return page.text()


def _frame(graph: Graph, number: int, node: Node, line: int, count: int) -> str:
    repeated = f" ×{count:,}" * (count > 1)
    if not line:
        return f"{number}. {heading(node)}{repeated}; the trace's line is not in it, so it may have changed since"
    return f"{number}. {located(node)}{repeated} at {line}: {code_at(graph, node.file, line)}"
