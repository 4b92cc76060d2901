"""Runs the frameworks' rules over files, in a worker or in the process that updates."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.index.linking import Linking
from synapses.index.source_files import digest_of
from synapses.model.graph import SourceFile
from synapses.model.limits import MAX_FILE_BYTES
from synapses.model.paths import project_of
from synapses.model.text import decode
from synapses.model.wiring import Scan
from synapses.store.graph_reader import GraphReader
from synapses.store.overlay import Overlay

ScanJob = tuple[str, tuple[str, ...]]
"""A file's path, and the frameworks that it is marked with."""


class ScanSetting(NamedTuple):
    in_use: tuple[str, ...]
    roots: tuple[tuple[str, str], ...]
    """Each project's name in paths, with its folder."""


class Scanning:
    """Serves one state of the code.

    It parses again, outside a worker too: only text that has the digest of what a worker has parsed safely.
    """

    def __init__(
        self,
        setting: ScanSetting,
        linking: Linking,
        reader: GraphReader,
        files: dict[int, SourceFile],
        overlay: Overlay | None = None,
    ) -> None:
        from synapses.frameworks.engine.scanner import Scanner

        self._roots: Mapping[str, str] = dict(setting.roots)
        self._overlay = overlay or Overlay()
        resolver = linking.resolver(reader, files, overlay)
        self._scanner = Scanner(
            graph_without_wiring(reader, files, self._overlay), resolver, setting.in_use, self._text
        )

    def scan(self, jobs: Iterable[ScanJob]) -> Iterator[Scan]:
        return (self._scanner.scan(path, marked) for path, marked in jobs)

    def _text(self, file: SourceFile) -> str | None:
        if overlaid := self._overlay.files.get(file.id):
            return overlaid.text
        project = project_of(file.path) if project_of(file.path) in self._roots else ""
        location = os.path.join(self._roots[project], *file.path.split("/")[bool(project) :])
        # Links need no check here: whatever is read counts only if it is the text that was indexed.
        with suppress(OSError, UnicodeError):
            status = os.stat(location)
            if stat.S_ISREG(status.st_mode) and status.st_size <= MAX_FILE_BYTES:
                with open(location, "rb", buffering=0) as opened:
                    text = decode(opened.read())
                return text if digest_of(file.language, text) == file.digest else None
        return None


def graph_without_wiring(reader: GraphReader, files: dict[int, SourceFile], overlay: Overlay) -> Graph:
    """What the wiring is made from. It must not see the last wiring, which is out of date."""
    return Graph(reader, 0, files, overlay, lambda path: "", lambda location: None, with_wiring=False)
