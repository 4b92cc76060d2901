"""What frameworks add to the graph, and how it is told apart from what extraction and resolution make."""

from typing import NamedTuple

from synapses.model.facts import NodeRow, lookup_key
from synapses.model.faults import FaultRow
from synapses.model.graph import FIRST_WIRED_LOCAL_ID, EdgeRow, Node

GUARDS_LABEL = "Behind "


class Scan(NamedTuple):
    """What the frameworks' rules found, starting from one file."""

    ends: bytes
    """The marshalled records of frameworks/ends.py; empty if there are none."""
    lookups: bytes
    changed_files: tuple[int, ...]
    """Files that it needed, but that had changed on disk since they were indexed."""
    faults: list[FaultRow]


class FileWiring(NamedTuple):
    """The nodes and edges that one file gets when all ends are joined."""

    nodes: list[NodeRow]
    edges: list[EdgeRow]


def guards_of(route: Node) -> list[str]:
    """The guards and middleware of a route, from the outside in."""
    return route.summary.removeprefix(GUARDS_LABEL).split(", ") if route.summary else []


def is_wired(node_id: int) -> bool:
    return bool(node_id & FIRST_WIRED_LOCAL_ID)


def text_key(path: str) -> int:
    """The look-up of a file's text and edges. It changes whenever the file is resolved."""
    return lookup_key(path, "\0text")


def users_key(node_id: int) -> int:
    """The look-up of the edges that lead to a node."""
    return lookup_key("\0users", str(node_id))
