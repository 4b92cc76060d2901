"""Lowers a notebook's code cells, at their positions in its JSON. Outputs are neither lowered nor searched."""

import json
import re
from collections.abc import Iterator

from tree_sitter import Node, Parser

from synapses.extract.builder import Unextractable
from synapses.extract.fragments import Fragment, FragmentLowering, Span
from synapses.extract.grammars import grammar
from synapses.languages.python import lowering

_ESCAPE = re.compile(rb"(?:\\u[0-9a-fA-F]{4})+|\\[\"\\/bfnrt]")
# Python writes these into outputs, and Jupyter reads them, although JSON has no such numbers.
_NOT_FINITE = re.compile(rb"NaN|Infinity")
_OTHER_LANGUAGE = re.compile(rb"\s*%%(?!time|capture|prun)")
_TIMED = re.compile(rb"^([ \t]*)%time(?:it)? (?!-)", re.MULTILINE)
_MAGIC = re.compile(rb"^([ \t]*(?:\w+ *= *)?)((?:%%?[A-Za-z]|![^=]|\?).*|[\w.]+\?+)$", re.MULTILINE)


class Lowering(FragmentLowering, lowering.Lowering):
    def lower(self, root: Node) -> None:
        self.is_data_dump = True
        document = Parser(grammar("json")).parse(_NOT_FINITE.sub(_zero, self.source)).root_node
        notebook = next(iter(document.named_children), None)
        metadata = _entry(notebook, "metadata")
        stated = _entry(_entry(metadata, "language_info"), "name") or _entry(_entry(metadata, "kernelspec"), "language")
        if stated and not self.text(stated).lower().startswith('"python'):
            return
        if document.has_error or (notebook and notebook.type != "object"):
            raise Unextractable("it is not valid JSON")
        if _entry(notebook, "worksheets"):
            raise Unextractable("it is in a notebook format before version 4")
        for cell in self._code_cells(notebook):
            with self.reading(cell) as tree:
                self.visit_children(tree)
                self.walk_postponed(0)
                self.link_lists_of_fields()

    def _code_cells(self, notebook: Node | None) -> Iterator[Fragment]:
        cells = _entry(notebook, "cells")
        for cell in cells.named_children if cells else ():
            sort, lines = _entry(cell, "cell_type"), _entry(cell, "source")
            if sort and lines and sort.text == b'"code"':
                code = self.fragment()
                for line in [lines] if lines.type == "string" else lines.named_children:
                    code.rewrite(Span(line.start_byte + 1, line.end_byte - 1), _ESCAPE, _unescaped)
                if not _OTHER_LANGUAGE.match(code.text):
                    code.text[:] = _without_magics(bytes(code.text))
                    yield code


def _entry(mapping: Node | None, key: str) -> Node | None:
    pairs = mapping.named_children if mapping and mapping.type == "object" else ()
    found = (pair for pair in pairs if pair.type == "pair" and pair.children[0].text == f'"{key}"'.encode())
    return next((pair.child_by_field_name("value") for pair in found), None)


def _zero(number: re.Match[bytes]) -> bytes:
    """No position moves, and code is read from the text as it was."""
    return b"0".ljust(len(number[0]))


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return str(json.loads(b'"%b"' % escape[0])).encode(errors="replace")


def _without_magics(code: bytes) -> bytes:
    """No position moves."""
    code = _TIMED.sub(lambda line: (line[1] + b"0;").ljust(len(line[0])), code)
    return _MAGIC.sub(lambda line: line[1] + b"0".ljust(len(line[2])), code)
