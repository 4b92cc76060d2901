"""Paths inside the graph: relative to the project's root, with `/`."""

from os.path import commonprefix


def shared_folders(path: str, other: str) -> int:
    """How many leading parts two paths have in common: the more, the nearer they are."""
    return len(commonprefix([path.split("/"), other.split("/")]))
