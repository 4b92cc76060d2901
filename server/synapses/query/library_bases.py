"""The bases of a type that are outside the project. The graph has no node for them, so they are read from its text."""

import re
from collections.abc import Callable, Collection
from functools import cache

from synapses.graph.graph import Graph
from synapses.graph.name_sites import loose_imports_and_calls
from synapses.languages.catalog import language_named
from synapses.model.edge_kinds import EdgeFamily
from synapses.model.graph import IMPLIED, POSSIBLE, TYPE_KINDS, Edge, EdgeKind, Node, Outcome
from synapses.query.members import with_bases

_INERT_BASES = frozenset({"object", "Object", "ABC", "ABCMeta", "Generic", "Protocol", "Sized", "Send", "Sync"})
_BRACKETED = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\w+\s*=\s*[\w.]+|(?<=\w)\([^()]*\)|\bwhere\b.*|\bpermits\b.*")
_OPENS_BASES = re.compile(r"\s*(?:\([^()]*\)\s*(?=:|extends|implements))?(?:\(|:|<|extends\b|implements\b)(.*)")
_BASE_NAME = re.compile(r"[A-Za-z_][\w.\\]*(?:::\w+)*")
_NAME_SEPARATOR = re.compile(r"\W+")
_NOT_BASES = frozenset({"extends", "implements", "with", "public", "private", "protected", "virtual", "by"})


def library_bases(graph: Graph, type_node: Node) -> list[str]:
    """The bases, at any remove, that are not in the project, as their subtypes spell them."""
    found = []
    for each in graph.nodes(with_bases(graph, [type_node])).values():
        edges = [edge for edge in graph.outgoing(each.id) if edge.kind.family == EdgeFamily.INHERITANCE]
        # A protocol that it merely fits is not among the bases that are written.
        edges = [edge for edge in edges if not edge.flags & IMPLIED]
        known = {base.name for base in graph.nodes(edge.target for edge in edges).values()} | _INERT_BASES
        written = graph.derived(_written_bases_once)(each)
        if len(written) > len(edges):
            found += [base for base in written if re.split(r"\W", base)[-1] not in known]
    return list(dict.fromkeys(found))


def calls_through_library_bases(graph: Graph, method: Node, file_ids: Collection[int]) -> list[Edge]:
    """Calls in those files on a value that has the type of such a base, and so may be of the method's class."""
    if method.kind != "method" or not (bases := library_bases(graph, graph.node(method.parent))):
        return []
    # Nearly every `dict` and `list` is a plain one.
    wanted = {(name, method.name) for base in bases if not (name := _NAME_SEPARATOR.split(base)[-1]).islower()}
    calls = [
        call
        for call in loose_imports_and_calls(graph, file_ids, method.name)
        if call.kind == EdgeKind.CALLS
        and call.outcome == Outcome.EXTERNAL
        and tuple(_NAME_SEPARATOR.split(call.name)[-2:]) in wanted
        # An override calls the library's own method, through `super`.
        and graph.node(call.source).name != method.name
    ]
    return [Edge(call.source, call.kind, method.id, call.line, call.column, call.length, POSSIBLE) for call in calls]


def _written_bases_once(graph: Graph) -> Callable[[Node], list[str]]:
    return cache(_written_bases)


def _written_bases(type_node: Node) -> list[str]:
    if type_node.kind not in TYPE_KINDS or type_node.kind == "type":
        return []
    after_name = re.split(
        rf"\b{re.escape(type_node.name)}\b(?!\()|\b{re.escape(type_node.name)}(?=\()", type_node.signature, maxsplit=1
    )[-1]
    while (plainer := _BRACKETED.sub("", after_name)) != after_name:
        after_name = plainer
    opened = _OPENS_BASES.match(after_name)
    # Only in Python do parentheses hold bases; elsewhere they hold a primary constructor's parameters.
    if not opened or (
        language_named(type_node.language).family != "python"
        and opened[0].lstrip().startswith("(")
        and ")" in opened[1]
    ):
        return []
    return [name for name in _BASE_NAME.findall(opened[1]) if name not in _NOT_BASES]
