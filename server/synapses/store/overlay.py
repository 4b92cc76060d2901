"""The part of the graph that follows from text which is not on disk. It is never stored."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from synapses.model.facts import Interface, NodeRow, Resolution, SearchDocument, Site
from synapses.model.graph import EdgeRow, LooseEndRow, Outcome, SourceFile
from synapses.model.wiring import FileWiring, Scan


class OverlaidFile(NamedTuple):
    file: SourceFile
    text: str
    interface: Interface
    sites: list[Site]
    nodes: list[NodeRow]
    documents: list[SearchDocument]
    syntax_error_line: int = 0
    last_sound_text: str | None = None


class OverlaidWiring(NamedTuple):
    """What frameworks make of an overlay, with all that the next one can start from."""

    unwired: "Overlay"
    in_use: tuple[str, ...]
    scans: dict[int, Scan | None]
    """Those that take the place of the stored ones."""
    joined: dict[int, FileWiring] | None
    shown: dict[int, FileWiring]
    """The part of `joined` that hides what is stored for those files."""


class Overlay:
    """Immutable. `files` hides the stored nodes of those files, and `resolutions` the stored edges of those."""

    def __init__(
        self,
        files: dict[int, OverlaidFile] | None = None,
        resolutions: dict[int, Resolution] | None = None,
        removed: frozenset[int] = frozenset(),
        wiring: OverlaidWiring | None = None,
    ) -> None:
        self.wiring = wiring
        self.rewired = wiring.shown if wiring else {}
        self.files = files or {}
        self.resolutions = resolutions or {}
        self.removed = removed
        self.hidden_nodes = removed | self.files.keys()
        self.hidden_edges = removed | self.resolutions.keys()

    @cached_property
    def edges(self) -> list[EdgeRow]:
        return [row for resolution in self.resolutions.values() for row in resolution.edges]

    @cached_property
    def edges_by_target(self) -> dict[int, list[EdgeRow]]:
        found = defaultdict(list)
        for row in self.edges:
            found[row[2]].append(row)
        return found

    @cached_property
    def loose_ends_by_name(self) -> dict[str, list[LooseEndRow]]:
        found = defaultdict(list)
        for resolution in self.resolutions.values():
            for row in resolution.loose_ends:
                if row[3] != Outcome.EXTERNAL:
                    found[row[4]].append(row)
        return found

    @cached_property
    def nodes(self) -> list[NodeRow]:
        own = [row for overlaid in self.files.values() for row in overlaid.nodes]
        return own + [row for wiring in self.rewired.values() for row in wiring.nodes]
