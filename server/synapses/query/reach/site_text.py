"""What the lines around a site show and the graph does not. It goes by their look."""

import re

from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, LOCAL_ID_MASK, Edge, EdgeKind

_OPENS_A_BRANCH = re.compile(r"[}\s]*(?:if|elif|elsif|else|unless|case|when|default|except|catch|rescue)\b")
_REQUIRES = re.compile(r"[\w\s$,:{}]*=\s*require\(")
_MOST_LINES_ABOVE = 300
_MOST_LINES_OF_AN_IMPORT = 40


def branches_around(graph: Graph, site: Edge) -> int:
    """How many conditions stand between the start of a function and the site."""
    user = graph.node(site.source)
    if user.kind not in CALLABLE_KINDS or user.is_test or site.manual:
        return 0
    lines = graph.lines(user.file)[max(user.line, site.line - _MOST_LINES_ABOVE) : site.line]
    count, depth = 0, _indent(lines[-1]) if lines else 0
    for line in reversed(lines[:-1]):
        if line.strip(" \t)]:{") and (indent := _indent(line)) < depth:
            count, depth = count + bool(_OPENS_A_BRANCH.match(line)), indent
    return count


def is_required(graph: Graph, site: Edge) -> bool:
    """Whether it only imports the name, as in `const { total } = require("./cart")`."""
    if site.kind != EdgeKind.REFERENCES or site.source & LOCAL_ID_MASK or site.manual:
        return False
    lines = graph.lines(graph.path_of(site.source))[site.line - 1 : site.line + _MOST_LINES_OF_AN_IMPORT]
    return bool(_REQUIRES.match(" ".join(lines)))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
