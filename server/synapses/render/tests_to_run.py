"""The tests to run, and the commands that run them."""

from collections import Counter
from collections.abc import Sequence

from synapses.query.reach.selection import Selection
from synapses.query.runners.command import Command
from synapses.render.places import by_file_on_one_line, nodes_by_file
from synapses.render.text import code, counted, size_of

NO_TEST = "No test was found to reach it. One that runs it in another process, or by a computed name, is not seen."
_NONE_NEARBY = "No test is near it. The search stopped short, so one may lie further out."
_TESTS_NAMED = 3


def test_lines(selection: Selection, room: int) -> list[str]:
    tests = [test.node for test in selection.tests]
    if not tests:
        return [f"- {_NONE_NEARBY if selection.stopped_early else 'No test is linked to it.'}"]
    counts = Counter(test.file for test in tests)
    label = f"Tests to run, {len(tests):,}{'+' * selection.stopped_early} in {counted(len(counts), 'file')}"
    label += f" (not {len(selection.unlikely):,} unlikely ones)" * bool(selection.unlikely)
    if len(tests) <= _TESTS_NAMED and (named := by_file_on_one_line(label, nodes_by_file(tests), room)):
        return named
    return by_file_on_one_line(label, {path: [f"×{count}"] for path, count in counts.items()}, room, "file")


def command_lines(
    exact: Sequence[Command], of_files: Sequence[Command], asking: Command, room: int, *, is_partial: bool
) -> list[str]:
    """The first that fits: the commands, those for the tests' whole files, or the one that prints the commands."""
    further = [f"To search all the way for tests: {code(asking.shell_line)}"] * is_partial
    for label, commands in (("Run", exact), ("Run their files", of_files)):
        lines = [f"{label}: {code(command.shell_line)}" for command in commands] + further
        if size_of(lines) <= room:
            return lines
    lines = further or [f"To print the command: {code(asking.shell_line)}"]
    return lines if size_of(lines) <= room else []


def commands_data(commands: Sequence[Command]) -> list[dict[str, object]]:
    return [
        {"runner": one.runner, "folder": one.folder, "arguments": list(one.arguments), "shell": one.shell_line}
        for one in commands
    ]
