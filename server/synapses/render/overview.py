"""The map of a project or a folder."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from synapses.graph.graph import Graph
from synapses.model.graph import Node
from synapses.query.overview import Package, key_symbols
from synapses.render.entities import name_and_line
from synapses.render.text import Page, code, counted, listed, size_of

CHARACTERS_PER_PACKAGE = 400
_NOTE = 80


def render_map(
    graph: Graph, title: str, packages: Sequence[Package], characters: int, insights: Mapping[str, Sequence[str]]
) -> str:
    """`insights` has lines for packages by name, and under the empty name those for the whole."""
    page = Page(characters)
    languages = Counter(graph.files[path].language for package in packages for path in package.files)
    by_language = listed([f"{count:,} {name}" for name, count in languages.most_common()], 6)
    page.add_shortened(
        f"# Map of {code(title)}: {counted(languages.total(), 'file')}" + f" ({by_language})" * bool(languages)
    )
    for line in insights.get("", ()):
        page.add(line, keep=characters // 2)
    room = page.room - _NOTE
    blocks: list[list[str]] = []
    for package in packages[: max(2 * characters // CHARACTERS_PER_PACKAGE, 3)]:
        block = _block(graph, package, 0, ())
        if size_of(block) > room:
            break
        blocks.append(block)
        room -= size_of(block)
    for detail in (2, 4, 8):
        for position, package in enumerate(packages[: len(blocks)]):
            block = _block(graph, package, detail, insights.get(package.name, ()))
            if (cost := size_of(block) - size_of(blocks[position])) > room:
                break
            blocks[position], room = block, room - cost
    page.add(*(line for block in blocks for line in block))
    if rest := packages[len(blocks) :]:
        files = counted(sum(len(package.files) for package in rest), "file")
        page.add_shortened(f"\nLeft out: {counted(len(rest), 'package')} ({files}). Give a folder as the target.")
    return page.text()


def _block(graph: Graph, package: Package, detail: int, insight: Sequence[str]) -> list[str]:
    size = "" if package.files == [package.name] else f" ({counted(len(package.files), 'file')})"
    lines = [f"## {code(package.name)}{size}", *insight]
    if not detail:
        return lines
    for label, counts, limit in (("uses", package.uses, detail), ("used by", package.used_by, detail // 4 * 2)):
        if counts and limit:
            lines.append(f"- {label} {listed([code(name) for name, _ in counts], limit)}")
    by_file: dict[str, list[Node]] = defaultdict(list)
    for node in key_symbols(graph, package, detail):
        by_file[node.file].append(node)
    return lines + [f"- {code(path)}: {', '.join(map(name_and_line, nodes))}" for path, nodes in by_file.items()]
