"""Search results: each hit's place, its signature, and why it matched."""

from collections.abc import Mapping
from itertools import pairwise

from synapses.graph.graph import Graph
from synapses.model.graph import CONTAINER_KINDS, DATA_KINDS
from synapses.model.secrets import is_named_like_a_secret, without_secrets
from synapses.query.search.hits import Hit, Results
from synapses.query.sites import condition_above
from synapses.render.entities import constants_lines, described, located, name_and_line, summary_text
from synapses.render.source import source_to_read
from synapses.render.text import Page, code, escape, listed, shorten, size_of

_NOTE = 80
_LINE_LENGTH = 140
_LINES_SHOWN = 3
_HITS_IN_FULL = 4
_SOURCE_LENGTH = 2000


def render_results(graph: Graph, query: str, results: Results, summaries: Mapping[int, str], characters: int) -> str:
    if not results.hits:
        return f"Nothing matches {code(shorten(query, 200))}. Try other words, a part of the name, or fewer filters."
    page = Page(characters)
    in_full = 1 if results.has_clear_leader else _HITS_IN_FULL
    entries = [
        _entry(graph, number, hit, summaries) if number <= in_full else [_name_only(number, hit, earlier)]
        for number, (earlier, hit) in enumerate(pairwise([results.hits[0], *results.hits]), 1)
    ]
    # The last hits lose their detail before any hit is left out.
    excess = sum(map(size_of, entries)) - (page.room - _NOTE)
    for entry in reversed(entries):
        if excess > 0:
            excess -= size_of(entry[1:])
            del entry[1:]
    shown = next((count for count, entry in enumerate(entries) if not page.add(*entry, keep=_NOTE)), len(entries))
    if left_out := results.left_out + len(entries) - shown:
        page.add(f"\nLeft out: at least {left_out:,} more. Raise limit, or filter by path or kind.")
    if results.has_clear_leader:
        _add_source(page, graph, results.hits[0])
    return page.text()


def _add_source(page: Page, graph: Graph, hit: Hit) -> None:
    """It saves the next call."""
    node, title = hit.node, "\nSource of 1:"
    is_secret = node.kind in DATA_KINDS and is_named_like_a_secret(node.name)
    if node.kind not in CONTAINER_KINDS and not is_secret:
        room = min(page.room - size_of([title, ""]), _SOURCE_LENGTH)
        if text := source_to_read(graph, node, room, focus=hit.lines[0] if hit.lines else 0):
            page.add(title, text)
            page.add(*constants_lines(graph, [node]))


def _why(hit: Hit) -> str:
    if hit.source:
        return f"reached from {code(shorten(hit.source.qualified_name or hit.source.file, _LINE_LENGTH))}"
    return f"has {escape(listed(hit.words, 8))}" if hit.words and hit.reason == "words" else hit.reason


def _name_only(number: int, hit: Hit, earlier: Hit) -> str:
    node = hit.node
    place = name_and_line(node) if node.parent and node.file == earlier.node.file else located(node)
    notes = ["test"] * node.is_test + [_why(hit)] * (hit.reason not in ("words", "near other hits"))
    return f"{number}. {place}{':1' * (not node.parent)}{f' ({listed(notes, 2)})' * bool(notes)}"


def _entry(graph: Graph, number: int, hit: Hit, summaries: Mapping[int, str]) -> list[str]:
    node = hit.node
    place = f"{code(node.file)} {described(node)}" if node.parent else f"{code(node.file)}:1"
    lines = [f"{number}. {place} ({node.kind}{', test' * node.is_test}; {_why(hit)})"]
    if summary := summaries.get(node.id, node.summary):
        lines.append(f"   {summary_text(summary)}")
    text = graph.lines(node.file) if hit.lines else []
    quoted = [line for line in hit.lines[:_LINES_SHOWN] if not summary or summary[:40] not in text[line - 1]]
    quoted = sorted({*quoted, *filter(None, (condition_above(graph, node, line) for line in quoted[:1]))})
    lines += [f"   {line}: {code(shorten(without_secrets(text[line - 1].strip()), _LINE_LENGTH))}" for line in quoted]
    if others := [str(line) for line in hit.lines[_LINES_SHOWN:]]:
        lines.append(f"   also lines {listed(others, 10)}")
    return lines
