"""What a diff changed, and what it left behind."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from synapses.graph.graph import Graph
from synapses.model.graph import file_id_of
from synapses.query.changes import Change
from synapses.query.old_names import OldName
from synapses.render.allowance import Allowance
from synapses.render.entities import code_at, located, name_and_line
from synapses.render.mentions import mention_lines, mentions_data, unsearched_lines
from synapses.render.text import Page, code, counted, shorten, size_of

_FOOTER = 200
_LEAST_FOR_A_NAME = 400


def add_changes(
    graph: Graph, page: Page, changes: Sequence[Change], old_names: Sequence[OldName], allowance: Allowance
) -> set[tuple[int, int]]:
    """What was left behind comes before all else, with its code if that fits and by line number if not.

    Gives the file's id and the line of each such site, if all were listed.
    """
    keep = max(page.room // (3 if old_names else 5), _FOOTER)
    broken = [change for change in changes if change.left_behind]
    lines = [line for change in broken for line in _left_behind(graph, change, with_code=True)]
    if size_of(lines) > page.room - keep:
        lines = [line for change in broken for line in _left_behind(graph, change, with_code=False)]
    left_out = page.add_section("Left behind", lines, keep=keep)
    page.add(*old_name_lines(graph, old_names, allowance, page.room * 2 // 3))
    others = [f"- {_change(change)}" for change in changes if not change.left_behind]
    page.add_section("Changed", others, keep=max(page.room // 2, _FOOTER))
    sites = () if left_out else (site for change in broken for site in change.left_behind)
    return {(file_id_of(site.node.id), site.line) for site in sites}


def old_name_lines(graph: Graph, old_names: Sequence[OldName], allowance: Allowance, room: int) -> list[str]:
    """Where the names of renamed and removed definitions are still written."""
    page = Page(room)
    for position, (gone, mentions, unsearched) in enumerate(old_names):
        share = min(max(page.room // (len(old_names) - position), _LEAST_FOR_A_NAME), page.room - _FOOTER // 2)
        name = code(shorten(gone.name, 80))
        opening = [f"## The old name {name} is still written on {counted(len(mentions), 'line')}"]
        opening += unsearched_lines(unsearched)
        if size_of(opening) > share:
            page.add_shortened(f"Left out: {counted(len(old_names) - position, 'more old name')} still written.")
            break
        page.add(*opening, *mention_lines(graph, mentions, allowance, share - size_of(opening)))
    return page.lines


def old_names_data(old_names: Sequence[OldName]) -> list[dict[str, object]]:
    return [{"name": each.gone.name, "mentions": mentions_data(each.mentions)} for each in old_names]


def _left_behind(graph: Graph, change: Change, *, with_code: bool) -> Iterator[str]:
    has_misfits = any(site.reason for site in change.left_behind)
    what = "these no longer fit" if has_misfits else "these are unchanged, so check them"
    what = what if change.kind == "signature" else "still used here"
    yield f"- {_change(change)}; {what}:"
    for path, sites in groupby(change.left_behind, key=lambda found: found.node.file):
        places = [
            name_and_line(node, line)
            + (f" {code_at(graph, path, line)}" if with_code else "")
            + " (possibly)" * (possible or (has_misfits and not reason))
            for node, line, possible, reason in sites
        ]
        if with_code:
            yield from (f"  - {code(path)}", *(f"    - {place}" for place in places))
        else:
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
