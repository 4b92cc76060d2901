"""How a node or a site is written. Each has its name and its line number together, so that it can be looked up."""

from collections.abc import Sequence
from typing import Any

from synapses.graph.graph import Graph
from synapses.model.graph import Node
from synapses.model.secrets import without_secrets
from synapses.query.flow import constants_read_by
from synapses.query.sites import on_one_line, statement_at
from synapses.render.text import code, counted, escape, listed, shorten

_NAME_LENGTH = 160
_CODE_LENGTH = 140
_SUMMARY_LENGTH = 100
_CONSTANTS_SHOWN = 4


def name_and_line(node: Node, line: int = 0) -> str:
    """For use under the file's path. `Class.method:120` is also a target."""
    name = code(shorten(node.qualified_name, _NAME_LENGTH)) if node.parent else "top level"
    return f"{name}:{line or node.line}"


def located(node: Node) -> str:
    if node.kind == "package":
        return code(f"{node.file}/")
    return f"{code(node.file)} {name_and_line(node)}" if node.parent else code(node.file)


def heading(node: Node) -> str:
    if node.kind == "package":
        return located(node)
    if not node.parent:
        return f"{code(node.file)} ({counted(node.end_line, 'line')})"
    return f"{located(node)}-{node.end_line} ({node.kind})"


def described(node: Node, summary: str = "") -> str:
    """The name with what the signature has after it, the line, and a summary if one is given."""
    _, found, rest = node.signature.partition(node.name)
    text = name_and_line(node)
    if node.parent and found and rest[:1] in tuple("(<[: "):
        text = (
            f"{code(shorten(node.qualified_name, _NAME_LENGTH) + shorten(on_one_line(rest), _CODE_LENGTH))}:{node.line}"
        )
    return f"{text} {summary_text(summary)}" if summary else text


def summary_text(summary: str) -> str:
    # Shortening must not cut off the mark that says a model wrote it.
    text, mark, _ = summary.partition(" (model-written)")
    return escape(shorten(text, _SUMMARY_LENGTH) + mark)


def constants_lines(graph: Graph, shown: Sequence[Node], limit: int = _CONSTANTS_SHOWN) -> list[str]:
    """The values that the code names, which a reader would otherwise ask for next."""
    read = dict.fromkeys(node for function in shown for node in constants_read_by(graph, function))
    ids, files = {node.id for node in shown}, {node.file for node in shown}
    constants = [node for node in read if ids.isdisjoint((node.id, node.parent))]
    written = []
    for above, node in zip([None, *constants], constants, strict=False):
        is_placed = above.file == node.file if above else files == {node.file}
        written.append(f"{code(node.file)} " * (not is_placed) + _with_value(graph, node))
    return [f"- Constants: {listed(written, limit)}"] * bool(written)


def _with_value(graph: Graph, constant: Node) -> str:
    if constant.line == constant.end_line and "=" in constant.signature:
        return described(constant)
    text = on_one_line(" ".join(map(str.strip, graph.lines(constant.file)[constant.line - 1 : constant.end_line])))
    text = without_secrets(text[text.find(constant.name) :], constant.name)
    return f"{code(shorten(text, 2 * _CODE_LENGTH))}:{constant.line}"


def code_at(graph: Graph, path: str, line: int) -> str:
    return code(shorten(without_secrets(statement_at(graph, path, line)), _CODE_LENGTH))


def site(graph: Graph, path: str, line: int) -> str:
    return f"{line}: {code_at(graph, path, line)}"


def node_data(node: Node) -> dict[str, Any]:
    """A node in the `data` of an answer."""
    fields = ("kind", "name", "qualified_name", "file", "line", "end_line", "language", "signature", "summary")
    return {"target": node.key} | {field: getattr(node, field) for field in fields}
