"""The tests to run after a diff."""

from collections.abc import Sequence

from synapses.graph.graph import Graph
from synapses.query.changes import Change
from synapses.query.members import with_members
from synapses.query.old_names import OldName
from synapses.query.reach.selection import Selection, select_tests


def select_tests_of_changes(
    graph: Graph,
    changes: Sequence[Change],
    old_names: Sequence[OldName],
    limit: int | None = None,
    *,
    is_thorough: bool = False,
) -> Selection:
    changed = []
    for change in changes:
        if node := change.after:
            # A file is modified when its top level is, and its definitions have changes of their own.
            changed += [node] if change.kind == "modified" and not node.parent else with_members(graph, node)
    broken = [site.node for change in changes if change.kind != "signature" for site in change.left_behind]
    naming = (each for old_name in old_names for each in old_name.mentions if each.reads_as_code)
    broken += (graph.node_at(each.path, each.line) for each in naming if each.path in graph.files)
    return select_tests(
        graph, list(dict.fromkeys(changed)), list(dict.fromkeys(broken)), limit, is_thorough=is_thorough
    )
