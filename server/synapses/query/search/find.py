"""Finds definitions by a name or a question."""

import re
from collections import defaultdict
from collections.abc import Sequence

from synapses.extract.search_terms import terms
from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, CONSTRUCTOR, GENERATED, TEST, TYPE_KINDS, Node
from synapses.query.links import use_counts
from synapses.query.search.explanation import explained
from synapses.query.search.hits import Hit, Results
from synapses.query.search.question import Query
from synapses.query.search.ranking import ranked
from synapses.query.search.scope import SearchScope
from synapses.query.search.scoring import has_clear_leader, is_secondary
from synapses.query.targets import definitions_named
from synapses.query.text_index import TextIndex

# How many definitions are ranked closely: below an exact name, for a word or two, and for more.
_CANDIDATES_AFTER_EXACT = 15
_CANDIDATES_FOR_WORDS = 60
_CANDIDATES_FOR_SENTENCE = 110
_PREFIX_NAMES = 50
_IS_NAME = re.compile(r"[\w$#:.-]+")
_SEMANTIC = 0.2
_RANK_OFFSET = 10


def search_words(graph: Graph, query: str, limit: int, scope: SearchScope, by_meaning: Sequence[Node] = ()) -> Results:
    """Exact names, then the rest by relevance. `by_meaning` is the brain's ranking, to be fused with this one."""
    exact = exact_names(graph, query, scope)
    ordered: dict[str, Hit] = {}
    for node in exact:
        ordered.setdefault(node.key, Hit(node, "exact name"))
    is_one_name = len(ordered) == 1 or sum(not is_secondary(hit.node) for hit in ordered.values()) == 1
    if len(ordered) > limit:
        return Results(list(ordered.values())[:limit], len(ordered) - limit)
    index = graph.derived(TextIndex)
    asked = Query(index, query)
    count = _CANDIDATES_AFTER_EXACT if exact else _CANDIDATES_FOR_SENTENCE if asked.wordiness else _CANDIDATES_FOR_WORDS
    scored = ranked(graph, asked, max(count, limit * 3 // 2), scope)
    found = by_words = [each.node for each in scored]
    leaders = by_words[:1] if has_clear_leader(scored) else []
    if by_meaning := [node for node in by_meaning if scope.admits(node)]:
        found = leaders + _fused(by_words, by_meaning)
    with_words = {node.id for node in by_words}
    partial = _partly_named(graph, query, scope) if not exact and _is_unknown_name(index, query) else []
    for reason, nodes in (("part of the name", partial), ("words", found)):
        for node in nodes:
            only_by_meaning = reason == "words" and node.id not in with_words
            ordered.setdefault(node.key, Hit(node, "meaning" if only_by_meaning else reason))
    hits = [
        explained(graph, hit, asked.words) if hit.reason == "words" else hit for hit in list(ordered.values())[:limit]
    ]
    hits = [hit._replace(reason="near other hits") if hit.reason == "words" and not hit.words else hit for hit in hits]
    is_clear = is_one_name and not is_secondary(exact[0]) if exact else bool(leaders) and not partial
    return Results(hits, len(ordered) - len(hits), is_clear)


def exact_names(graph: Graph, query: str, scope: SearchScope) -> list[Node]:
    """Production code before tests, definitions before fields, the much used first."""
    name = query.strip().strip("`").removesuffix("()")
    found = definitions_named(graph, name) if _IS_NAME.fullmatch(name) else graph.nodes_named(name)
    if "." in name:
        found = found + [graph.file_node(path) for path in graph.files if f"/{path}".endswith(f"/{name}")]
    found = [node for node in found if scope.admits(node)]
    uses = use_counts(graph, (node.id for node in found)) if len(found) > 1 else defaultdict(int)
    return sorted(
        found,
        key=lambda node: (
            node.flags & (TEST | GENERATED),
            bool(node.flags & CONSTRUCTOR) or node.kind not in CALLABLE_KINDS | TYPE_KINDS,
            -uses[node.id],
            node.line - node.end_line,
        ),
    )


def _fused(by_words: Sequence[Node], by_meaning: Sequence[Node]) -> list[Node]:
    """Reciprocal rank fusion."""
    scores: defaultdict[Node, float] = defaultdict(float)
    for weight, ranking in ((1, by_words), (_SEMANTIC, by_meaning)):
        for rank, node in enumerate(ranking):
            scores[node] += weight / (_RANK_OFFSET + rank)
    return sorted(scores, key=lambda node: -scores[node])


def _is_unknown_name(index: TextIndex, query: str) -> bool:
    name = query.strip()
    return len(name) > 2 and name.isidentifier() and not all(map(index.has, terms(name).split()[-1:]))


def _partly_named(graph: Graph, query: str, scope: SearchScope) -> list[Node]:
    """The index has only whole words, so `queryse` needs this to find `QuerySet`."""
    part = query.strip().lower()
    names = sorted((name for name in graph.names if part in name.lower()), key=len)[:_PREFIX_NAMES]
    found = [node for name in names for node in graph.nodes_named(name) if scope.admits(node)]
    return sorted(found, key=lambda node: node.flags & (TEST | GENERATED))
