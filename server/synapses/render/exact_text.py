"""The answer of an exact search: every matching line by its number, and as many as fit with their text."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import count

from synapses.graph.graph import Graph
from synapses.query.exact_text import ExactMatches, holder_of
from synapses.query.line_sorts import shown_line
from synapses.query.text_lines import FileMatches, Match
from synapses.render.mentions import unsearched_lines
from synapses.render.places import Place, PlaceList, by_file_on_one_line, fit_lists, nodes_by_file
from synapses.render.text import Page, code, counted, shorten

_FOR_DEFINITIONS = 400
_FOR_CODE_OF_PARTIAL_MATCHES = 600
_SHORTEST_ENTRY = 25
_SEE_MORE = "Raise limit, or filter by path."


def render_exact(graph: Graph, query: str, found: ExactMatches, characters: int) -> str:
    page = Page(characters)
    if not (found.definitions or found.whole or found.partial):
        asked = code(shorten(query, 200))
        page.add(f"Nothing matches {asked}, in any text file searched. Case matters, and it is no regular expression.")
    page.add(*by_file_on_one_line("Defined in", nodes_by_file(found.definitions), _FOR_DEFINITIONS))
    page.add(*unsearched_lines(found.unsearched))
    most_shown = characters // _SHORTEST_ENTRY
    whole = PlaceList(f"## {_counts(found.whole)}", _places(graph, found.whole, most_shown), _SEE_MORE)
    title = f"## As part of a longer word: {_counts(found.partial)}"
    in_words = PlaceList(title, _places(graph, found.partial, most_shown), _SEE_MORE)
    used = fit_lists([whole], page.room - min(in_words.size_of_numbers, page.room // 8))
    fit_lists([in_words], page.room - used, _FOR_CODE_OF_PARTIAL_MATCHES if found.whole else None)
    page.add(*whole.lines(), *in_words.lines())
    return page.text()


def lines_data(found: ExactMatches) -> list[dict[str, str | list[int]]]:
    return [
        {
            "file": path,
            "lines": sorted(
                match.line for each in (found.whole, found.partial) if path in each for match in each[path].matches
            ),
        }
        for path in found.whole | found.partial
    ]


def _counts(files: Mapping[str, FileMatches]) -> str:
    return f"{counted(sum(len(each.matches) for each in files.values()), 'line')} in {counted(len(files), 'file')}"


def _places(graph: Graph, files: Mapping[str, FileMatches], most_shown: int) -> Iterator[Place]:
    numbers = count()
    for path, (text, matches) in files.items():
        for match in matches:
            if next(numbers) < most_shown:
                yield Place(
                    path, match.line, partial(_shown, graph, path, text, match), holder_of(graph, path, match.line)
                )
            else:
                yield Place(path, match.line, None)


def _shown(graph: Graph, path: str, text: str, match: Match) -> str:
    return code(shown_line(graph, path, text, match))
