"""Between the graph's paths and byte columns, and the client's URIs and units."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

from lsprotocol import types

from synapses.editor.symbols import Spot
from synapses.index.source_files import UnreadableFile, read_text
from synapses.model.limits import MAX_FILE_BYTES

# Only these end a line in LSP. `str.splitlines` also splits at a form feed and at U+2028.
_LINE_BREAK = re.compile(r"\r\n|\r|\n")
_CODEC_AND_WIDTH = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_BYTE_ORDER_MARK = "\ufeff"


class Document(NamedTuple):
    uri: str
    text: str


class Positions:
    """Serves one request: it reads each file at most once."""

    def __init__(
        self,
        locate: Callable[[str], Path],
        encoding: str,
        documents: Mapping[Path, Document],
        spellings: Mapping[Path, Path],
    ) -> None:
        """`spellings` has each root as the client names it, which may be through a link."""
        self._encoding, self._documents, self._spellings = encoding, documents, spellings
        self._lines: dict[str, list[str]] = {}
        # A hub has thousands of places, in far fewer files.
        self._locate = cache(locate)
        self.uri = cache(self._uri)
        self._is_ascii = cache(self._has_only_ascii)

    def _uri(self, path: str) -> str:
        document = self._documents.get(self._locate(path))
        return document.uri if document else self.link(path)

    def link(self, path: str) -> str:
        """A URI with nothing in it that could end a Markdown link, which the client's own spelling may have."""
        location = self._locate(path)
        for root, spelling in self._spellings.items():
            if root != spelling and location.is_relative_to(root):
                return (spelling / location.relative_to(root)).as_uri()
        return location.as_uri()

    def spot(self, path: str, position: types.Position) -> Spot:
        line = self.line(path, position.line + 1)
        before = line[: _index_at(line, position.character, self._encoding)].removeprefix(_BYTE_ORDER_MARK)
        return Spot(path, position.line + 1, _units(before, "utf-8"))

    def range(self, spot: Spot) -> types.Range:
        return types.Range(self._position(spot, spot.column), self._position(spot, spot.column + spot.length))

    def location(self, spot: Spot) -> types.Location:
        return types.Location(self.uri(spot.file), self.range(spot))

    def as_json(self, value: object, **in_every_object: str) -> object:
        """Named tuples become objects, and their `spot` a `location`."""
        if isinstance(value, Spot):
            span = self.range(value)
            start, end = ({"line": at.line, "character": at.character} for at in (span.start, span.end))
            return {"uri": self.uri(value.file), "range": {"start": start, "end": end}}
        if hasattr(value, "_asdict"):
            fields = value._asdict().items()
            return {
                "location" if name == "spot" else name: self.as_json(item, **in_every_object) for name, item in fields
            } | in_every_object
        return [self.as_json(item, **in_every_object) for item in value] if isinstance(value, list | tuple) else value

    def _position(self, spot: Spot, column: int) -> types.Position:
        line = self.line(spot.file, spot.line) if column and not self._is_ascii(spot.file) else ""
        if line and not line.isascii():
            column += len(_BYTE_ORDER_MARK.encode()) * line.startswith(_BYTE_ORDER_MARK)
            column = _units(line[: _index_at(line, column, "utf-8")], self._encoding)
        return types.Position(max(spot.line - 1, 0), column)

    def _has_only_ascii(self, path: str) -> bool:
        """Then all units are the same, which is far quicker to tell than the file is to decode."""
        location = self._locate(path)
        if location in self._documents:
            return self._documents[location].text.isascii()
        with suppress(OSError):
            status = location.lstat()
            return S_ISREG(status.st_mode) and status.st_size <= MAX_FILE_BYTES and location.read_bytes().isascii()
        return False

    def line(self, path: str, number: int) -> str:
        if path not in self._lines:
            location = self._locate(path)
            try:
                text = self._documents[location].text if location in self._documents else read_text(str(location))
            except UnreadableFile:
                text = ""
            self._lines[path] = _LINE_BREAK.split(text) if "\r" in text else text.split("\n")
        return "".join(self._lines[path][number - 1 : number])


def changed_text(text: str, change: types.TextDocumentContentChangeEvent, encoding: str) -> str:
    if not isinstance(change, types.TextDocumentContentChangePartial):
        return change.text
    start, end = (_offset(text, position, encoding) for position in (change.range.start, change.range.end))
    return text[:start] + change.text + text[end:]


def _offset(text: str, position: types.Position, encoding: str) -> int:
    start = 0
    if position.line:
        break_before = next(islice(_LINE_BREAK.finditer(text), position.line - 1, None), None)
        start = break_before.end() if break_before else len(text)
    break_after = _LINE_BREAK.search(text, start)
    return start + _index_at(text[start : break_after.start() if break_after else None], position.character, encoding)


def _index_at(line: str, units: int, encoding: str) -> int:
    """How many characters of the line come before that many code units. Past the end means the end."""
    if line.isascii():
        return min(units, len(line))
    codec, width = _CODEC_AND_WIDTH[encoding]
    return len(line.encode(codec, "replace")[: units * width].decode(codec, "ignore"))


def _units(text: str, encoding: str) -> int:
    codec, width = _CODEC_AND_WIDTH[encoding]
    return len(text.encode(codec, "replace")) // width
