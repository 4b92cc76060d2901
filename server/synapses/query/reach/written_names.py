"""The definitions that write a name in a string or after a dot, where the graph gives it no meaning."""

import re
from collections.abc import Iterator
from functools import cache

from synapses.extract.search_terms import whole_terms
from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, Node
from synapses.query.members import own_lines
from synapses.query.text_index import TextIndex

# A word that more definitions have says nothing about any of them.
_MOST_HOLDERS = 300
_WORD_BOUNDARY = re.compile(r"\b")


class WrittenNames:
    """One walk asks for thousands of names, so no pattern is compiled for a name."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._own_lines = cache(lambda holder: set(own_lines(graph, holder)))
        self._writers: dict[tuple[str, str], list[Node]] = {}

    def writers_of(self, name: str, lead: str) -> list[Node]:
        """`lead` is a pattern for what comes just before the name."""
        if (name, lead) not in self._writers:
            self._writers[name, lead] = list(self._find(name, re.compile(rf"{lead}\Z")))
        return self._writers[name, lead]

    def _find(self, name: str, lead: re.Pattern[str]) -> Iterator[Node]:
        graph, terms = self._graph, list(whole_terms(name))
        holders = graph.derived(TextIndex).holders_of_all(terms) if terms and name.isascii() else []
        if len(holders) > _MOST_HOLDERS:
            return
        explained = None
        for holder in graph.nodes(holders).values():
            for line in self._lines_writing(holder, name, lead):
                if explained is None:
                    explained = {
                        (edge.source, edge.line) for one in graph.nodes_named(name) for edge in graph.incoming(one.id)
                    }
                if (holder.id, line) not in explained:
                    yield holder
                    break

    def _lines_writing(self, holder: Node, name: str, lead: re.Pattern[str]) -> Iterator[int]:
        text, at = "\n".join(self._graph.lines(holder.file)[holder.start_line - 1 : holder.end_line]), -1
        while (at := text.find(name, at + 1)) >= 0:
            if _WORD_BOUNDARY.match(text, at + len(name)) and lead.search(text, text.rfind("\n", 0, at) + 1, at):
                line = holder.start_line + text.count("\n", 0, at)
                if holder.kind in CALLABLE_KINDS or line in self._own_lines(holder):
                    yield line
