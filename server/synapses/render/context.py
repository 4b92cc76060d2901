"""The answer of get_context for an intent: the target's source, what is known of it, and the code around it."""

from collections import Counter
from collections.abc import Mapping, Sequence

from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, ERROR_PATH, EdgeKind, Node
from synapses.query.carve import Carving, Neighbour
from synapses.query.links import Relation
from synapses.query.members import with_members
from synapses.render.entities import described, heading, name_and_line, source, summary_text, with_sites
from synapses.render.listing import Listing
from synapses.render.outline import outline_lines
from synapses.render.text import Page, code, counted, listed, shorten, size_of

Section = tuple[str, list[str]]

_TITLES = {
    Relation.LINKED: "Manual links",
    Relation.CALLER: "Callers",
    Relation.POSSIBLE_CALLER: "Possible callers (matched by name only)",
    Relation.BASE: "Extends or overrides",
    Relation.IMPLEMENTATION: "Implementations",
    Relation.USER: "Used by",
    Relation.IMPORTER: "Imported by",
    Relation.CALLEE: "Calls",
    Relation.POSSIBLE_CALLEE: "May call (matched by name only)",
    Relation.USED: "Uses",
    Relation.IMPORTED: "Imports",
    Relation.DATA_SOURCE: "Gets data from",
    Relation.DATA_SINK: "Its result goes to",
    Relation.TEST: "Tests",
    Relation.INDIRECT: "Further out",
    Relation.NEARBY: "Next to it",
    Relation.SIMILAR: "Similar code",
}
_MORE = "Also related"
_NOUNS = {
    Relation.CALLER: "caller",
    Relation.POSSIBLE_CALLER: "possible caller",
    Relation.IMPLEMENTATION: "implementation",
    Relation.USER: "user",
    Relation.IMPORTER: "importer",
    Relation.CALLEE: "callee",
    Relation.TEST: "test",
}
# These have a site in their own code that leads to the target.
_WITH_SITES = (Relation.CALLER, Relation.POSSIBLE_CALLER, Relation.USER, Relation.IMPORTER, Relation.TEST)
# Whose source each intent reads, if there is room.
_WORTH_READING = {
    "modify": (Relation.BASE, Relation.IMPLEMENTATION, Relation.CALLEE, Relation.CALLER),
    "debug": (Relation.CALLEE, Relation.DATA_SOURCE, Relation.CALLER),
    "review": (Relation.BASE, Relation.IMPLEMENTATION, Relation.TEST),
    "add": (Relation.NEARBY, Relation.SIMILAR, Relation.IMPLEMENTATION, Relation.INDIRECT),
    "understand": (Relation.CALLEE, Relation.BASE),
    "plan": (),
}
_CHARACTERS_PER_NEIGHBOUR = 250
_CHARACTERS_PER_SOURCE = 2500
_FOOTER = 170


