"""Paths inside the graph: relative to the project's root, with `/`."""

import unicodedata
from os.path import commonprefix


def shared_folders(path: str, other: str) -> int:
    """How many leading parts two paths have in common: the more, the nearer they are."""
    return len(commonprefix([path.split("/"), other.split("/")]))


def project_of(path: str) -> str:
    """`@name` for a path in a linked project; empty for one of the project's own."""
    return path.partition("/")[0] if path.startswith("@") else ""


def folded(path: str) -> str:
    """The same for all spellings that Windows or macOS takes for one name."""
    return unicodedata.normalize("NFC", path).lower()
