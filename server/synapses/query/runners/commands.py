"""The commands that run some tests, whatever their languages."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from synapses.languages.catalog import language_named
from synapses.model.graph import Node
from synapses.model.paths import project_of
from synapses.query.runners import cargo, dotnet, go, javascript, jvm, phpunit, python, ruby
from synapses.query.runners.command import Command, TestProject, by_file, grouped

_Writer = Callable[[TestProject, Sequence[Node]], Iterator[Command]]
_WRITERS: dict[str, _Writer] = {
    "python": python.commands,
    "typescript": javascript.commands,
    "go": go.commands,
    "rust": cargo.commands,
    "jvm": jvm.commands,
    "csharp": dotnet.commands,
    "ruby": ruby.commands,
    "php": phpunit.commands,
}


class TestCommands(NamedTuple):
    commands: list[Command]
    without_command: list[Node]
    """Tests whose runner is not known, or that are in a linked project."""


def commands_for(project: TestProject, tests: Sequence[Node]) -> TestCommands:
    """Where a command would be too long for the system, it runs the tests' whole files."""
    by_files, found = project.by_whole_files(), TestCommands([], [])
    for family, own in grouped(tests, lambda test: language_named(test.language).family).items():
        write, runnable = _WRITERS.get(family), list[Node]()
        for path, in_file in by_file(own).items():
            can_run = write and not project_of(path) and any(write(by_files, in_file[:1]))
            (runnable if can_run else found.without_command).extend(in_file)
        if write and runnable:
            written = list(write(project, runnable))
            is_too_long = any(command.is_too_long for command in written)
            found.commands.extend(write(by_files, runnable) if is_too_long else written)
    return found
