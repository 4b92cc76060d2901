"""What a search finds."""

from typing import NamedTuple

from synapses.model.graph import Node


class Hit(NamedTuple):
    node: Node
    reason: str
    """`exact name`, `exact text`, `words`, `part of the name` or `meaning`."""
    words: tuple[str, ...] = ()
    """The words of the query that it has."""
    lines: tuple[int, ...] = ()
    """The lines that show the match."""


class Results(NamedTuple):
    hits: list[Hit]
    left_out: int
    """At least this many more matched."""
