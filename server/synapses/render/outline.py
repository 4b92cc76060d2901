"""The outline of a file, a class or a folder."""

from collections import defaultdict
from collections.abc import Sequence

from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, DATA_KINDS, Node
from synapses.query.decorators import decorators_of
from synapses.query.folders import files_under
from synapses.query.members import with_members
from synapses.render.entities import described, heading, name_and_line
from synapses.render.text import Page, code, counted, listed, shorten

_NOTE = 80
_DECORATOR_LENGTH = 70


def render_outline(graph: Graph, target: Node, characters: int) -> tuple[str, list[Node]]:
    """The Markdown, and the nodes that the outline is of."""
    page = Page(characters)
    page.add_shortened(f"# Outline of {heading(target)}")
    if target.kind == "package":
        nodes = _add_files(graph, page, files_under(graph, target.file))
    else:
        nodes = with_members(graph, target)[1:]
        page.add(*(outline_lines(graph, target, nodes, page.room) if nodes else ["It has no definitions."]))
    return page.text(), nodes


def outline_lines(graph: Graph, owner: Node, members: Sequence[Node], characters: int) -> list[str]:
    """Names before signatures before summaries; the outer and the public before the inner and the private."""
    members, depths = _nested(members)

    def text(node: Node, detail: int) -> str:
        short = node._replace(qualified_name=node.name) if depths[node.id] or owner.parent else node
        written = described(short, node.summary if detail > 1 else "") if detail else name_and_line(short)
        place = f"{code(node.file)} " if node.file != owner.file else ""
        kind = "" if node.kind in CALLABLE_KINDS or node.kind in DATA_KINDS else f"{node.kind} "
        marks = (
            "".join(f"{code(shorten(each, _DECORATOR_LENGTH))} " for each in decorators_of(graph, node))
            if detail
            else ""
        )
        return f"{'  ' * min(depths[node.id], 8)}- {place}{marks}{kind}{written}"

    room = characters - _NOTE
    chosen: dict[int, str] = {}
    ranked = sorted(members, key=lambda node: (depths[node.id] + 2 * (node.kind in DATA_KINDS), not node.exported))
    for detail in range(3):
        for node in ranked:
            if node.id in chosen if detail else depths[node.id] == 0 or node.parent in chosen:
                line = text(node, detail)
                cost = len(line) - len(chosen[node.id]) if detail else len(line) + 1
                if cost > room:
                    break
                chosen[node.id], room = line, room - cost
    lines = [chosen[node.id] for node in members if node.id in chosen]
    note = f"\nLeft out: {counted(len(members) - len(chosen), 'definition')}. Raise token_budget."
    return [*lines, note] if len(chosen) < len(members) and len(note) < characters else lines


def _nested(members: Sequence[Node]) -> tuple[list[Node], dict[int, int]]:
    """Each node followed by its members, which Go and Rust declare away from it, and the depth of each."""
    ids = {node.id for node in members}
    children = defaultdict(list)
    for node in reversed(members):
        children[node.parent if node.parent in ids else 0].append(node)
    depths: dict[int, int] = {}
    ordered, waiting = [], children[0]
    while waiting:
        ordered.append(node := waiting.pop())
        depths[node.id] = depths.get(node.parent, -1) + 1
        waiting += children[node.id]
    return ordered, depths


def _add_files(graph: Graph, page: Page, paths: Sequence[str]) -> list[Node]:
    """Every file before any definition, the shallow before the deep."""
    room = page.room - _NOTE
    lines = {}
    for path in sorted(paths, key=lambda path: path.count("/")):
        if (room := room - len(f"- {code(path)}\n")) < 0:
            break
        lines[path] = f"- {code(path)}"
    nodes = [graph.file_node(path) for path in sorted(lines)]
    definitions = {file.file: _outermost(graph, file) for file in nodes} if room > 0 else {}
    for limit in (2, 4, 8, 16, 32, 1000):
        for path, found in definitions.items():
            line = f"- {code(path)}: {listed([name_and_line(node) for node in found], limit)}"
            if found and len(line) - len(lines[path]) <= room:
                lines[path], room = line, room - len(line) + len(lines[path])
    page.add(*(lines[path] for path in sorted(lines)))
    if len(lines) < len(paths):
        page.add_shortened(f"\nLeft out: {counted(len(paths) - len(lines), 'file')}. Try mode map, or a subfolder.")
    elif any(found and lines[path] == f"- {code(path)}" for path, found in definitions.items()):
        page.add_shortened("\nLeft out: the definitions of some files. Try a subfolder.")
    return nodes


def _outermost(graph: Graph, file: Node) -> list[Node]:
    nodes = graph.nodes_in(file.file)
    containers = {node.id for node in nodes if node.kind in ("file", "module")}
    found = [node for node in nodes if node.parent in containers and node.id not in containers]
    return sorted(found, key=lambda node: (node.kind in DATA_KINDS, not node.exported, node.line - node.end_line))
