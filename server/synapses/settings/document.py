"""JSON with comments and trailing commas, and where in the text each of its values is.

The JSONC libraries give no positions, and are too slow for a file that every command reads.
"""

import json
import re
from functools import cached_property
from typing import Any, NamedTuple

from synapses.schema.declarations import Location

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)")
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")
_TOKEN = re.compile(rf"{_STRING}|[\[\]{{}},:]|[^\s\[\]{{}},:]+")


class Span(NamedTuple):
    """Lines count from 1; the column and the length are in UTF-8 bytes."""

    line: int = 1
    column: int = 0
    length: int = 1


class Document:
    def __init__(self, text: str) -> None:
        self.text = text
        self.plain = _TRAILING_COMMA.sub(_blank, _COMMENT.sub(_blank, text))
        self._repeats_keys = False

    def parse(self) -> Any:
        """Raises json.JSONDecodeError. A file that holds nothing but comments is an empty object."""
        return json.loads(self.plain, object_pairs_hook=self._object) if self.plain.strip() else {}

    def repeated_keys(self) -> list[Location]:
        """Call it after `parse`."""
        return self._offsets[2] if self._repeats_keys else []

    def span(self, location: Location, *, of_key: bool = False) -> Span:
        """A scalar's own place, or the key of an object or a list; failing those, the nearest place around it."""
        keys, values, _ = self._offsets
        while location and location not in values:
            location = location[:-1]
        start, end = values.get(location, (0, 1))
        if location in keys and (of_key or self.plain[start] in "[{"):
            start, end = keys[location]
        return self.span_of_text(start, end)

    def offset(self, location: Location) -> int:
        """Where in the text a value starts."""
        return self._offsets[1][location][0]

    def span_of_text(self, start: int, end: int) -> Span:
        before = self.text[self.text.rfind("\n", 0, start) + 1 : start]
        return Span(self.text.count("\n", 0, start) + 1, len(before.encode()), len(self.text[start:end].encode()))

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        self._repeats_keys |= len(found) < len(pairs)
        return found

    @cached_property
    def _offsets(self) -> tuple[dict[Location, tuple[int, int]], dict[Location, tuple[int, int]], list[Location]]:
        keys, values, repeated = {}, {}, []
        path: list[str | int] = []
        previous = ""
        for match in _TOKEN.finditer(self.plain):
            token = match[0]
            if token in ("]", "}"):
                path.pop()
            elif token == ",":
                path[-1] = path[-1] + 1 if isinstance(path[-1], int) else ""
            elif previous in ("{", ",") and isinstance(path[-1], str):
                path[-1] = json.loads(token)
                if tuple(path) in keys:
                    repeated.append(tuple(path))
                keys[tuple(path)] = match.span()
            elif token != ":":
                values[tuple(path)] = match.span()
                if token in ("[", "{"):
                    path.append(0 if token == "[" else "")
            previous = token
        return keys, values, repeated


def _blank(match: re.Match[str]) -> str:
    """Keeps a string, and turns anything else into spaces so that no position moves."""
    return match[1] or re.sub(r"[^\n]", " ", match[0])
