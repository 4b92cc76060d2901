"""The code at a site."""

import re

from synapses.graph.graph import Graph
from synapses.model.graph import Node

_CONDITION = re.compile(r"\s*(?:\}\s*)?(?:else\s+)?(?:if|elif|elsif|elseif|unless|case|when|except|catch|rescue)\b")
_LINES_TO_A_CONDITION = 6


def statement_at(graph: Graph, path: str, line: int, most_lines: int = 10) -> str:
    """The line, with those after it that its open parentheses take in, as one line."""
    parts, unclosed = [], 0
    for text in graph.lines(path)[line - 1 : line - 1 + most_lines]:
        parts.append(text.strip())
        unclosed += text.count("(") - text.count(")")
        # A brace opens the body of a callback, which is not part of the call as a reader sees it.
        if unclosed <= 0 or text.endswith("=> {"):
            break
    else:
        parts.append("…" * bool(parts))
    return on_one_line(" ".join(parts))


def condition_above(graph: Graph, holder: Node, line: int) -> int:
    """The line of the `if` or the like whose block the line is directly in, by its indentation; else 0."""
    lines = graph.lines(holder.file)
    for above in range(line - 1, max(holder.line, line - 1 - _LINES_TO_A_CONDITION), -1):
        if lines[above - 1].strip() and _indentation(lines[above - 1]) < _indentation(lines[line - 1]):
            return above if _CONDITION.match(lines[above - 1]) else 0
    return 0


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def on_one_line(code: str) -> str:
    """Tidies what is left of the layout when several lines are joined."""
    return code.replace("( ", "(").replace(", )", ")").replace(" )", ")").replace(", }", " }")
