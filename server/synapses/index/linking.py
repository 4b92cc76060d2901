"""Resolves a few files in this process, keeping what the resolver has worked out for as long as it stays true."""

import gc
from typing import TYPE_CHECKING

from synapses.frameworks.catalog import signs_in
from synapses.model.facts import Resolution
from synapses.model.graph import SourceFile
from synapses.store.graph_reader import GraphReader
from synapses.store.overlay import Overlay

if TYPE_CHECKING:
    from synapses.resolve.linker import Linker
    from synapses.resolve.resolver import Resolver
    from synapses.resolve.symbols import File

_FILES_BETWEEN_RESETS = 1500
_NEW_ANSWERS_AT_LEAST = 10_000
_NEW_ANSWERS_PER_FILE = 8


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
        # Neighbouring files use the same definitions, so starting afresh now and then costs little, and bounds memory.
        if self._linker and self._linker.files_linked > _FILES_BETWEEN_RESETS:
            self._linker, self._reusable_files = None, {}
            gc.collect()
        linker = self._started(reader, files, overlay)
        linker.program.memo.shrink_if_grown_by(max(_NEW_ANSWERS_AT_LEAST, _NEW_ANSWERS_PER_FILE * len(files)))
        overlaid = overlay.files.get(file_id) if overlay else None
        resolution = linker.link(file_id, overlaid.sites if overlaid else reader.sites(file_id))
        file = linker.program.load(file_id)
        signs = (
            signs_in(file.path, file.dialect.family, file.published, resolution.loose_ends) if file.has_nodes else ()
        )
        return resolution._replace(signs=tuple(signs))

    def resolver(self, reader: GraphReader, files: dict[int, SourceFile], overlay: Overlay | None) -> "Resolver":
        """The one that links, with all that it has worked out."""
        return self._started(reader, files, overlay).program.dialect_for("").resolver

    def _started(self, reader: GraphReader, files: dict[int, SourceFile], overlay: Overlay | None) -> "Linker":
        from synapses.resolve.linker import Linker
        from synapses.resolve.program import Program

        if self._linker is None:
            self._linker = Linker(Program(reader, files, overlay, self._reusable_files))
        return self._linker
