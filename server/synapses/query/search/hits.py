"""What a search finds."""

from typing import NamedTuple

from synapses.model.graph import Node


class Hit(NamedTuple):
    node: Node
    reason: str
    """`exact name`, `exact text`, `words`, `part of the name`, `near other hits` or `meaning`. For a report, also
    `in the trace`, `error text`, `named` and `reached`."""
    words: tuple[str, ...] = ()
    """The words of the query that it has."""
    lines: tuple[int, ...] = ()
    """The lines that show the match."""
    source: Node | None = None
    """What leads to it, if it was `reached`."""


class Results(NamedTuple):
    hits: list[Hit]
    left_out: int
    """At least this many more matched."""
    has_clear_leader: bool = False
