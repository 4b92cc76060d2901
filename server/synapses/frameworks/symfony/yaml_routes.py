"""Reads the entries of config/routes.yaml. Each is a name at the margin, with plain keys and values under it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_ENTRY = re.compile(r"(?m)^([\w.-]+): *(?:#.*)?\n((?:[ \t].*\n?|#.*\n|\n)*)")
_SETTING = re.compile(r"""(?m)^ +(\w+): +['"]?(.*?)['"]?(?: +#.*)? *$""")


class Entry(NamedTuple):
    name: str
    line: int
    settings: dict[str, str]
    """Of the keys at any depth, the first of each name."""


def entries_in(text: str) -> Iterator[Entry]:
    for entry in _ENTRY.finditer(text):
        yield Entry(entry[1], text.count("\n", 0, entry.start()) + 1, dict(reversed(_SETTING.findall(entry[2]))))
