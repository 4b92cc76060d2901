"""A use that certainly no longer works, as `validate` and the hooks report it."""

from typing import NamedTuple

from synapses.graph.graph import Graph

_MAX_CODE_LENGTH = 200


class BrokenUse(NamedTuple):
    file: str
    line: int
    name: str
    message: str
    """The reason, in a few words. It holds no line number: hooks tell by it what they have reported before."""
    code: str


def broken_use(graph: Graph, file: str, line: int, name: str, message: str) -> BrokenUse:
    code = "".join(graph.lines(file)[line - 1 : line]).strip()
    return BrokenUse(file, line, name, message, code[:_MAX_CODE_LENGTH])
