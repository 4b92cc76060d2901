"""The side bar's Context and Violations, and the lists behind the search boxes."""

from collections import defaultdict

from synapses.editor.card import card_for
from synapses.editor.items import Item, group, joined, node_item, short_place
from synapses.editor.knowledge_views import claim_item, record_item
from synapses.editor.symbols import Spot
from synapses.editor.wiring import route_item
from synapses.extract.search_terms import terms
from synapses.graph.graph import Graph
from synapses.model.graph import Node
from synapses.query.endpoints import endpoints
from synapses.query.search.find import search_words
from synapses.query.search.scope import search_scope
from synapses.rules.violation import Violation, in_order
from synapses.workspace.workspace import Workspace

_HITS = 30
_LONGEST_QUERY = 1000


def context_items(workspace: Workspace, graph: Graph, node: Node) -> list[Item]:
    card = card_for(workspace, graph, node)
    summaries = [Item("", text, tooltip=text) for text in (node.summary, card.model_summary, card.why_it_runs) if text]
    rules = [Item(rule.id, rule.description or rule.summary, "law", rule.summary) for rule in card.rules]
    groups = [
        group(title, [node_item(entry.node, Spot(entry.node.file, *entry[1:])) for entry in entries], is_counted)
        for title, entries, is_counted in card.groups
    ]
    return [
        node_item(node),
        *summaries,
        *map(claim_item, card.claims),
        *map(record_item, card.records),
        *groups,
        *([group("Rules", rules)] if rules else []),
    ]


def search_items(workspace: Workspace, query: str) -> list[Item]:
    """Unlike the search tool, it records no gap when nothing is found: a half-typed word is no question."""
    query = query[:_LONGEST_QUERY]
    vector = workspace.brain.embed_query(query) if terms(query) else None
    with workspace.reading(check_disk=False) as graph:
        by_meaning = workspace.brain.nearest(graph, vector, _HITS)
        hits = search_words(graph, query, _HITS, search_scope(graph), by_meaning).hits if terms(query) else []
        return [
            node_item(node)._replace(description=f"{node.file}:{node.line}", tooltip=node.summary)
            for node in (hit.node for hit in hits)
        ]


def route_items(workspace: Workspace, graph: Graph) -> list[Item]:
    return [route_item(graph, endpoint.route) for endpoint in endpoints(graph)]


def violations_shown(workspace: Workspace, graph: Graph) -> tuple[Violation, ...]:
    """What `synapses check` lists. The side bar and the status bar count the same."""
    mistakes = [Violation("settings", "error", *problem) for problem in workspace.rules.problems()]
    return in_order([*mistakes, *workspace.rules.report(graph).shown])


def violation_items(workspace: Workspace, graph: Graph) -> list[Item]:
    """A rule that an agent added is listed even while it is kept, since no file shows it."""
    by_rule = defaultdict(list)
    for found in violations_shown(workspace, graph):
        chain = [
            Item(step.text, short_place(Spot(*step[:4])), "arrow-small-right", spot=Spot(*step[:4]))
            for step in found.chain
        ]
        spot = Spot(found.file, found.line, found.column, found.length)
        item = Item(short_place(spot), found.message, found.severity, found.message, spot, children=chain)
        by_rule[found.rule].append(item._replace(expanded=False))
    groups = {rule: group(rule, items)._replace(icon="law") for rule, items in by_rule.items()}
    for rule, author in workspace.rules.active():
        if author is not None:
            listed = groups.get(rule.id, Item(rule.id, "kept", "law"))
            description = joined(listed.description, f"added by {author}")
            groups[rule.id] = listed._replace(
                description=description, tooltip=rule.description, role="addedRule", name=rule.id
            )
    return list(groups.values())
