"""Leads from a manifest to the functions and files that it names."""

import re
from collections.abc import Iterator
from posixpath import dirname, join, normpath

from synapses.frameworks.ends import End, Link
from synapses.frameworks.engine.places import line_and_place_of
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Definition
from synapses.model.edge_kinds import EdgeKind
from synapses.model.graph import Node

_ENTRY_POINT = re.compile(rb"""^[^#\n]*?= *["']?(?P<module>[\w.]+):(?P<owners>(?:\w+\.)*)(?P<name>\w+)""", re.MULTILINE)
_COMMANDS = re.compile(rb'"(?:bin|scripts)"\s*:\s*(?:"[^"]*"|\{(?:"(?:[^"\\]|\\.)*"|[^"}])*\})')
_SCRIPT = re.compile(rb"""(?<=["\s])[\w./-]+\.[cm]?[jt]sx?(?=["\s])""")


def python_entry_points(use: Use) -> Iterator[End]:
    source = use.source
    for entry in _ENTRY_POINT.finditer(source.bytes):
        stem, folder = entry["module"].decode().replace(".", "/"), dirname(source.path)
        paths = (join(folder, root, stem + end) for root in ("", "src", "lib") for end in (".py", "/__init__.py"))
        found = next(filter(None, map(use.code.file, paths)), None)
        for name in (entry["owners"] + entry["name"]).decode().split("."):
            members = use.code.member(found, name) if found else ()
            found = next((one.node for one in members if isinstance(one, Definition)), None)
        yield from _link(use, found, entry, "name")


def package_commands(use: Use) -> Iterator[End]:
    source = use.source
    for commands in _COMMANDS.finditer(source.bytes) if f"/{source.path}".endswith("/package.json") else ():
        for script in _SCRIPT.finditer(source.bytes, *commands.span()):
            yield from _link(use, use.code.file(normpath(join(dirname(source.path), script[0].decode()))), script, 0)


def _link(use: Use, target: Node | None, match: re.Match[bytes], group: int | str) -> Iterator[Link]:
    if target:
        line, place = line_and_place_of(match, group)
        yield Link(int(EdgeKind.REFERENCES), target.id, use.code.graph.node_at(use.source.path, line).id, place)
