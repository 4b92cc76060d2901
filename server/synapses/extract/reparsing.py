"""Parses a text that differs little from the last one by reusing that one's tree, as editors do."""

from bisect import bisect_left

from tree_sitter import Parser, Tree


class Reparser:
    """Remembers one file: the one that is being worked on. Not for use from several threads."""

    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._path, self._source = "", b""
        self._tree: Tree | None = None

    def parse(self, path: str, source: bytes) -> Tree:
        """How the parser recovers from an error depends on the old tree, so a text with one is parsed afresh."""
        if path != self._path:
            self._tree = None
        tree = self._tree and self._parser.parse(source, _edited(self._tree, self._source, source))
        if tree is None or tree.root_node.has_error:
            tree = self._parser.parse(source)
        if not tree.root_node.has_error:
            self._path, self._source, self._tree = path, source, tree
        return tree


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
