"""The tests of some code, or of a diff, with the commands that run them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from synapses.graph.graph import Graph
from synapses.model.graph import Node
from synapses.query.changes import affected_by, changes_between
from synapses.query.impact import impact_of
from synapses.query.revision import texts_at
from synapses.query.runners.command import Command
from synapses.query.runners.commands import commands_for
from synapses.query.usage import usage_of_changes

if TYPE_CHECKING:
    from synapses.workspace.workspace import Workspace


class TestsToRun(NamedTuple):
    tests: list[Node]
    """The likeliest first."""
    commands: list[Command]
    without_command: list[Node]
    gaps: Sequence[str] = ()
    """A sentence for each reason why there may be more."""


def tests_of_changes(workspace: "Workspace", graph: Graph, revision: str = "HEAD") -> TestsToRun:
    """Of the working tree, unsaved text included. Raises UserError if git cannot compare."""
    texts, not_compared = texts_at(graph, workspace.index, revision)
    changes = changes_between(workspace.index.with_edits(graph, texts), graph, texts)
    tests = [found.node for found in impact_of(graph, usage_of_changes(graph, affected_by(changes))).tests]
    gaps = [f"{path} changed, but was not compared: {reason}." for path, reason in not_compared.items()]
    return TestsToRun(tests, *commands_for(graph, workspace.root, tests), gaps)
