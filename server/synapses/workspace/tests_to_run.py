"""The tests of some code, or of a diff, with the commands that run them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from synapses.graph.graph import Graph
from synapses.model.graph import Node
from synapses.query.changes import changes_between
from synapses.query.members import with_members
from synapses.query.old_names import gone_definitions, old_names_still_written, unsought_old_names
from synapses.query.reach.changed_code import select_tests_of_changes
from synapses.query.reach.selection import Selection, select_tests
from synapses.query.revision import texts_at
from synapses.query.runners.command import Command, TestProject
from synapses.query.runners.commands import commands_for
from synapses.workspace.asked_targets import Asked

if TYPE_CHECKING:
    from synapses.workspace.workspace import Workspace


class TestsToRun(NamedTuple):
    tests: list[Node]
    """The likeliest first."""
    commands: list[Command]
    without_command: list[Node]
    gaps: Sequence[str] = ()
    """A sentence for each reason why there may be more."""
    unlikely: int = 0
    """How many more can reach the code, and were left out."""


def tests_of_changes(
    workspace: "Workspace", graph: Graph, revision: str = "HEAD", *, with_unlikely: bool = False
) -> TestsToRun:
    """Of the working tree, unsaved text included. Raises UserError if git cannot compare."""
    texts, not_compared = texts_at(graph, workspace.index, revision)
    old = workspace.index.with_edits(graph, texts)
    gone = gone_definitions(old, graph, texts)
    old_names = old_names_still_written(graph, gone)
    selection = select_tests_of_changes(graph, changes_between(old, graph, texts), old_names, is_thorough=True)
    gaps = [f"{path} changed, but was not compared: {reason}." for path, reason in not_compared.items()]
    return _to_run(workspace, graph, selection, [*gaps, *unsought_old_names(gone)], with_unlikely)


def tests_of_targets(workspace: "Workspace", graph: Graph, asked: Asked, *, with_unlikely: bool = False) -> TestsToRun:
    meant = (node for target in asked.targets for node in (target.node, *target.overloads))
    code = dict.fromkeys(member for node in meant for member in with_members(graph, node))
    return _to_run(workspace, graph, select_tests(graph, list(code), is_thorough=True), asked.failures, with_unlikely)


def _to_run(
    workspace: "Workspace", graph: Graph, selection: Selection, gaps: Sequence[str], with_unlikely: bool
) -> TestsToRun:
    tests = [test.node for test in selection.tests + selection.unlikely * with_unlikely]
    commands, without_command = commands_for(TestProject(graph, workspace.root), tests)
    left_out = 0 if with_unlikely else len(selection.unlikely)
    return TestsToRun(tests, commands, without_command, gaps, left_out)
