"""Search for exact text: what grep does, but with each match placed in its definition."""

import re
from collections import defaultdict
from collections.abc import Iterable

from synapses.extract.search_terms import whole_terms
from synapses.graph.graph import Graph
from synapses.model.graph import GENERATED, TEST, Node
from synapses.query.search.find import exact_names
from synapses.query.search.hits import Hit, Results
from synapses.query.search.question import MAX_TERMS
from synapses.query.search.scope import SearchScope
from synapses.query.text_index import TextIndex

MAX_MATCHES = 5000


def search_exact(graph: Graph, query: str, limit: int, scope: SearchScope) -> Results:
    """Definitions of that name, then those that hold the text: as whole words or, failing that, anywhere."""
    hits = {node.id: Hit(node, "exact name") for node in exact_names(graph, query, scope)}
    text = query.strip().replace("\r\n", "\n")
    before, after = (r"\b" if re.match(r"\w", end) else "" for end in (text[:1], text[-1:]))
    matches = _matches(graph, _files_with_words(graph, text), text, f"{before}{re.escape(text)}{after}", scope)
    if not matches and not hits and (before or after):
        # Only the first and the last word can be part of a longer one.
        inner_words = re.sub(r"^\w+|\b\w+$", "", text) if text.isascii() else ""
        matches = _matches(graph, _files_with_words(graph, inner_words), text, re.escape(text), scope)
    for node in sorted(matches, key=lambda node: node.flags & (TEST | GENERATED)):
        lines = tuple(line for line in matches[node] if node.id not in hits or line != node.line)
        hits[node.id] = Hit(node, "exact name" if node.id in hits else "exact text", lines=lines)
    return Results(list(hits.values())[:limit], max(len(hits) - limit, 0))


def _files_with_words(graph: Graph, text: str) -> Iterable[str]:
    """Every line is in some document, so the index knows which files can have the text as whole words."""
    required = list(whole_terms(max(text.split("\n"), key=len)))[:MAX_TERMS] if text.isascii() else []
    if not required:
        return graph.files
    return sorted({graph.path_of(node_id) for node_id in graph.derived(TextIndex).holders_of_all(required)})


def _matches(graph: Graph, paths: Iterable[str], text: str, pattern: str, scope: SearchScope) -> dict[Node, list[int]]:
    found: dict[Node, list[int]] = defaultdict(list)
    count = 0
    for path in paths:
        if scope.files is not None and graph.files[path].id not in scope.files:
            continue
        content = "\n".join(graph.lines(path))
        if text not in content:
            continue
        line, position = 1, 0
        for match in re.finditer(pattern, content):
            line, position = line + content.count("\n", position, match.start()), match.start()
            node = graph.node_at(path, line)
            if scope.admits(node) and line not in found[node][-1:]:
                found[node].append(line)
            if (count := count + 1) >= MAX_MATCHES:
                return found
    return found
