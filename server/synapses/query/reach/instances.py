"""Where the objects of a type come from. A method runs only in a test that, at some remove, makes an object with it."""

import re

from synapses.graph.graph import Graph
from synapses.model.edge_kinds import EdgeFamily
from synapses.model.graph import CALLABLE_KINDS, CONSTRUCTOR, TYPE_KINDS, Edge, EdgeKind, Node
from synapses.query.reach.site_text import is_required
from synapses.query.unseen_callers import active_decorators

_BEFORE_A_TYPE = re.compile(
    rb"\b(?:isinstance|issubclass|instanceof|except|catch|cast)\b|(?:\w:|->|\|)\s*[\w\[., \"]*$"
)
_RUN_AS_A_SCRIPT = re.compile(r"if __name__ ==")


def owner_of(graph: Graph, member: Node) -> Node | None:
    """The type that has it, wherever the language lets it be declared."""
    if (parent := graph.node(member.parent)).kind in TYPE_KINDS:
        return parent
    if member.kind != "method":
        return None
    return next((graph.node(edge.target) for edge in graph.outgoing(member.id) if edge.kind == EdgeKind.RECEIVES), None)


def subtypes_of(graph: Graph, type_node: Node) -> list[Node]:
    edges = graph.incoming(type_node.id)
    return list(graph.nodes(edge.source for edge in edges if edge.kind.family == EdgeFamily.INHERITANCE).values())


def inheritors_of(graph: Graph, member: Node, owner: Node) -> list[Node]:
    """The owner, and those of its subtypes that have this member and not an override."""
    overrides = graph.nodes(edge.source for edge in graph.incoming(member.id) if edge.kind == EdgeKind.OVERRIDES)
    found, seen = [owner], {owner.id, *(other.id for one in overrides.values() if (other := owner_of(graph, one)))}
    for each in found:
        fresh = [subtype for subtype in subtypes_of(graph, each) if subtype.id not in seen]
        seen.update(subtype.id for subtype in fresh)
        found += fresh
    return found


def sites_making(graph: Graph, type_node: Node) -> list[Edge]:
    """Those that construct it, hand it over as a value, or are routes that it serves."""
    members = graph.children(type_node)
    own = {member.id for member in members}
    named = (edge for edge in graph.incoming(type_node.id) if edge.kind.runs_target or edge.source not in own)
    edges = [edge for edge in named if _may_make(graph, edge)]
    for member in members:
        if member.kind == "method":
            # In Python a call of an inherited constructor also names its own class, so that is among the edges above.
            is_constructor = member.flags & CONSTRUCTOR and member.language != "python"
            kind = EdgeKind.CALLS if is_constructor else EdgeKind.HANDLED_BY
            edges += [edge for edge in graph.incoming(member.id) if edge.kind == kind]
    return edges


def is_made_unseen(graph: Graph, type_node: Node, sites: list[Edge]) -> bool:
    """By a container, by its name, or as a module loads. Then any test may meet an object of this product type."""
    if not sites:
        return not subtypes_of(graph, type_node)
    makers = graph.nodes(site.source for site in sites)
    in_product = [site for site in sites if not makers[site.source].is_test]
    if not in_product:
        return bool(active_decorators(graph, type_node)) or not type_node.exported
    return any(not makers[site.source].parent and not _is_in_a_script(graph, site) for site in in_product)


def _may_make(graph: Graph, edge: Edge) -> bool:
    if edge.kind != EdgeKind.REFERENCES or edge.manual:
        return edge.kind.runs_target
    if edge.is_import or is_required(graph, edge):
        return False
    user = graph.node(edge.source)
    if (
        user.kind in CALLABLE_KINDS
        and edge.line == user.line
        and user.end_line > user.line
        and user.language != "python"
    ):
        return False
    lines = graph.lines(user.file)
    before = lines[edge.line - 1].encode()[: edge.column] if edge.line <= len(lines) else b""
    return not _BEFORE_A_TYPE.search(before)


def _is_in_a_script(graph: Graph, site: Edge) -> bool:
    return any(map(_RUN_AS_A_SCRIPT.match, graph.lines(graph.path_of(site.source))[: site.line]))
