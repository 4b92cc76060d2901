"""What the lowering publishes for the dialect."""

from typing import NamedTuple


class UsedPackages(NamedTuple):
    """The packages whose default exports a file takes."""

    names: tuple[str, ...]


def package_key(name: str) -> str:
    return f"perl package {name}"


def export_key(name: str) -> str:
    """Finds the packages that export the name without being asked."""
    return f"perl export {name}"
