"""The search operation."""

from typing import TYPE_CHECKING, Literal

import attrs

from synapses.extract.search_terms import terms
from synapses.graph.graph import Graph
from synapses.model.errors import UserError
from synapses.project.caller import Caller
from synapses.query.exact_text import as_hits, search_exact
from synapses.query.search.find import search_words
from synapses.query.search.hits import Hit, Results
from synapses.query.search.scope import search_scope
from synapses.render.entities import node_data
from synapses.render.exact_text import lines_data, render_exact
from synapses.render.search import render_results
from synapses.render.text import DEFAULT_CHARACTERS, counted
from synapses.workspace.context import summaries_of
from synapses.workspace.operation import Answer, Operation, argument

if TYPE_CHECKING:
    from synapses.query.search.report_text import Report
    from synapses.workspace.workspace import Workspace

MAX_LIMIT = 500
MAX_QUERY_LENGTH = 100_000
_CHARACTERS_PER_HIT = 150
_NEAREST_IN_MEANING = 30
_NOTE = 80
_PLAIN_WORDS = 11
_MARKS_OF_A_FRAME = frozenset(':("')


@attrs.frozen
class SearchArguments:
    query: str = argument()
    limit: int = argument(default=10)
    mode: Literal["hybrid", "exact", "fulltext", "semantic"] = argument("exact: literal text, like grep", "hybrid")
    path: str = argument("Folders or globs: src,!*.test.*", "")
    kind: str = argument("function, class…", "")
    language: str = argument(default="")


def search(workspace: "Workspace", caller: Caller, arguments: SearchArguments) -> Answer:
    query, limit, mode = arguments.query.encode(errors="replace").decode(), arguments.limit, arguments.mode
    if not 1 <= limit <= MAX_LIMIT:
        raise UserError(f"limit must be between 1 and {MAX_LIMIT}, not {limit}.")
    if len(query) > MAX_QUERY_LENGTH:
        raise UserError(f"The query is longer than {MAX_QUERY_LENGTH:,} characters. Give the words that matter.")
    if not query.strip():
        return Answer("The query is empty. Give a name, or some words for what the code does.", {"hits": []})
    report = _report_in(query) if mode in ("hybrid", "fulltext") else None
    # Before the graph is locked, because it waits for a model.
    uses_brain = mode == "semantic" or (mode == "hybrid" and not report)
    vector = workspace.brain.embed_query(query, required=mode == "semantic") if uses_brain else None
    with workspace.reading() as graph:
        if mode == "exact" or not (mode == "semantic" or terms(query) or graph.nodes_named(query.strip())):
            return _exact(workspace, caller, graph, attrs.evolve(arguments, query=query))
        scope = search_scope(graph, arguments.path, arguments.kind, arguments.language)
        wanted = max(limit, _NEAREST_IN_MEANING) * (10 if scope.kinds or scope.files is not None else 1)
        nearest = workspace.brain.nearest(graph, vector, wanted)
        while mode == "semantic" and len(nearest) == wanted and sum(map(scope.admits, nearest)) < limit:
            nearest = workspace.brain.nearest(graph, vector, wanted := wanted * 10)
        by_meaning = list(filter(scope.admits, nearest))
        if mode == "semantic":
            results = Results([Hit(node, "meaning") for node in by_meaning[:limit]], 0)
        elif report:
            from synapses.query.search.report import search_report

            results = search_report(graph, report, limit, scope, workspace.index.with_edits)
            # It may have no words but those that every report has.
            results = results if results.hits else search_words(graph, query, limit, scope)
        else:
            results = search_words(graph, query, limit, scope, by_meaning)
        summaries = summaries_of(workspace, graph, [hit.node for hit in results.hits])
        markdown = render_results(graph, query, results, summaries, _characters_for(limit))
        if mode == "semantic" and (waiting := workspace.brain.files_not_embedded(graph)):
            markdown += f"\n\nNot searched, being unsaved or not embedded yet: {counted(waiting, 'file')}."
    if not results.hits:
        workspace.knowledge.record_miss(query, caller)
    return Answer(markdown, _hits_data(results))


def _report_in(query: str) -> "Report | None":
    """The reader of reports is slow to import, and a few plain words are never one."""
    if len(query.split(maxsplit=_PLAIN_WORDS)) <= _PLAIN_WORDS and _MARKS_OF_A_FRAME.isdisjoint(query):
        return None
    from synapses.query.search.report_text import report_in

    return report_in(query)


def _exact(workspace: "Workspace", caller: Caller, graph: Graph, arguments: SearchArguments) -> Answer:
    found = search_exact(graph, arguments.query, arguments.path, arguments.kind, arguments.language)
    if not (found.definitions or found.whole or found.partial):
        workspace.knowledge.record_miss(arguments.query, caller)
    markdown = render_exact(graph, arguments.query, found, _characters_for(arguments.limit))
    return Answer(markdown, _hits_data(as_hits(graph, found, arguments.limit)) | {"matches": lines_data(found)})


def _characters_for(limit: int) -> int:
    return max(DEFAULT_CHARACTERS, limit * _CHARACTERS_PER_HIT) - _NOTE


def _hits_data(results: Results) -> dict[str, object]:
    hits = [
        node_data(hit.node) | {"reason": hit.reason, "words": hit.words, "lines": hit.lines} for hit in results.hits
    ]
    return {"hits": hits, "left_out": results.left_out}


OPERATIONS = [
    Operation(
        "search",
        "Use in place of grep to find code by name, words for what it does, an error or a whole bug report. "
        "Gives ranked definitions with file, line and the matching code.",
        SearchArguments,
        search,
        read_only=True,
    )
]
