"""The code at a site."""

from synapses.graph.graph import Graph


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


def on_one_line(code: str) -> str:
    """Tidies what is left of the layout when several lines are joined."""
    return code.replace("( ", "(").replace(", )", ")").replace(" )", ")")
