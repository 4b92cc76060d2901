"""The decorators, annotations and attributes of a definition, as they are written."""

import re

from synapses.graph.graph import Graph
from synapses.model.graph import Node
from synapses.query.sites import on_one_line

_OPENING = re.compile(r"\s*(@[A-Za-z_][\w.:]*|#(?=\[)|(?=\[[A-Za-z]))")
_CLOSERS = {"(": ")", "[": "]"}


def decorators_of(graph: Graph, node: Node) -> list[str]:
    """Each on one line, from top to bottom."""
    if not node.parent or node.line > len(lines := graph.lines(node.file)):
        return []
    on_its_line = lines[node.line - 1].encode()[: node.column].decode(errors="ignore")
    text = "\n".join([*lines[node.start_line - 1 : node.line - 1], on_its_line])
    found, position = [], 0
    while position < len(text):
        if text.startswith("/*", start := len(text) - len(text[position:].lstrip())):
            position = text.find("*/", start) + 2 if "*/" in text[start:] else len(text)
        elif (opening := _OPENING.match(text, position)) and (end := _end_of_brackets(text, opening.end())) > start:
            found.append(on_one_line(" ".join(text[start:end].split())))
            position = end
        else:
            position = text.find("\n", start) + 1 or len(text)
    return found


def _end_of_brackets(text: str, start: int) -> int:
    """Just past the brackets that open at `start`; `start` itself if none do."""
    opener, depth = text[start : start + 1], 0
    if opener not in _CLOSERS:
        return start
    for position in range(start, len(text)):
        depth += (text[position] == opener) - (text[position] == _CLOSERS[opener])
        if not depth:
            return position + 1
    return len(text)
