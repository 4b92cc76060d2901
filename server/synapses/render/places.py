"""Places in files, grouped by file. Every place gets its line number before any gets its code."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain, product
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.graph import Edge, Node
from synapses.query.targets import is_product_code
from synapses.render.entities import code_at, name_and_line
from synapses.render.text import code, counted

_SHORTEST_ENTRY = 12
_TESTS_NAMED = 3
_LONG_FOLDER = 30
_FILE_OVERHEAD = len("- \n  - also lines\n")


class Place(NamedTuple):
    path: str
    line: int
    shown: Callable[[], str] | None
    """Gives its code as Markdown, which costs a read of the file. None for a place that gets only its number."""
    holder: Node | None = None
    """The definition that it is in, if that is to be named."""
    is_minor: bool = False
    """It gets its number, and its code, only after the other places of every section have theirs."""


class PlaceList:
    """One section of an answer. `fit_lists` decides how much of it `lines` gives."""

    def __init__(self, title: str, places: Iterable[Place], how_to_see_more: str = "Raise token_budget.") -> None:
        self._title = title
        self._how_to_see_more = how_to_see_more
        self._files: dict[str, dict[int, Place]] = {}
        for place in places:
            self._files.setdefault(place.path, {}).setdefault(place.line, place)
        self._numbered: dict[str, list[int]] = {}
        self._code: dict[tuple[str, int], str] = {}
        self._is_open = False
        in_files = (_size_of_file(path) + sum(map(_size_of_number, lines)) for path, lines in self._files.items())
        self.size_of_numbers = len(title) + 1 + sum(in_files) if self._files else 0
        """The room in which every place is listed."""

    def __len__(self) -> int:
        return sum(map(len, self._files.values()))

    @property
    def hidden(self) -> int:
        """How many places the section neither lists nor counts, for want of room for its title."""
        return 0 if self._is_open else len(self)

    def open(self, room: int, *, all_fit: bool) -> int:
        """Takes room for the title and for a count of what is left out. Like the next two, it returns how much."""
        size = len(self._title) + 1 + (0 if all_fit else len(self._left_out(len(self))) + 1)
        self._is_open = size <= room
        return size * self._is_open

    def add_numbers(self, room: int, *, minor: bool) -> int:
        used = 0
        for path, places in self._files.items() if self._is_open else ():
            for line in sorted(line for line, place in places.items() if place.is_minor == minor):
                cost = _size_of_number(line) + (0 if path in self._numbered else _size_of_file(path))
                if used + cost > room:
                    return used
                used += cost
                self._numbered.setdefault(path, []).append(line)
        return used

    def add_code(self, room: int, *, minor: bool) -> int:
        used = 0
        for path, lines in self._numbered.items():
            above, seen = None, set[str]()
            for place in map(self._files[path].__getitem__, lines):
                if place.shown and place.is_minor == minor:
                    if room - used < _SHORTEST_ENTRY:
                        return used
                    text = place.shown()
                    entry = _entry([place.line], text, place.holder, above)
                    cost = 0 if text in seen and not place.holder else len(entry) + 1 - _size_of_number(place.line)
                    if used + cost > room:
                        return used
                    self._code[path, place.line], used, above = text, used + cost, place.holder
                    seen.update([text] * (not place.holder))
        return used

    def lines(self) -> list[str]:
        lines = [self._title] * (self._is_open and bool(self._title))
        for path, numbers in self._numbered.items():
            entries = self._entries(path, numbers)
            rest = [str(line) for line in sorted(numbers) if (path, line) not in self._code]
            listed = f"line{'s' * (len(rest) > 1)} {', '.join(rest)}"
            if entries:
                lines += [f"- {code(path)}", *entries, *[f"  - also {listed}"] * bool(rest)]
            else:
                lines.append(f"- {code(path)} {listed}")
        if self._is_open and (left_out := len(self) - sum(map(len, self._numbered.values()))):
            lines.append(self._left_out(left_out))
        return lines

    def _entries(self, path: str, numbers: Sequence[int]) -> list[str]:
        """Lines with the same code share an entry, unless their definitions are named."""
        groups: dict[tuple[str, int], list[int]] = {}
        for line in numbers:
            if (path, line) in self._code:
                groups.setdefault((self._code[path, line], line if self._files[path][line].holder else 0), []).append(
                    line
                )
        entries, above = [], None
        for (text, _), lines in groups.items():
            holder = self._files[path][lines[0]].holder
            entries.append(_entry(lines, text, holder, above))
            above = holder
        return entries

    def _left_out(self, count: int) -> str:
        return f"- Left out: {count:,} more. {self._how_to_see_more}"


def places_of_edges(
    graph: Graph, edges: Sequence[Edge], with_code: Callable[[Node], bool] | None = None
) -> list[Place]:
    """Tests are minor, and are named only while they are few: their names are longer than their calls."""
    nodes = graph.nodes(edge.source for edge in edges)
    names_tests = sum(node.is_test for node in nodes.values()) <= _TESTS_NAMED
    places = []
    for edge in edges:
        node = nodes[edge.source]
        shown = partial(_code_of_edge, graph, node, edge) if edge.manual or not with_code or with_code(node) else None
        is_named = node.parent and (names_tests or not node.is_test)
        places.append(Place(node.file, edge.line, shown, node if is_named else None, not is_product_code(node)))
    return places


def fit_lists(lists: Sequence[PlaceList], room: int, most_for_code: int | None = None) -> int:
    """Earlier lists are served first, but each of the others can at least count itself. Returns the room taken."""
    lists = [each for each in lists if len(each)]
    all_fit = sum(each.size_of_numbers for each in lists) <= room
    used = 0
    for each in lists:
        used += each.open(room - used, all_fit=all_fit)
    # Where the numbers cannot be complete, some code says more than further numbers.
    for_numbers = room if all_fit else used + (room - used) * 3 // 4
    for minor, each in product((False, True), lists):
        used += each.add_numbers(for_numbers - used, minor=minor)
    limit = room if most_for_code is None else min(room, used + most_for_code)
    for minor, each in product((False, True), lists):
        used += each.add_code(limit - used, minor=minor)
    return used


def by_file_on_one_line(label: str, items: Mapping[str, Sequence[str]], room: int, unit: str = "") -> list[str]:
    """`- label: path a, b; path c; and 7 more`, or nothing if there is no item or no room."""
    total = sum(map(len, items.values()))
    text, shown, last_path = f"- {label}:", 0, None
    for path, item in chain.from_iterable(((path, item) for item in items[path]) for path in items):
        piece = (
            f", {item}" if path == last_path else f"{';' * bool(shown)} {code(_after(last_path, path))} {item}".rstrip()
        )
        if len(text) + len(piece) + len(f"; and 9,999 more {unit}s") * (shown + 1 < total) + 1 > room:
            break
        text, shown, last_path = text + piece, shown + 1, path
    if shown < total:
        more = counted(total - shown, f"more {unit}") if unit else f"{total - shown:,} more"
        files = counted(len(items), "file")
        text = f"{text}; and {more}" if shown else f"- {label}" if f" {files}" in label else f"{text} in {files}"
    return [text] if total and len(text) < room else []


def nodes_by_file(nodes: Iterable[Node], written: Callable[[Node], str] = name_and_line) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for node in nodes:
        found.setdefault(node.file, []).append(written(node))
    return found


def _after(earlier: str | None, path: str) -> str:
    """A long folder is not spelt again for the next file in it."""
    folder, _, name = path.rpartition("/")
    return f"…/{name}" if earlier and len(folder) > _LONG_FOLDER and earlier.rpartition("/")[0] == folder else path


def _code_of_edge(graph: Graph, node: Node, edge: Edge) -> str:
    return "(linked with annotate)" if edge.manual else code_at(graph, node.file, edge.line)


def _entry(lines: Sequence[int], text: str, holder: Node | None, holder_above: Node | None) -> str:
    if holder is None:
        return f"  - {', '.join(map(str, lines))}: {text}"
    return f"    {lines[0]}: {text}" if holder == holder_above else f"  - {name_and_line(holder, lines[0])} {text}"


def _size_of_file(path: str) -> int:
    return len(code(path)) + _FILE_OVERHEAD


def _size_of_number(line: int) -> int:
    return len(str(line)) + len(", ")
