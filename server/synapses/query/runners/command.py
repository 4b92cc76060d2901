"""A command that runs tests, and what a runner needs in order to write one."""

import os
import re
import shlex
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from posixpath import dirname, join, relpath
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

    def __init__(self, graph: Graph, root: Path, *, whole_files: bool = False) -> None:
        self.graph = graph
        self._root = root
        self._whole_files = whole_files
        self._texts: dict[str, str] = {}
        self._found: dict[tuple[str, str], list[str]] = {}

    def text(self, path: str) -> str:
        """Empty if there is no such file."""
        if path not in self._texts:
            file = self._root / path
            self._texts[path] = file.read_text(errors="replace") if file.is_file() else ""
        return self._texts[path]

    def files_above(self, path: str, *patterns: str) -> Iterator[str]:
        """The files with such names in the path's folder and those above it, nearest first."""
        while path:
            path = dirname(path)
            for pattern in patterns:
                if (path, pattern) not in self._found:
                    self._found[path, pattern] = sorted(file.name for file in (self._root / path).glob(pattern))
                yield from (join(path, name) for name in self._found[path, pattern])

    def folder_with(self, path: str, *patterns: str) -> str:
        """The nearest above the path that has such a file; else the root."""
        return dirname(next(self.files_above(path, *patterns), ""))

    def is_whole_file(self, tests: Sequence[Node]) -> bool:
        """Whether to run all of the file that these tests are in."""
        if self._whole_files or any(not test.parent for test in tests):
            return True
        return {test.key for test in tests_in(self.graph, tests[0].file)} <= {test.key for test in tests}

    def names(self, test: Node) -> list[str]:
        """Those of the classes or groups around the test, then its own."""
        return [node.name for node in reversed([test, *ancestors_of(self.graph, test)]) if node.parent]


def grouped(tests: Iterable[Node], key: Callable[[Node], Key]) -> dict[Key, list[Node]]:
    """In the order of each group's first test, which is its likeliest."""
    groups: dict[Key, list[Node]] = {}
    for test in tests:
        groups.setdefault(key(test), []).append(test)
    return groups


def by_file(tests: Iterable[Node]) -> dict[str, list[Node]]:
    return grouped(tests, lambda test: test.file)


def path_from(folder: str, path: str) -> str:
    return as_argument(relpath(path, folder or "."))


def as_argument(path: str) -> str:
    """So that no program takes it for an option, or for a file of options."""
    return f"./{path}" if path.startswith(("-", "@")) else path


def as_pattern(text: str) -> str:
    """Matches just that text in JavaScript, Go, Ruby and PHP. They refuse some of what `re.escape` writes."""
    return _SPECIAL_IN_A_PATTERN.sub(r"\\\g<0>", text)


def any_of(patterns: Iterable[str]) -> str:
    return f"({'|'.join(dict.fromkeys(patterns))})"
