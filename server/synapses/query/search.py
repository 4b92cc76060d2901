"""Finds definitions by words, names or exact text, and says why each one matched."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from math import log
from typing import NamedTuple

from synapses.extract.search_terms import terms
from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, CONSTRUCTOR, GENERATED, TEST, TYPE_KINDS, Node, file_id_of
from synapses.query.links import use_counts
from synapses.query.search_scope import SearchScope
from synapses.query.targets import definitions_named
from synapses.query.text_index import TextIndex
from synapses.store.search_table import stems

MAX_TERMS = 24
_CANDIDATES = 80
_LINES_EXPLAINED = 300
_PREFIX_NAMES = 50
_NAME = re.compile(r"[\w$#:.-]+")

# The weights of ranking, for a text score that is 1 for the best candidate.
_NAME_COVERAGE = 0.3
_FILE_AGREEMENT = 0.2
_LENGTH = 0.08
_USES = 0.02
_SECOND_CLASS = 0.6
_SEMANTIC = 0.3
_RANK_OFFSET = 10


class Hit(NamedTuple):
    node: Node
    reason: str
    """`exact name`, `exact text`, `words`, `part of the name` or `meaning`."""
    words: tuple[str, ...] = ()
    """The words of the query that it has."""
    lines: tuple[int, ...] = ()
    """The lines that show the match."""


class Results(NamedTuple):
    hits: list[Hit]
    left_out: int
    """At least this many more matched."""


def search_words(graph: Graph, query: str, limit: int, scope: SearchScope, by_meaning: Sequence[Node] = ()) -> Results:
    """Exact names, then the rest by relevance. `by_meaning` is the brain's ranking, to be fused with this one."""
    index = graph.derived(TextIndex)
    words = _words_by_stem(index, query)
    exact = exact_names(graph, query, scope)
    scores = index.best(list(words.values()), max(_CANDIDATES, 2 * limit), scope.files, scope.kinds)
    ranked = _reranked(graph, scores, {stem: index.rarity(word) for stem, word in words.items()}, "test" in words)
    if by_meaning := [node for node in by_meaning if scope.admits(node)]:
        ranked = _fused(ranked, by_meaning)
    partial = _partly_named(graph, query, scope) if not exact and _is_unknown_name(index, query) else []
    ordered: dict[str, Hit] = {}
    for reason, nodes in (("exact name", exact), ("part of the name", partial), ("words", ranked)):
        for node in nodes:
            only_by_meaning = reason == "words" and node.id not in scores
            ordered.setdefault(node.key, Hit(node, "meaning" if only_by_meaning else reason))
    hits = [_explained(graph, hit, words) if hit.reason == "words" else hit for hit in list(ordered.values())[:limit]]
    return Results(hits, len(ordered) - len(hits))


def exact_names(graph: Graph, query: str, scope: SearchScope) -> list[Node]:
    """Production code before tests, definitions before fields, the much used first."""
    name = query.strip().strip("`").removesuffix("()")
    found = definitions_named(graph, name) if _NAME.fullmatch(name) else graph.nodes_named(name)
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


def _words_by_stem(index: TextIndex, query: str) -> dict[str, str]:
    """Of a long query, such as a pasted traceback, only the rarest words count."""
    words = list(dict.fromkeys(terms(query).split()))[: 10 * MAX_TERMS]
    if len(words) > MAX_TERMS:
        words = sorted(filter(index.has, words), key=index.rarity, reverse=True)[:MAX_TERMS]
    return {stem: word for word in words for stem in stems(word)}


def _reranked(graph: Graph, scores: dict[int, float], rarities: dict[str, float], wants_tests: bool) -> list[Node]:
    if not scores:
        return []
    best, total_rarity = max(scores.values()), sum(rarities.values())
    by_file: defaultdict[int, float] = defaultdict(float)
    for node_id, score in scores.items():
        by_file[file_id_of(node_id)] += (score / best) ** 4
    best_file = max(by_file.values())
    uses = use_counts(graph, scores)

    def relevance(node: Node) -> float:
        name = _stems_of(node.name)
        named = name & rarities.keys()
        coverage = sum(rarities[stem] for stem in named) / total_rarity * (len(named) / len(name) if named else 0)
        score: float = scores[node.id] / best + _NAME_COVERAGE * coverage**0.5
        score += _FILE_AGREEMENT * by_file[file_id_of(node.id)] / best_file + _USES * log(1 + uses[node.id])
        if node.kind in CALLABLE_KINDS:
            score += _LENGTH * log(min(2 + node.end_line - node.line, 200))
        elif node.kind in TYPE_KINDS:
            score += _NAME_COVERAGE * coverage
        return score * _SECOND_CLASS if node.flags & (GENERATED if wants_tests else TEST | GENERATED) else score

    return sorted(graph.nodes(scores).values(), key=lambda node: (-round(relevance(node), 9), node.file, node.line))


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


def _explained(graph: Graph, hit: Hit, words: dict[str, str]) -> Hit:
    """Adds the words that the node has, and the line that has the rarest of them."""
    node, index = hit.node, graph.derived(TextIndex)
    found = set((_stems_of(node.qualified_name) | _stems_of(node.file)) & words.keys())
    best_line, best = 0, 0.0
    lines = graph.lines(node.file)[node.start_line - 1 : node.end_line][:_LINES_EXPLAINED]
    # Stemming every line would take longer than the search, so only lines with the start of a word are stemmed.
    starts = re.compile("|".join(re.escape(stem.partition("_")[0][:-1] or stem[0]) for stem in words) or "$^")
    for number, line in enumerate(lines, node.start_line):
        if starts.search(line.lower()):
            held = _stems_of(line) & words.keys()
            found |= held
            if number != node.line and (score := sum(index.rarity(words[stem]) for stem in held)) > best:
                best_line, best = number, score
    matched = tuple(word for stem, word in words.items() if stem in found)
    return hit._replace(words=matched, lines=(best_line,) if best_line else ())


@lru_cache(maxsize=20_000)
def _stems_of(text: str) -> frozenset[str]:
    return frozenset(stems(terms(text)))
