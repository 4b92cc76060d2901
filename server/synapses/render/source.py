"""A definition's source, as it is written: whole, or the part that fits."""

import re
from itertools import takewhile
from math import inf

from synapses.graph.graph import Graph
from synapses.model.graph import Node
from synapses.render.text import fence, shorten, size_of

_SOURCE_LINE_LENGTH = 500
_SOURCE_NOTE = 60
_DOCSTRING_SHARE = 0.4
_GAP = "…"
_QUOTES = '"""'
_DOCSTRING_OPENING = re.compile(rf"\s*r?{_QUOTES}(?!.*{_QUOTES}).*")
_COMMENT_LINE = re.compile(r"\s*(//|/\*|\*|#(?!\[))")
_LONGEST_COMMENT = 8
_COMMENT_LINES_KEPT = 3


def source_to_read(graph: Graph, node: Node, characters: float = inf, focus: int = 0) -> str:
    """All of the code, but only the start of a long comment above it. Some are pages of API documentation."""
    text = graph.lines(node.file)
    comment = list(takewhile(_COMMENT_LINE.match, text[node.start_line - 1 : node.line - 1]))
    first = node.start_line + len(comment)
    if len(comment) > _LONGEST_COMMENT and not 0 < focus < first:
        block = fence(
            "\n".join([*comment[:_COMMENT_LINES_KEPT], _GAP, *text[first - 1 : node.end_line]]), node.language
        )
        folded = f"{block}\nIts comment is cut: all of it is on lines {node.start_line}-{first - 1}."
        if len(folded) <= characters:
            return folded
    return source(graph, node, characters, focus)


def source(graph: Graph, node: Node, characters: float = inf, focus: int = 0) -> str:
    """The node's source exactly as it is written. If only a part fits: the lines around `focus`, or its start.

    The end of a long docstring gives way to the code.
    """
    text = graph.lines(node.file)
    lines = text[node.start_line - 1 : node.end_line]
    whole = fence("\n".join(lines).rstrip("\n"), node.language)
    if len(whole) <= characters:
        return whole
    room = characters - (len(whole) - len("\n".join(lines).rstrip("\n"))) - _SOURCE_NOTE
    # Where there is room for little, the code matters more than the comment above it.
    first = node.line if size_of(text[node.start_line - 1 : node.line - 1]) > room // 4 else node.start_line
    kept = _fitting(text[first - 1 : node.end_line], room)
    spans = [range(first, first + len(kept))]
    if focus >= spans[0].stop:
        first = focus - len(_fitting(text[first - 1 : focus - 1][::-1], room // 2))
        kept = _fitting(text[first - 1 : node.end_line], room)
        spans = [range(first, first + len(kept))]
    elif focus <= node.line and (docstring := _docstring_of(node, text)):
        closing = docstring.stop - 1
        head_room = max(room * _DOCSTRING_SHARE, room - size_of(text[closing - 1 : node.end_line]))
        head = _fitting(text[first - 1 : closing - 1], head_room - len(_GAP) - 1)
        tail = _fitting(text[closing - 1 : node.end_line], room - size_of([*head, _GAP]))
        if tail and first + len(head) in docstring[1:-1]:
            kept, spans = [*head, _GAP, *tail], [range(first, first + len(head)), range(closing, closing + len(tail))]
    if not kept:
        return ""
    block = fence("\n".join(kept), node.language)
    shown = " and ".join(f"{span[0]}-{span[-1]}" for span in spans)
    return f"{block}\nLines {shown}; {len(lines) - sum(map(len, spans))} left out."


def _docstring_of(node: Node, text: list[str]) -> range:
    """The lines of a docstring that stands between a function's signature and its code."""
    quoted = [number for number, line in enumerate(text[node.line - 1 : node.end_line], node.line) if _QUOTES in line]
    if not node.summary or len(quoted) < 2 or not _DOCSTRING_OPENING.fullmatch(text[quoted[0] - 1]):
        return range(0)
    return range(quoted[0], quoted[1] + 1)


def _fitting(lines: list[str], room: float) -> list[str]:
    kept = []
    for line in lines:
        line = shorten(line, _SOURCE_LINE_LENGTH)
        if (room := room - len(line) - 1) < 0:
            break
        kept.append(line)
    return kept
