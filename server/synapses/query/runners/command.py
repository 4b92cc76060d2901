"""A command that runs tests, and what a runner needs in order to write one."""

import fnmatch
import os
import re
import shlex
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import cache
from pathlib import Path
from posixpath import dirname, join, relpath, split
from typing import NamedTuple, TypeVar

from synapses.graph.graph import Graph
from synapses.model.graph import Node
from synapses.query.reach.suite import ancestors_of, tests_in

Key = TypeVar("Key")

# Linux takes 128 kB in one argument, and Windows 32,000 characters in a whole command.
_MOST_CHARACTERS = 24_000
_SPECIAL_IN_A_PATTERN = re.compile(r"[\\^$.*+?()\[\]{}|]")


class Command(NamedTuple):
    runner: str
    folder: str
    """Where to run it, from the project's root; empty for the root itself."""
    arguments: tuple[str, ...]
    """The program first. They are for a process, and not for a shell."""

    @property
    def shell_line(self) -> str:
        """For a shell in the project's root, which it leaves where it was."""
        if os.name == "nt":
            line = subprocess.list2cmdline(self.arguments)
            return f'pushd "{self.folder}" && {line} & popd' if self.folder else line
        line = shlex.join(self.arguments)
        return f"(cd {shlex.quote(as_argument(self.folder))} && {line})" if self.folder else line

    @property
    def is_too_long(self) -> bool:
        return sum(len(argument) + 1 for argument in self.arguments) > _MOST_CHARACTERS


class TestProject:
    """The files around the tests, which say how they are run."""

    def __init__(self, graph: Graph, root: Path) -> None:
        self.graph = graph
        self._root = root
        self._whole_files = False
        self.text = cache(self._text)
        self.search = cache(self._search)
        self._listing = cache(self._names_in)
        self._found_above = cache(self._found_in_and_above)

    def by_whole_files(self) -> "TestProject":
        """The same, for commands that run all of each test's file. What was read is shared."""
        other = copy(self)
        other._whole_files = True
        return other

    def files_above(self, path: str, *patterns: str) -> Iterator[str]:
        """The files with such names in the path's folder and those above it, nearest first."""
        return iter(self._found_above(dirname(path), patterns))

    def folder_with(self, path: str, *patterns: str) -> str:
        """The nearest above the path that has such a file; else the root."""
        return dirname(next(self.files_above(path, *patterns), ""))

    def is_whole_file(self, tests: Sequence[Node]) -> bool:
        """Whether to run all of the file that these tests are in."""
        if self._whole_files or any(not test.parent for test in tests):
            return True
        chosen = {test.qualified_name for test in tests}
        return all(test.qualified_name in chosen for test in tests_in(self.graph, tests[0].file))

    def names(self, test: Node) -> list[str]:
        """Those of the classes or groups around the test, then its own."""
        return [node.name for node in reversed([test, *ancestors_of(self.graph, test)]) if node.parent]

    def _text(self, path: str) -> str:
        """Empty if there is no such file."""
        file = self._root / path
        return file.read_text(errors="replace") if file.is_file() else ""

    def _search(self, pattern: re.Pattern[str], path: str) -> re.Match[str] | None:
        """In a file of tests."""
        return pattern.search("\n".join(self.graph.lines(path)))

    def _found_in_and_above(self, folder: str, patterns: tuple[str, ...]) -> list[str]:
        found = [
            join(folder, inner, name)
            for inner, pattern in map(split, patterns)
            if not inner or inner in self._listing(folder)
            for name in fnmatch.filter(self._listing(join(folder, inner) if inner else folder), pattern)
        ]
        return found + self._found_above(dirname(folder), patterns) if folder else found

    def _names_in(self, folder: str) -> list[str]:
        """The folder of an unsaved file may not be there yet."""
        location = os.path.join(self._root, folder)
        return sorted(os.listdir(location)) if os.path.isdir(location) else []


def grouped(tests: Iterable[Node], key: Callable[[Node], Key]) -> dict[Key, list[Node]]:
    """In the order of each group's first test, which is its likeliest."""
    groups: dict[Key, list[Node]] = {}
    for test in tests:
        groups.setdefault(key(test), []).append(test)
    return groups


def by_file(tests: Iterable[Node]) -> dict[str, list[Node]]:
    return grouped(tests, lambda test: test.file)


def path_from(folder: str, path: str) -> str:
    return as_argument(relpath(path, folder) if folder else path)


def as_argument(path: str) -> str:
    """So that no program takes it for an option, or for a file of options."""
    return f"./{path}" if path.startswith(("-", "@")) else path


def as_pattern(text: str) -> str:
    """Matches just that text in JavaScript, Go, Ruby and PHP. They refuse some of what `re.escape` writes."""
    return _SPECIAL_IN_A_PATTERN.sub(r"\\\g<0>", text)


def any_of(patterns: Iterable[str]) -> str:
    return f"({'|'.join(dict.fromkeys(patterns))})"
