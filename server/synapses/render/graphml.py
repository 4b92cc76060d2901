"""The export's rows as GraphML. A library would first build a graph and then a tree, at several times the cost."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import BinaryIO

_START = (
    "<?xml version='1.0' encoding='utf-8'?>\n"
    '<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'
    ' xsi:schemaLocation="http://graphml.graphdrawing.org/xmlns http://graphml.graphdrawing.org/xmlns/1.0/graphml.xsd">'
)
_TYPES = {str: "string", int: "long", bool: "boolean"}
_NOT_DATA = frozenset({"type", "id", "from", "to"})
_NOT_ALLOWED_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_IN_ATTRIBUTE = _IN_TEXT | str.maketrans({'"': "&quot;", "\t": "&#9;", "\n": "&#10;"})


def write_rows(rows: Iterable[Mapping[str, str | int]], output: BinaryIO) -> None:
    """Nodes come before their edges. Edges are written by source, and then by target."""
    keys: dict[tuple[str, str], int] = {}
    declarations: list[str] = []

    @cache
    def data(scope: str, field: str, value: str | int) -> str:
        if (scope, field) not in keys:
            number = keys[scope, field] = len(keys)
            kind = _TYPES[type(value)]
            declarations.append(f'<key id="d{number}" for="{scope}" attr.name="{field}" attr.type="{kind}"/>\n')
        return f'  <data key="d{keys[scope, field]}">{_allowed(str(value)).translate(_IN_TEXT)}</data>\n'

    @cache
    def attribute(value: str) -> str:
        return _allowed(value).translate(_IN_ATTRIBUTE)

    nodes: list[str] = []
    edges: dict[str, dict[str, list[str]]] = {}
    for number, row in enumerate(rows):
        body = "".join([data(row["type"], field, value) for field, value in row.items() if field not in _NOT_DATA])
        if row["type"] == "node":
            edges[own := attribute(row["id"])] = {}
            nodes.append(f'<node id="{own}">\n{body}</node>\n')
        else:
            source, target = attribute(row["from"]), attribute(row["to"])
            edge = f'<edge source="{source}" target="{target}" id="e{number}">\n{body}</edge>\n'
            edges.setdefault(source, {}).setdefault(target, []).append(edge)
    output.write("".join([_START, *reversed(declarations), '<graph edgedefault="directed">', *nodes]).encode())
    for by_target in edges.values():
        output.write("".join([edge for parallel in by_target.values() for edge in parallel]).encode())
    output.write(b"</graph></graphml>")


def _allowed(text: str) -> str:
    return _NOT_ALLOWED_IN_XML.sub(lambda character: ascii(character[0])[1:-1], text)
