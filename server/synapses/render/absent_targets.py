"""Says where the text of a target is written, when the graph has nothing of that name."""

import re

from synapses.graph.graph import Graph
from synapses.query.line_sorts import sort_of_file
from synapses.query.text_lines import lines_with_text, lines_with_word
from synapses.render.text import code, counted, listed

_PLACES_NAMED = 4
_MOST_SEGMENTS = 10
_REQUEST = re.compile(r"(?:[A-Z]+ +)?(/[^\s?#]+)\S*")
_IS_ONE_WORD = re.compile(r"[\w-]{2,}[?!]?")


def where_it_is_written(graph: Graph, text: str) -> str:
    """A line to add to the error; empty if there is nothing to say."""
    return _lines_with_name(graph, text) or _places_of_path(graph, text)


def _lines_with_name(graph: Graph, text: str) -> str:
    """What nothing defines may still be a key, a library's name, or one that was removed."""
    files = lines_with_word(graph, text).files if _IS_ONE_WORD.fullmatch(text) else {}
    lines = counted(sum(len(found.matches) for found in files.values()), "line")
    return f"\nIt is written on {lines}: search with mode `exact` lists them." if files else ""


def _places_of_path(graph: Graph, text: str) -> str:
    """A framework that is not read may still declare the route, often without its prefix."""
    request = _REQUEST.fullmatch(text)
    segments = request[1].strip("/").split("/")[-_MOST_SEGMENTS:] if request else []
    # One segment alone is written almost anywhere.
    for start in range(max(len(segments) - 1, len(segments) == 1)):
        ending = "/".join(["", *segments[start:]])
        files = lines_with_text(graph, ending).files
        paths = sorted(files, key=lambda path: (sort_of_file(graph, path), path))
        if places := [code(f"{path}:{match.line}") for path in paths for match in files[path].matches]:
            return f"\n{code(ending)} is written at {listed(places, _PLACES_NAMED)}."
    return ""
