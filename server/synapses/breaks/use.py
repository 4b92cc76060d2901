"""A use that certainly no longer works, as `validate`, the hooks and the editor report it."""

from typing import Literal, NamedTuple

from synapses.graph.graph import Graph
from synapses.model.graph import unpack_place
from synapses.model.secrets import without_secrets

_MAX_CODE_LENGTH = 200

Cause = Literal["syntax", "gone", "missing", "arguments", "override", "unimplemented", "wiring"]
"""`gone` was there before the change, and `missing` was not."""


class Breakage(NamedTuple):
    """What is wrong at a site."""

    cause: Cause
    name: str
    message: str
    defined_in: str = ""
    definition: str = ""
    is_renamed: bool = False


class BrokenUse(NamedTuple):
    file: str
    line: int
    name: str
    message: str
    """The reason, in a few words. It holds no line number: hooks tell by it what they have reported before."""
    code: str
    column: int
    length: int
    """Of the name at the site. Both count bytes, as in an edge."""
    cause: Cause
    defined_in: str
    """The file that has, or had, the definition which the use no longer fits; empty if there is none."""
    definition: str
    """Its qualified name."""


def broken_use(graph: Graph, file: str, place: int, breakage: Breakage) -> BrokenUse:
    line, column, length, _ = unpack_place(place)
    code = without_secrets("".join(graph.lines(file)[line - 1 : line]).strip())[:_MAX_CODE_LENGTH]
    cause, name, message, defined_in, definition, _ = breakage
    return BrokenUse(file, line, name, message, code, column, length, cause, defined_in, definition)
