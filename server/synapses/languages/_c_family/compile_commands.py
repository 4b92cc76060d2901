"""Reads `compile_commands.json`: which files are built, with which include folders and macros."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from synapses.extract.builder import Unextractable
from synapses.languages._c_family.conditions import number_in
from synapses.languages.catalog import BROKEN_MANIFEST

COMMANDS_KEY = "c?commands"
_OPTION = re.compile(r"(-I|-iquote|-isystem|-idirafter|[-/]D|-U|/I)(.*)", re.DOTALL)

Options = tuple[tuple[str, ...], tuple[tuple[str, int | None], ...]]
"""include folders; macros, each with its number, or with None if it is undefined"""


class CompileCommands(NamedTuple):
    """Paths are those of the machine that wrote the file."""

    options: tuple[Options, ...]
    files: dict[str, list[tuple[str, int]]]
    """By a file's name: its path, and the position of its options."""


def read_commands(text: str) -> CompileCommands | None:
    try:
        entries = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Unextractable(f"{BROKEN_MANIFEST}: {error}") from error
    options: dict[Options, int] = {}
    files: dict[str, list[tuple[str, int]]] = {}
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, dict) and isinstance(entry.get("file"), str):
            folder = str(entry.get("directory", ""))
            path = _joined(folder, entry["file"])
            given = list(_options_in(entry.get("arguments") or entry.get("command")))
            folders = tuple(_joined(folder, value) for option, value in given if option[1] in "Ii")
            macros = tuple(_macro(option, value) for option, value in given if option[1] in "DU")
            position = options.setdefault((folders, macros), len(options))
            files.setdefault(posixpath.basename(path), []).append((path, position))
    return CompileCommands(tuple(options), files) if files else None


def _options_in(command: object) -> Iterator[tuple[str, str]]:
    if isinstance(command, str):
        try:
            # A backslash before a letter is part of a Windows path.
            command = shlex.split(re.sub(r"\\(?=\w)", "/", command)) if '"' in command else command.split()
        except ValueError:
            return
    words = map(str, command[1:] if isinstance(command, list) else ())
    for word in words:
        if match := _OPTION.fullmatch(word):
            yield match[1], match[2] or next(words, "")


def _macro(option: str, text: str) -> tuple[str, int | None]:
    """Only numbers are kept: an `#if` can test nothing else, and a string may be a secret."""
    name, _, value = text.partition("=")
    number = number_in(value)
    return name, None if option == "-U" else 1 if number is None else number


def _joined(folder: str, path: str) -> str:
    folder, path = folder.replace("\\", "/"), path.replace("\\", "/")
    return posixpath.normpath(path if path[1:2] == ":" else posixpath.join(folder, path))
