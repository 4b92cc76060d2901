"""The answer of get_impact. The counts at the top are always complete; the lists below give what fits."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.graph import EdgeKind, Node
from synapses.query.changes import Change
from synapses.query.dependants import Dependant
from synapses.query.impact import NODE_LIMIT, Impact
from synapses.render.entities import described, located, name_and_line, site, with_sites
from synapses.render.listing import Listing
from synapses.render.text import Page, code, counted, shorten, size_of

_FOOTER = 200
_DIRECT = "Direct callers and users"
_DISPATCHED = "Callers through an interface or base method"
_POSSIBLE = "Possible callers (matched by name only)"
_IMPLEMENTATIONS = "Implementations"
_OVERRIDDEN = "Overrides or implements"
_TESTS = "Tests to run"
_UNRESOLVED = "Unresolved calls of the same name"


class _Item(NamedTuple):
    section: str
    node: Node
    lines: list[int]
    note: str = ""


def render_impact(graph: Graph, title: str, impact: Impact, characters: int, changes: Sequence[Change] = ()) -> str:
    page = Page(characters)
    page.add_shortened(f"# Impact of {title}")
    page.add_shortened(_totals(impact))
    _add_changes(graph, page, changes)
    near, far = _items(graph, impact)
    sections = [_DIRECT, _DISPATCHED, _IMPLEMENTATIONS, _OVERRIDDEN, *dict.fromkeys(item.section for item in far)]
    listing = Listing(
        page.room - _FOOTER, [*(title for title in sections if title != _UNRESOLVED), _POSSIBLE, _TESTS, _UNRESOLVED]
    )
    # Names of the near, then their code, and only then the far; but each step leaves the next a little room.
    shown = [item for item in _in_turns(near) if listing.put_name(item.section, item.node, item.note)]
    room_for_far = min(60 * len(far), characters // 5)
    for item in sorted(shown, key=lambda item: (item.section == _TESTS, item.section != _DIRECT)):
        if not listing.put(item.section, item.node, _entry(graph, item), keep=room_for_far):
            break
    further = [item for item in far if listing.put_name(item.section, item.node)]
    for item in further:
        if not listing.put(item.section, item.node, _entry(graph, item)):
            break
    page.add(*listing.lines())
    left_out = Counter(item.section for item in near + far) - Counter(item.section for item in shown + further)
    if left_out:
        counts = ", ".join(f"{count:,} under “{section.partition(' (')[0]}”" for section, count in left_out.items())
        detailed = f"\nLeft out: {counts}. Raise token_budget."
        if not page.add(detailed):
            page.add_shortened(f"\nLeft out: {left_out.total():,} in all. Raise token_budget.")
    return page.text()


def _totals(impact: Impact) -> str:
    direct = sum(found.distance == 1 for found in impact.proven)
    tests = impact.tests
    text = (
        f"Proven: {direct:,} direct, {len(impact.proven) - direct:,} further out. Possible: {len(impact.possible):,}. "
        f"Tests: {len(tests):,} in {counted(len({test.node.file for test in tests}), 'file')}. "
        f"Unresolved calls of the same name: {len(impact.unresolved):,}."
    )
    return text + f" The walk stopped at {NODE_LIMIT:,} definitions, so more lie further out." * impact.stopped_early


def _items(graph: Graph, impact: Impact) -> tuple[list[_Item], list[_Item]]:
    def item(section: str, found: Dependant, note: str = "") -> _Item:
        in_code = [edge for edge in found.edges if not edge.manual]
        own_sites = [edge for edge in in_code if edge.source == found.node.id and edge.kind != EdgeKind.CONTAINS]
        note += " (linked with annotate)" * (not in_code)
        return _Item(section, found.node, [edge.line for edge in own_sites], note)

    direct = [found for found in impact.proven if found.distance == 1]
    # An import is not where anything happens, so files come after functions.
    direct.sort(key=lambda found: (found.dispatched, not found.node.parent))
    near = [item(_DISPATCHED if found.dispatched else _DIRECT, found) for found in direct]
    near += [_Item(_IMPLEMENTATIONS, node, []) for node in impact.implementations]
    near += [_Item(_OVERRIDDEN, node, []) for node in impact.overridden]
    near += [item(_POSSIBLE, found) for found in impact.possible]
    near += [item(_TESTS, found, " (possibly)" * found.possible) for found in impact.tests]
    far = [item(f"At distance {found.distance}", found) for found in impact.proven if found.distance > 1]
    unresolved: dict[int, list[int]] = {}
    for end in impact.unresolved:
        unresolved.setdefault(end.source, []).append(end.line)
    return near, far + [_Item(_UNRESOLVED, node, unresolved[i]) for i, node in graph.nodes(unresolved).items()]


def _in_turns(items: Sequence[_Item]) -> list[_Item]:
    """So that a long section cannot crowd out the others. Direct callers get most turns."""
    taken: Counter[str] = Counter()
    turns = []
    for item in items:
        taken[item.section] += 1
        turns.append(taken[item.section] * (1 if item.section == _DIRECT else 4))
    return [items[position] for position in sorted(range(len(items)), key=turns.__getitem__)]


def _entry(graph: Graph, item: _Item) -> str:
    if item.section in (_IMPLEMENTATIONS, _OVERRIDDEN):
        return described(item.node)
    return (with_sites(graph, item.node, item.lines) if item.lines else name_and_line(item.node)) + item.note


def _add_changes(graph: Graph, page: Page, changes: Sequence[Change]) -> None:
    """What was left behind comes before all else, with its code if that fits and by line number if not."""
    keep = max(page.room // 5, _FOOTER)
    broken = [change for change in changes if change.left_behind]
    lines = [line for change in broken for line in _left_behind(graph, change, with_code=True)]
    if size_of(lines) > page.room - keep:
        lines = [line for change in broken for line in _left_behind(graph, change, with_code=False)]
    page.add_section("Left behind", lines, keep=keep)
    others = [f"- {_change(change)}" for change in changes if not change.left_behind]
    page.add_section("Changed", others, keep=max(page.room // 2, _FOOTER))


def _left_behind(graph: Graph, change: Change, *, with_code: bool) -> Iterator[str]:
    what = "these are unchanged, so check them" if change.kind == "signature" else "still used here"
    yield f"- {_change(change)}; {what}:"
    for path, sites in groupby(change.left_behind, key=lambda found: found.node.file):
        if with_code:
            for node, line, possible in sites:
                yield f"  - {located(node)} at {site(graph, path, line)}" + " (possibly)" * possible
        else:
            places = (name_and_line(node, line) + " (possibly)" * possible for node, line, possible in sites)
            yield f"  - {code(path)} {', '.join(places)}"


def _change(change: Change) -> str:
    before, after = change.before, change.after
    if before and after and change.kind == "signature":
        was, now = (code(shorten(node.signature, 160)) for node in (before, after))
        return f"{located(after)} changed its signature from {was} to {now}"
    if before and after and change.kind in ("renamed", "moved"):
        return f"{code(before.key)} was {change.kind} to {located(after)}"
    node = after or before
    assert node, "a change has at least one side"
    return f"{located(node)} was {change.kind}"
