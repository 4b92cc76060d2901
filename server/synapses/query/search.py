"""Finds definitions by words, names or exact text, and says why each one matched."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from heapq import nlargest
from itertools import pairwise
from math import log
from typing import NamedTuple

from synapses.extract.search_terms import terms
from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, CONSTRUCTOR, DATA_KINDS, GENERATED, TEST, TYPE_KINDS, Node, file_id_of
from synapses.query.links import site_counts, use_counts
from synapses.query.members import own_lines
from synapses.query.search_scope import SearchScope
from synapses.query.targets import definitions_named
from synapses.query.text_index import TextIndex
from synapses.store.search_table import stems

MAX_TERMS = 24
_CANDIDATES_PER_WORD = 40
_SHORTEST_PHRASE = 3
_LINES_EXPLAINED = 300
_LINES_STEMMED = 8
_PREFIX_NAMES = 50
_MOST_SITES = 150
_IS_NAME = re.compile(r"[\w$#:.-]+")
# As in `parser: accept a trailing comma`, where the first word says which part of the project is meant.
_TOPIC = re.compile(r"([\w/.-]{3,}): ")
# Words that frame a question or a task. They are rare in code, so they would weigh the most.
_FILLER = frozenset(
    re.findall(
        r"\w+",
        """about also avoid bug can could do does doesn don fix fixed fixes how improve instead into more only should
        some use used using what where who why would""",
    )
)

# The weights of ranking, for a text score that is 1 for the best candidate.
_SIZE = 0.2
_PHRASE = 1.5
_FILE_TEXT = 0.5
_FILE_NAME = 0.25
_NAME = 0.3
_WHOLE_NAME = 1.5
_DESCRIBED = 0.8
_SECOND_CLASS = 0.6
_SEMANTIC = 0.2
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
    # The vaguer the query, the further down BM25's list the right answer can be.
    candidates = _CANDIDATES_PER_WORD * (1 if exact else min(max(len(words), 2), 4))
    scores = index.best(list(words.values()), max(candidates, 2 * limit), scope.files, scope.kinds)
    # A message that is quoted from the code should lead to the place that has it word for word.
    phrase = terms(query).split()[:MAX_TERMS]
    quoting = set(index.holders_of_phrase(phrase)) if len(phrase) >= _SHORTEST_PHRASE and not exact else set()
    ranked = _reranked(graph, scores, words, quoting, topic[1].lower() if (topic := _TOPIC.match(query)) else "")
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


def _words_by_stem(index: TextIndex, query: str) -> dict[str, str]:
    """Of a long query, such as a pasted traceback, only the rarest words count."""
    written = terms(query).split()[: 20 * MAX_TERMS]
    words = list(dict.fromkeys(written))
    if len(telling := [word for word in words if word not in _FILLER]) > 1:
        words = telling
    if len(words) > MAX_TERMS:
        words = sorted(filter(index.has, words), key=index.rarity, reverse=True)[:MAX_TERMS]
    else:
        # What the query writes as two words, the code may write as one.
        pairs = (f"{first}{second}_" for first, second in pairwise(written[:MAX_TERMS]))
        words += [pair for pair in pairs if pair.count("_") == 1 and index.has(pair)]
    return {stem: word for word in reversed(words) for stem in stems(word)}


def _reranked(
    graph: Graph, scores: dict[int, float], words: dict[str, str], quoting: set[int], topic: str
) -> list[Node]:
    if not scores:
        return []
    index = graph.derived(TextIndex)
    rarities = {stem: index.rarity(word) for stem, word in words.items() if index.has(word)}
    plain = {stem: rarity for stem, rarity in rarities.items() if not words[stem].endswith("_")}
    by_file = index.file_scores(list(words.values()), set(map(file_id_of, scores)))
    best, best_file, whole_query = max(scores.values()), max(by_file.values()) or 1, sum(plain.values()) or 1
    sites = site_counts(graph, scores)
    second_class = GENERATED if "test" in words else TEST | GENERATED

    run_together = "".join(word for word in reversed(words.values()) if not word.endswith("_"))
    # The stem of `query` is `queri`, which is not inside the word.
    long_stems = [(stem.removesuffix("i"), rarity) for stem, rarity in rarities.items() if len(stem) > 2]

    def rarity_inside(text: str) -> float:
        """Words often run together in names, as in `cacheprovider`."""
        text = text.lower()
        return sum([rarity for stem, rarity in long_stems if stem in text])

    @cache
    def relevance_of_file(path: str) -> float:
        named = int(bool(rarity_inside(path.rpartition("/")[2].partition(".")[0])))
        named += bool(topic) and topic in path.lower()
        return _FILE_TEXT * by_file[graph.files[path].id] / best_file + _FILE_NAME * named

    def relevance(node: Node) -> float:
        in_name = rarity_inside(node.qualified_name)
        score: float = (scores[node.id] + _NAME * in_name) / best + relevance_of_file(node.file)
        score += _PHRASE * (node.id in quoting)
        if node.kind in CALLABLE_KINDS:
            score += _SIZE * log(1 + min(sites[node.id], _MOST_SITES))
        # Size and surroundings settle a vague query, but not one that all but spells a name or a summary.
        described = rarity_inside(f"{node.qualified_name} {node.summary}") if node.summary else in_name
        spelled = _DESCRIBED * min(described / whole_query, 1) ** 4
        if node.name.lower().replace("_", "") == run_together:
            spelled += _WHOLE_NAME
        elif 3 * in_name > whole_query and (name := _stems_of(node.name, wholes=False)):
            asked = sum(plain[stem] for stem in _stems_of(node.qualified_name) & plain.keys()) / whole_query
            spelled += _WHOLE_NAME * (asked * len(name & plain.keys()) / len(name)) ** 2
        score += spelled * (0.5 if node.kind in DATA_KINDS else 1)
        return score * _SECOND_CLASS if node.flags & second_class else score

    nodes = graph.nodes(scores)
    # A function's text includes its closures, so it stands for them unless the query names one.
    outer = [
        node
        for node in nodes.values()
        if node.parent not in nodes
        or nodes[node.parent].kind not in CALLABLE_KINDS
        or _stems_of(node.name, wholes=False) <= plain.keys()
    ]
    return sorted(outer, key=lambda node: (-round(relevance(node), 9), node.file, node.line))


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
    lines = graph.lines(node.file)
    # Stemming every line would take longer than the search, so the starts of the words pick a few to look at.
    starts = {stem[:-1] or stem: index.rarity(word) for stem, word in words.items()}
    promise = {}
    for number in own_lines(graph, node)[:_LINES_EXPLAINED]:
        line = lines[number - 1].lower().replace("_", "")
        if rarity := sum([rarity for start, rarity in starts.items() if start in line]):
            promise[number] = rarity
    best_line, best = 0, 0.0
    for number in nlargest(_LINES_STEMMED, promise, key=promise.__getitem__):
        held = _stems_of(lines[number - 1]) & words.keys()
        found |= held
        if number != node.line and (score := sum(index.rarity(words[stem]) for stem in held)) > best:
            best_line, best = number, score
    matched = tuple(word for stem, word in reversed(words.items()) if stem in found and not word.endswith("_"))
    return hit._replace(words=matched, lines=(best_line,) if best_line else ())


@lru_cache(maxsize=20_000)
def _stems_of(text: str, wholes: bool = True) -> frozenset[str]:
    found = terms(text)
    return frozenset(stems(found if wholes else re.sub(r"\w+_ ", "", found)))
