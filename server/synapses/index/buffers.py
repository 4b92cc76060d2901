"""The text of open files, and whether it or the file on disk is the newer."""

from collections.abc import Callable
from typing import NamedTuple

from synapses.index.source_files import UnreadableFile, read_text


class _Unsaved(NamedTuple):
    text: str
    typed_over: int
    """The hash of the text that was on disk at the latest edit."""
    held: set[int]
    """The hash of each text that the editor has had since it was last saved. Any other on disk is another writer's."""


class Conflict(NamedTuple):
    """A file that something else wrote while the editor had unsaved text for it."""

    path: str
    disk_is_newer: bool


class Buffers:
    """One thread may edit while others read."""

    def __init__(self, locate: Callable[[str], str]) -> None:
        self._locate = locate
        self._open: dict[str, _Unsaved | None] = {}
        """None for a file with no unsaved text, so that what an agent writes to it is seen."""

    def paths(self) -> list[str]:
        return sorted(self._open.copy())

    def unsaved_texts(self) -> dict[str, str]:
        return {path: unsaved.text for path, unsaved in self._open.copy().items() if unsaved}

    def edit(self, path: str, text: str) -> bool:
        """Says whether the text is that on disk."""
        saved, before = self._on_disk(path), self._open.get(path)
        held = before.held if before else {hash(saved)}
        held.add(hash(text))
        self._open[path] = None if text == saved else _Unsaved(text, hash(saved), held)
        return text == saved

    def close(self, path: str) -> None:
        self._open.pop(path, None)

    def release_saved(self) -> None:
        for path, unsaved in self._open.copy().items():
            if unsaved and unsaved.text == self._on_disk(path) and self._open.get(path) is unsaved:
                self._open[path] = None

    def conflicts(self) -> list[Conflict]:
        found = []
        for path, unsaved in self._open.copy().items():
            if unsaved and (saved := self._on_disk(path)) is not None and hash(saved) not in unsaved.held:
                found.append(Conflict(path, hash(saved) != unsaved.typed_over))
        return sorted(found)

    def _on_disk(self, path: str) -> str | None:
        try:
            return read_text(self._locate(path))
        except UnreadableFile:
            return None