def neighbours_for(characters: int) -> int:
    """How many neighbours an answer of that size can use."""
    return max(60, characters // 100)


def overloads_section(graph: Graph, overloads: Sequence[Node], characters: int) -> Section:
    """The source of each where that is short, else its signature."""
    room = characters // (6 * max(len(overloads), 1))
    entries = [
        f"- {name_and_line(node)}\n{whole}" if len(whole := source(graph, node)) <= room else f"- {described(node)}"
        for node in overloads
    ]
    return "Other definitions of the same name", entries


def render_context(
    graph: Graph,
    carving: Carving,
    intent: str,
    characters: int,
    sections: Sequence[Section] = (),
    summaries: Mapping[int, str] | None = None,
    focus: int = 0,
) -> tuple[str, list[Neighbour]]:
    """The Markdown, and the neighbours that it shows.

    `sections` go between the source and the neighbours. `focus` is a line that must be shown if the source is cut.
    """
    target, summaries = carving.target, summaries or {}
    page = Page(characters)
    page.add_shortened(f"# {heading(target)}, to {intent}")
    if target.id in summaries:
        page.add(summary_text(summaries[target.id]), keep=_FOOTER)
    notes = Page(max(page.room - _FOOTER, 0) * 3 // 10)
    notes_left_out = sum(notes.add_section(title, lines) == len(lines) for title, lines in sections if lines)
    available = page.room - _FOOTER - size_of([notes.text()])
    share = 1 if not carving.neighbours else 0.2 if intent == "plan" else 0.45
    body = _body(graph, target, intent, int(available * share), focus)
    listing = Listing(available - len(body) - 1, [*_TITLES.values(), _MORE])

    ranked = carving.neighbours
    leading = ranked[: max(characters // _CHARACTERS_PER_NEIGHBOUR, 4)]
    # Whoever changes code must see all that calls it, unless that would crowd out everything else.
    if carving.totals[Relation.CALLER] <= max(len(leading) // 3, 3):
        leading += [found for found in ranked[len(leading) :] if found.relation == Relation.CALLER]
    leading = [found for found in leading if listing.put_name(_title(found), found.node)]
    if intent == "add":
        _add_sources(graph, listing, leading, intent, 2)
    with_sites_first = sorted(leading, key=lambda found: found.relation not in _WITH_SITES)
    _add_detail(graph, listing, target, with_sites_first[: len(leading) // 3 + 1], summaries, 0)
    if intent != "plan":
        longer = _body(graph, target, intent, len(body) + listing.room * 4 // 5, focus)
        listing.room -= len(longer) - len(body)
        body = longer
    rest = [found for found in ranked if found.distance == 1 and not listing.has(_title(found), found.node)]
    rest.sort(key=lambda found: (not found.node.parent, found.relation not in _NOUNS))
    _add_detail(graph, listing, target, with_sites_first, summaries, min(50 * len(rest), characters // 12))
    more = [found for found in rest if listing.put_name(_MORE, found.node, f" ({_noun(found)})")]
    _add_sources(graph, listing, leading, intent, characters // _CHARACTERS_PER_SOURCE)

    page.add(*filter(None, [body, notes.text(), *listing.lines()]))
    page.add_shortened(_footer(graph, carving, leading + more, bool(body), notes_left_out))
    return page.text().rstrip("\n"), leading + more


def _body(graph: Graph, target: Node, intent: str, characters: int, focus: int) -> str:
    """The source. Of a class or a file that does not fit, its outline says more than its first lines."""
    members = with_members(graph, target)[1:]
    elsewhere = [node for node in members if not target.start_line <= node.line <= target.end_line]
    if target.kind in CALLABLE_KINDS or not members or focus > target.line:
        return source(graph, target, characters, focus)
    size = size_of(graph.lines(target.file)[target.start_line - 1 : target.end_line]) + 30
    if size <= characters and intent != "plan":
        text, members = source(graph, target, characters), elsewhere
    else:
        before_members = max(min(node.start_line for node in members) - 1, target.line)
        opening = target._replace(end_line=min(before_members, target.end_line))
        text = source(graph, opening) if target.parent else ""
        if len(text) > characters // 4:
            text = described(target, target.summary)
            text = text if len(text) < characters else ""
    return "\n".join(filter(None, [text, *outline_lines(graph, target, members, characters - len(text) - 1)]))


def _title(found: Neighbour) -> str:
    return _TITLES[found.relation]


def _noun(found: Neighbour) -> str:
    return found.relation.replace("_", " ")


def _add_detail(
    graph: Graph, listing: Listing, target: Node, shown: Sequence[Neighbour], summaries: Mapping[int, str], keep: int
) -> None:
    for found in shown:
        if listing.is_brief(_title(found), found.node):
            listing.put(_title(found), found.node, _entry(graph, target, found, summaries), keep=keep)


def _entry(graph: Graph, target: Node, found: Neighbour, summaries: Mapping[int, str]) -> str:
    node = found.node
    if found.relation in _WITH_SITES and found.edges:
        text = with_sites(graph, node, [edge.line for edge in found.edges])
        if node.name == target.name and any(
            edge.kind == EdgeKind.OVERRIDES and edge.target == target.id for edge in graph.outgoing(node.id)
        ):
            return f"{text} (overrides it)"
        return text + (" (on an error path)" if all(edge.flags & ERROR_PATH for edge in found.edges) else "")
    if found.relation == Relation.SIMILAR:
        return f"{name_and_line(node)} also has {', '.join(map(code, found.shared))}"
    if found.via:
        return f"{name_and_line(node)} through {code(shorten(found.via.qualified_name, 60))}"
    return described(node, summaries.get(node.id, "" if found.relation == Relation.NEARBY else node.summary))


def _add_sources(graph: Graph, listing: Listing, leading: Sequence[Neighbour], intent: str, limit: int) -> None:
    readable = [found for found in leading if found.relation in _WORTH_READING[intent] and found.node.parent]
    longest = 20 if intent == "modify" else 50
    for found in readable[: 3 * limit]:
        node = found.node
        if limit and node.end_line - node.line < longest and (node.kind in CALLABLE_KINDS or intent == "add"):
            lines = [edge.line for edge in found.edges] if found.relation in _WITH_SITES else []
            at = f" at {listed([str(line) for line in dict.fromkeys(lines)], 6)}" if lines else ""
            limit -= listing.put(_title(found), node, f"{name_and_line(node)}{at}\n{source(graph, node)}")


def _footer(
    graph: Graph, carving: Carving, shown: Sequence[Neighbour], has_source: bool, sections_left_out: int
) -> str:
    missing = carving.totals - Counter(found.relation for found in shown if found.distance == 1)
    parts = [counted(missing.pop(relation), noun) for relation, noun in _NOUNS.items() if relation in missing]
    parts += [counted(missing.total(), "other link")] if missing else []
    parts += [counted(sections_left_out, "section")] if sections_left_out else []
    parts += [] if has_source else ["the source"]
    used = graph.incoming(carving.target.id) or any(carving.totals[relation] for relation in _WITH_SITES)
    notice = (
        "" if used or carving.target.kind not in CALLABLE_KINDS else "\nNothing in the project is known to call it."
    )
    return notice + (f"\nLeft out: {', '.join(parts)}. Raise token_budget, or use get_impact." if parts else "")
