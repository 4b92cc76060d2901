"""Resolves a few files in this process, keeping what the resolver has worked out for as long as it stays true."""

import gc
from typing import TYPE_CHECKING

from synapses.model.facts import Resolution
from synapses.model.graph import SourceFile
from synapses.store.graph_reader import GraphReader
from synapses.store.overlay import Overlay

if TYPE_CHECKING:
    from synapses.resolve.linker import Linker
    from synapses.resolve.symbols import File

_FILES_BETWEEN_RESETS = 1500


class Linking:
    """The resolver's memory depends only on interfaces, so it can outlive the many edits that change only a body."""

    def __init__(self) -> None:
        self._linker: Linker | None = None
        self._reusable_files: dict[SourceFile, File] = {}

    def forget(self) -> None:
        """Drops the resolver's answers, but not the files that it had loaded: the next edit likely needs them."""
        if self._linker:
            self._reusable_files, self._linker = self._linker.program.retire(), None

    def link(
        self, file_id: int, reader: GraphReader, files: dict[int, SourceFile], overlay: Overlay | None = None
    ) -> Resolution:
        from synapses.resolve.linker import Linker
        from synapses.resolve.program import Program

        # Neighbouring files use the same definitions, so starting afresh now and then costs little, and bounds memory.
        if self._linker and self._linker.files_linked > _FILES_BETWEEN_RESETS:
            self._linker, self._reusable_files = None, {}
            gc.collect()
        if self._linker is None:
            self._linker = Linker(Program(reader, files, overlay, self._reusable_files))
        overlaid = overlay.files.get(file_id) if overlay else None
        return self._linker.link(file_id, overlaid.sites if overlaid else reader.sites(file_id))
