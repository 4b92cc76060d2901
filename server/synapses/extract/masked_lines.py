"""Lines of a file without their comments, and with a mask that tells their code from their strings."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from synapses.extract.extractor import parse

_LITERAL_TYPE = re.compile(
    r"(?<!concatenated_)(?<!chained_)string|heredoc|nowdoc|text_block|regex|char\w*_literal|rune_literal"
)
_IN_A_LITERAL, _IN_A_COMMENT = b'"', b"\0"
_COMMENT = re.compile(rb"\0+ *")
# Their trees lack the comments, and the branches that the preprocessor turns off.
_PREPROCESSED = ("c", "cpp")
_C_COMMENT_OR_LITERAL = re.compile(
    rb"""(?P<comment>//[^\n]*|/\*.*?\*/)|R"(?P<tag>\w*)\(.*?\)(?P=tag)"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""",
    re.DOTALL,
)

# The functions of one answer are mostly in a few files.
_parsed = lru_cache(maxsize=4)(parse)


class MaskedLine(NamedTuple):
    number: int
    indentation: int
    text: str
    mask: str
    """The text, with a quotation mark for each byte of a literal."""
    starts_in_a_literal: bool
    is_parsed: bool
    """If not, as in a template or a preprocessor's directive, nothing is known of its brackets and comments."""


class _Stretch(NamedTuple):
    start: tuple[int, int]
    end: tuple[int, int]
    filler: bytes


def masked_lines(path: str, language: str, lines: list[str], first: int, last: int) -> Iterator[MaskedLine]:
    """Those that have code. Only for a text that a worker has already parsed."""
    rows = range(first - 1, min(last, len(lines)))
    written = {row: lines[row].encode(errors="replace") for row in rows}
    root = None if language in _PREPROCESSED else _parsed(path, language, "\n".join(lines))
    stretches = _in_tree(root, rows, language == "python") if root else _in_c(b"\n".join(written.values()), rows)
    masks, touched, continued = {row: bytearray(written[row]) for row in rows}, set[int](), set[int]()
    for (top, left), (bottom, right), filler in stretches:
        for row in range(max(top, rows.start), min(bottom + bool(right), rows.stop)):
            part = slice(left if row == top else 0, right if row == bottom else None)
            masks[row][part] = filler * len(masks[row][part])
            touched.add(row)
            if row > top and filler == _IN_A_LITERAL:
                continued.add(row)
    for row in rows:
        text, mask = _without_comments(written[row], bytes(masks[row]))
        if text:
            wide = lines[row].expandtabs(4)
            is_parsed = row in touched or _starts_with_a_token(root, row, written[row]) if root else mask[0] != "#"
            yield MaskedLine(row + 1, len(wide) - len(wide.lstrip()), text, mask, row in continued, is_parsed)


def _in_tree(root: Node, rows: range, has_docstrings: bool) -> Iterator[_Stretch]:
    waiting = [root]
    while waiting:
        parent = waiting.pop()
        for node in parent.named_children:
            if node.end_point.row < rows.start or node.start_point.row >= rows.stop:
                continue
            if "comment" in node.type or (has_docstrings and node.type == "string" and parent.type == "block"):
                yield _Stretch(node.start_point, node.end_point, _IN_A_COMMENT)
            elif _LITERAL_TYPE.search(node.type):
                yield _Stretch(node.start_point, node.end_point, _IN_A_LITERAL)
            else:
                waiting.append(node)


def _in_c(code: bytes, rows: range) -> Iterator[_Stretch]:
    def point(offset: int) -> tuple[int, int]:
        return rows.start + code.count(b"\n", 0, offset), offset - code.rfind(b"\n", 0, offset) - 1

    for found in _C_COMMENT_OR_LITERAL.finditer(code):
        yield _Stretch(point(found.start()), point(found.end()), _IN_A_COMMENT if found["comment"] else _IN_A_LITERAL)


def _starts_with_a_token(root: Node, row: int, line: bytes) -> bool:
    column = len(line) - len(line.lstrip())
    node = root.descendant_for_point_range((row, column), (row, column + 1))
    return bool(node and node != root and not node.child_count)


def _without_comments(line: bytes, mask: bytes) -> tuple[str, str]:
    code = bytearray(line)
    for comment in reversed(list(_COMMENT.finditer(mask))):
        del code[comment.start() : comment.end()]
    return code.decode(errors="replace").strip(), _COMMENT.sub(b"", mask).decode(errors="replace").strip()
