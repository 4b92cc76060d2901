"""Search for exact text: what grep does, in every text file, with each match placed in its definition."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.index.skipped import unread_sources
from synapses.model.errors import UserError
from synapses.model.graph import GENERATED, OUTLINE_KINDS, Node, file_node_id
from synapses.query.line_sorts import LineSort, sort_of_file
from synapses.query.path_filter import paths_matching
from synapses.query.search.find import exact_names
from synapses.query.search.hits import Hit, Results
from synapses.query.search.scope import SearchScope, search_scope
from synapses.query.text_lines import FileMatches, Match, lines_with_text, matches_in, word_pattern

MAX_ALTERNATIVES = 100
# Between two words only, so that `a || b` and `x | None` stay text.
_BAR = re.compile(r"(?<=[^\s|\\])\\?\|(?=[^\s|])")


class ExactMatches(NamedTuple):
    definitions: list[Node]
    """Those that have the text as their name."""
    whole: dict[str, FileMatches]
    """The lines that have it as whole words. Product code comes first, and documents last."""
    partial: dict[str, FileMatches]
    """The other lines, which have it as part of a longer word."""
    unsearched: dict[str, str]


def search_exact(graph: Graph, query: str, path: str = "", kind: str = "", language: str = "") -> ExactMatches:
    """Where `a|b` is written nowhere, it stands for either, as it does for grep."""
    text, scope = query.strip().replace("\r\n", "\n"), search_scope(graph, "", kind, language)
    texts = [text]
    found = lines_with_text(graph, text)
    if not found.files and len(alternatives := _BAR.split(text)) > 1 and all(alternatives):
        if len(alternatives) > MAX_ALTERNATIVES:
            raise UserError(f"No file has that text, and at most {MAX_ALTERNATIVES} alternatives can be searched for.")
        texts = alternatives
        found = lines_with_text(graph, *texts)
    as_whole_words = re.compile("|".join(word_pattern(each).pattern for each in texts))
    wanted = set(paths_matching(graph, path, [*found.searched, *found.unsearched])) if path else None
    whole, partial = {}, {}
    for file in _in_order(graph, [file for file in found.files if wanted is None or file in wanted]):
        content, matches = found.files[file]
        matches = _admitted(graph, scope, file, matches)
        as_words = {match.line: match for match in matches_in(content, as_whole_words)}
        if lines := [as_words[match.line] for match in matches if match.line in as_words]:
            whole[file] = FileMatches(content, lines)
        if lines := [match for match in matches if match.line not in as_words]:
            partial[file] = FileMatches(content, lines)
    named = (node for each in texts for node in exact_names(graph, each, scope))
    definitions = [node for node in named if wanted is None or node.file in wanted]
    unsearched = {file: why for file, why in found.unsearched.items() if wanted is None or file in wanted}
    if scope.files is not None or scope.kinds:
        # A filter goes by the graph, which does not know what such a file holds.
        unread = unread_sources(graph)
        unsearched |= {file: unread[file] for file in found.files if file in unread and (not wanted or file in wanted)}
    return ExactMatches(definitions, whole, partial, unsearched)


def as_hits(graph: Graph, found: ExactMatches, limit: int) -> Results:
    """The first definitions that hold a match, or have the name."""
    hits = {node.id: Hit(node, "exact name") for node in found.definitions}
    for node, line in _holders(graph, found):
        if len(hits) > limit and node.id not in hits:
            break
        hit = hits.get(node.id, Hit(node, "exact text"))
        is_its_name = hit.reason == "exact name" and line == node.line
        hits[node.id] = hit if is_its_name else hit._replace(lines=(*hit.lines, line))
    return Results(list(hits.values())[:limit], max(len(hits) - limit, 0))


def holder_of(graph: Graph, path: str, line: int) -> Node | None:
    """The definition in code that a line is in."""
    node = graph.node_at(path, line) if path in graph.files else None
    return node if node and node.parent and node.kind not in OUTLINE_KINDS else None


def _holders(graph: Graph, found: ExactMatches) -> Iterator[tuple[Node, int]]:
    for path, (_, matches) in (found.whole or ({} if found.definitions else found.partial)).items():
        if path in graph.files:
            yield from ((graph.node_at(path, match.line), match.line) for match in matches)


def _admitted(graph: Graph, scope: SearchScope, path: str, matches: list[Match]) -> list[Match]:
    if scope.files is None and not scope.kinds:
        return matches
    if path not in graph.files or (scope.files is not None and graph.files[path].id not in scope.files):
        return []
    return [match for match in matches if not scope.kinds or graph.node_at(path, match.line).kind in scope.kinds]


def _in_order(graph: Graph, paths: list[str]) -> list[str]:
    indexed = graph.nodes(file_node_id(graph.files[path].id) for path in paths if path in graph.files)
    nodes = {node.file: node for node in indexed.values()}

    def rank(path: str) -> tuple[bool, bool, bool, LineSort]:
        sort, node = sort_of_file(graph, path), nodes.get(path)
        return sort >= LineSort.DOCUMENT, bool(node and node.flags & GENERATED), bool(node and node.is_test), sort

    return sorted(paths, key=rank)
