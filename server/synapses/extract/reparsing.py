"""Parses a text that differs little from the last one by reusing that one's tree, as editors do."""

from bisect import bisect_left
from typing import NamedTuple

from tree_sitter import Tree

from synapses.extract.grammars import parser_for


class _Parsed(NamedTuple):
    grammar: str
    path: str
    source: bytes
    tree: Tree


class _Reparser:
    """Remembers one file, which is the one that is being worked on."""

    def __init__(self) -> None:
        self._last: _Parsed | None = None

    def parse(self, grammar_name: str, path: str, source: bytes) -> Tree:
        """How the parser recovers from an error depends on the old tree, so a text with one is parsed afresh."""
        parser, last = parser_for(grammar_name), self._last
        if last and (last.grammar, last.path) != (grammar_name, path):
            last = self._last = None
        tree = last and parser.parse(source, _edited(last.tree, last.source, source))
        if tree is None or tree.root_node.has_error:
            tree = parser.parse(source)
        if not tree.root_node.has_error:
            self._last = _Parsed(grammar_name, path, source, tree)
        return tree


reparse = _Reparser().parse


def _edited(tree: Tree, old: bytes, new: bytes) -> Tree:
    """A copy that knows of the one stretch in which the texts differ."""
    shortest = min(len(old), len(new))
    start = bisect_left(range(shortest), True, key=lambda at: not new.startswith(old[: at + 1]))
    rest = bisect_left(range(shortest - start), True, key=lambda back: not new.endswith(old[-back - 1 :]))
    old_end, new_end = len(old) - rest, len(new) - rest
    edited = tree.copy()
    edited.edit(start, old_end, new_end, _point(old, start), _point(old, old_end), _point(new, new_end))
    return edited


def _point(text: bytes, offset: int) -> tuple[int, int]:
    return text.count(b"\n", 0, offset), offset - text.rfind(b"\n", 0, offset) - 1
