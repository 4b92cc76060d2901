"""The Changes view: what differs from the last commit, what that broke, and what else it can affect."""

from collections.abc import Iterator, Sequence

from synapses.breaks.use import BrokenUse
from synapses.editor.card_markdown import label_of
from synapses.editor.items import Item, as_label, group, joined, node_item, short_place
from synapses.editor.problems import spot_of_use
from synapses.editor.symbols import TEST_WALK_LIMIT, Spot, site_of
from synapses.editor.wiring import route_item
from synapses.graph.graph import Graph
from synapses.model.errors import UserError
from synapses.query.changes import Change, affected_by, changes_between
from synapses.query.folders import files_of_tests
from synapses.query.impact import Impact, impact_of
from synapses.query.left_behind import LeftBehind
from synapses.query.old_names import gone_definitions, old_names_still_written, unsought_old_names
from synapses.query.reach.changed_code import select_tests_of_changes
from synapses.query.reach.selection import Selection
from synapses.query.usage import usage_of_changes
from synapses.rules.operations.broken_uses import since_commit
from synapses.workspace.workspace import Workspace

_CHANGE_ICONS = {"removed": "diff-removed", "renamed": "diff-renamed", "moved": "diff-renamed", "added": "diff-added"}


def change_items(workspace: Workspace, graph: Graph) -> list[Item]:
    """Empty only if all was compared and no code has changed."""
    try:
        (texts, not_compared), broken, problems = since_commit(workspace, graph)
    except UserError as error:
        return [_warning(str(error))]
    gaps = [*problems, *(f"{path} was not compared: {reason}" for path, reason in not_compared.items())]
    old = workspace.index.with_edits(graph, texts, linked=False)
    changes = changes_between(old, graph, texts, find_left_behind=False)
    changes = [change._replace(left_behind=_broken_by(graph, change, broken)) for change in changes]
    reported = {(use.file, use.line) for use in broken}
    gone = gone_definitions(old, graph, texts)
    old_names = old_names_still_written(graph, gone, reported)
    gaps += unsought_old_names(gone)
    tests = select_tests_of_changes(graph, changes, old_names, TEST_WALK_LIMIT)
    impact = impact_of(graph, usage_of_changes(graph, affected_by(changes)), depth=1, tests=tests)
    still_written = [
        Item(short_place(spot), as_label(mention.shown(graph)), "whole-word", spot.file, spot)
        for name in old_names
        for mention in name.mentions
        for spot in [Spot(mention.path, mention.line)]
    ]
    in_tests = files_of_tests(graph, {use.file for use in broken})
    entry_points = impact.entry_points.found
    gaps += ["The search for routes stopped at its limit, so there may be more."] * impact.entry_points.stopped_early
    only_routes = all(found.node.kind == "route" for found in entry_points)
    groups = [
        group("Broken", [_broken_item(use) for use in broken if use.file not in in_tests])._replace(expanded=True),
        group("Broken in tests", [_broken_item(use) for use in broken if use.file in in_tests]),
        group("Old name still written", still_written),
        group("Changed", [_change_item(graph, change) for change in changes]),
        group("Callers to look at", list(_caller_items(graph, impact, broken))),
        group("Routes" if only_routes else "Routes, jobs and pages", [route_item(graph, n) for n, *_ in entry_points]),
    ]
    shown = [each for each in groups if each.children]
    return [*map(_warning, gaps), *shown, *([_tests_item(tests)] if changes else [])]


def _broken_by(graph: Graph, change: Change, broken: Sequence[BrokenUse]) -> list[LeftBehind]:
    """The certain part of what it left behind. The rest would take linking the last commit, at every keystroke."""
    was = change.before and (change.before.file, change.before.qualified_name)
    own = [use for use in broken if (use.defined_in, use.definition) == was]
    return [LeftBehind(graph.node_at(use.file, use.line), use.line, False, use.message) for use in own]


def _warning(text: str) -> Item:
    return Item(as_label(text), icon="warning", tooltip=text)


def _broken_item(use: BrokenUse) -> Item:
    spot = spot_of_use(use)
    return Item(short_place(spot), use.message, "error", f"{use.message}\n{use.file}:{use.line}\n{use.code}", spot)


def _change_item(graph: Graph, change: Change) -> Item:
    before, after = change.before, change.after
    node = after or before
    assert node, "a change has at least one side"
    what: str = "new signature" if change.kind == "signature" else change.kind
    if before and change.kind in ("renamed", "moved"):
        what = f"was {before.name}" if change.kind == "renamed" else f"was in {before.file}"
    item = node_item(node)._replace(icon=_CHANGE_ICONS.get(change.kind, "diff-modified"))
    if before and after and change.kind == "signature":
        item = item._replace(tooltip=f"{item.tooltip}\nWas: {before.signature}\nNow: {after.signature}")
    if not after:
        item = item._replace(spot=Spot(node.file, node.start_line) if node.file in graph.files else None)
    return item._replace(description=joined(what, item.description))


def _caller_items(graph: Graph, impact: Impact, broken: Sequence[BrokenUse]) -> Iterator[Item]:
    """Those that are certainly broken are listed as such, and routes have their own group."""
    reported = {(use.file, use.line) for use in broken}
    for found in (*impact.proven, *impact.possible):
        edges = [edge for edge in found.edges if not edge.is_import and (found.node.file, edge.line) not in reported]
        if edges and found.node.kind not in ("route", "event"):
            item = node_item(found.node, site_of(graph, edges[0]))
            used = f"{'May use' if found.possible else 'Uses'} {label_of(graph.node(edges[0].target))}"
            description = joined("possible" * found.possible, item.description)
            yield item._replace(description=description, tooltip=f"{used}\n{item.tooltip}")
    for node in impact.implementations:
        item = node_item(node)
        yield item._replace(description=joined("overrides it", item.description))


def _tests_item(selection: Selection) -> Item:
    if not selection.tests and selection.stopped_early:
        return Item("Tests", "none nearby", tooltip="The button looks further, and runs what it finds.", role="tests")
    if not selection.tests:
        return Item("Tests", "none found", tooltip="No test is known to reach the change. One may still run it.")
    listed = group("Tests", [node_item(found.node) for found in selection.tests])._replace(role="tests")
    return (
        listed._replace(description=f"{listed.description} nearest; the button runs all")
        if selection.stopped_early
        else listed
    )
