"""A resolved edge, as rules read it."""

from typing import NamedTuple

from synapses.model.graph import LINE_SHIFT, LOCAL_ID_BITS, LOCAL_ID_MASK


class Use(NamedTuple):
    source: int
    kind: int
    target: int
    """A node's id; 0 for a library."""
    place: int
    origin: int = 0
    """Of data that flows, the node that made it."""
    library: str = ""
    """The dotted name of a target outside the project."""

    @property
    def user(self) -> int:
        return self.origin or self.source

    @property
    def source_file(self) -> int:
        return self.source >> LOCAL_ID_BITS

    @property
    def target_file(self) -> int:
        return self.target >> LOCAL_ID_BITS

    @property
    def line(self) -> int:
        return self.place >> LINE_SHIFT

    def from_its_file(self) -> "Use":
        return self._replace(source=self.source & ~LOCAL_ID_MASK)
