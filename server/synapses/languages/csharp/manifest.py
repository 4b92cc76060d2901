"""Reads a project file: it marks where a project begins, and may add global usings."""

import re
from typing import NamedTuple

_USING = re.compile(r"<!--.*?-->|<Using\s([^<>]*)>", re.DOTALL)
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*["']([^"']*)["']""")


class ProjectFile(NamedTuple):
    usings: tuple[tuple[str, str], ...]
    """The name that each binds (`*` for all of a namespace or a type), and what it names."""


def read_manifest(path: str, text: str) -> tuple[ProjectFile, list[str]]:
    items = [dict(_ATTRIBUTE.findall(attributes)) for attributes in _USING.findall(text)]
    usings = tuple(
        (item.get("Alias", "*"), name.strip()) for item in items for name in item.get("Include", "").split(";") if name
    )
    return ProjectFile(usings), [project_key(path.rpartition("/")[0])] if path.endswith(".csproj") else []


def project_key(folder: str) -> str:
    return f"csharp project {folder}"
