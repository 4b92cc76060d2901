"""How a node or a site is written. Each has its name and its line number together, so that it can be looked up."""

import re
from math import inf
from typing import Any

from synapses.graph.graph import Graph
from synapses.model.graph import Node
from synapses.model.secrets import without_secrets
from synapses.query.sites import on_one_line, statement_at
from synapses.render.text import code, counted, escape, fence, shorten, size_of

_NAME_LENGTH = 160
_CODE_LENGTH = 140
_SUMMARY_LENGTH = 100
_SOURCE_LINE_LENGTH = 500
_SOURCE_NOTE = 60
_DOCSTRING_SHARE = 0.4
_GAP = "…"
_QUOTES = '"""'
_DOCSTRING_OPENING = re.compile(rf"\s*r?{_QUOTES}(?!.*{_QUOTES}).*")


def name_and_line(node: Node, line: int = 0) -> str:
    """For use under the file's path. `Class.method:120` is also a target."""
    name = code(shorten(node.qualified_name, _NAME_LENGTH)) if node.parent else "top level"
    return f"{name}:{line or node.line}"


def located(node: Node) -> str:
    if node.kind == "package":
        return code(f"{node.file}/")
    return f"{code(node.file)} {name_and_line(node)}" if node.parent else code(node.file)


def heading(node: Node) -> str:
    if node.kind == "package":
        return located(node)
    if not node.parent:
        return f"{code(node.file)} ({counted(node.end_line, 'line')})"
    return f"{located(node)}-{node.end_line} ({node.kind})"


def described(node: Node, summary: str = "") -> str:
    """The name with what the signature has after it, the line, and a summary if one is given."""
    _, found, rest = node.signature.partition(node.name)
    text = name_and_line(node)
    if node.parent and found and rest[:1] in tuple("(<[: "):
        text = (
            f"{code(shorten(node.qualified_name, _NAME_LENGTH) + shorten(on_one_line(rest), _CODE_LENGTH))}:{node.line}"
        )
    return f"{text} {summary_text(summary)}" if summary else text


def summary_text(summary: str) -> str:
    # Shortening must not cut off the mark that says a model wrote it.
    text, mark, _ = summary.partition(" (model-written)")
    return escape(shorten(text, _SUMMARY_LENGTH) + mark)


def code_at(graph: Graph, path: str, line: int) -> str:
    return code(shorten(without_secrets(statement_at(graph, path, line)), _CODE_LENGTH))


def site(graph: Graph, path: str, line: int) -> str:
    return f"{line}: {code_at(graph, path, line)}"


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


def node_data(node: Node) -> dict[str, Any]:
    """A node in the `data` of an answer."""
    fields = ("kind", "name", "qualified_name", "file", "line", "end_line", "language", "signature", "summary")
    return {"target": node.key} | {field: getattr(node, field) for field in fields}
