"""Gives a file one name, where git, the disk and an editor may differ in its letter case or its Unicode form.

The graph takes the case from the disk, as imports must. It takes the composed form, in which imports are typed,
wherever the file system takes that for the same file.
"""

import os
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from synapses.index.source_files import entries_of
from synapses.model.paths import folded


def respellings(root: Path, paths: Iterable[str]) -> dict[str, str]:
    """The disk's spelling of those that it spells otherwise. A folder's path ends in a slash."""

    @cache
    def names_in(folder: str) -> set[str]:
        return {entry.name for entry in entries_of(os.path.join(root, folder))}

    @cache
    def by_folded_name(folder: str) -> dict[str, str]:
        return {folded(name): name for name in sorted(names_in(folder))}

    @cache
    def on_disk(path: str) -> str:
        parent, slash, name = path.rpartition("/")
        folder = on_disk(parent) + slash if slash else ""
        if name and name not in names_in(folder):
            name = by_folded_name(folder).get(folded(name), name)
        return folder + name

    return {path: on_disk(path) for path in paths if on_disk(path) != path}


def composed(root: Path, path: str) -> str:
    """The graph's name for a path as the disk spells it."""
    if unicodedata.is_normalized("NFC", path):
        return path
    other = unicodedata.normalize("NFC", path)
    try:
        return other if os.path.samestat(os.lstat(root / other), os.lstat(root / path)) else path
    except OSError:
        return path
