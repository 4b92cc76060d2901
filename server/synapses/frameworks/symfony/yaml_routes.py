"""Reads the entries of config/routes.yaml. Each is a name at the margin, with plain keys and values under it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_ENTRY = re.compile(r"(?m)^([\w.-]+): *(?:#.*)?\n((?:[ \t].*\n?|#.*\n|\n)*)")
_SETTING = re.compile(r"""(?m)^ +(\w+): +['"]?(.*?)['"]?(?: +#.*)? *$""")
_NUMBER = re.compile(r"""(\w+) *: *['"]?\\+d\+""")


class Entry(NamedTuple):
    name: str
    line: int
    settings: dict[str, str]
    """Of the keys at any depth, the first of each name."""
    numbers: list[str]
    """The parameters that are required to be digits."""


def entries_in(text: str) -> Iterator[Entry]:
    for entry in _ENTRY.finditer(text):
        line, settings = text.count("\n", 0, entry.start()) + 1, dict(reversed(_SETTING.findall(entry[2])))
        yield Entry(entry[1], line, settings, _NUMBER.findall(entry[2]))
