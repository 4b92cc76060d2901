"""Takes comments and directives out of a file, so that the grammar sees plain code. No position moves.

Every branch of an `#if` is kept where the branches can stand one after another. Which of them is built depends on
other files, so that is left to the resolver.
"""

import re
from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

Conditions = tuple[str, ...]
"""Expressions of `#if`, all of which hold at some place."""

_COMMENT_OR_LITERAL = re.compile(
    rb"""//[^\n\\]*(?:\\\r?\n?[^\n\\]*)*|/\*[^*]*(?:\*+[^*/][^*]*)*(?:\*+/|\**\Z)"""
    rb"""|R"([^ ()\\\n"]{0,16})\(.*?(?:\)\1"|\Z)|"[^"\\\n]*(?:\\(?:\r\n|.)[^"\\\n]*)*\""""
    rb"""|'(?<![0-9a-fA-F]')(?:\\.[^'\n]{0,8}|[^'\\\n]{1,4})'""",
    re.DOTALL,
)
_DIRECTIVE = re.compile(rb"#[ \t]*(\w*)([^\n\\]*(?:\\(?:[ \t\r]*\n)?[^\n\\]*)*)")
_CONTINUES = re.compile(rb"[ \t]*\\")
_OPENS_BODY = re.compile(rb"\s*\{")
_SIMPLE_TEST = re.compile(r"(!?) ?defined\b ?\(? ?(\w+) ?\)?")
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_NEVER = "0"
_MAX_CONDITIONS = 40


class Extent(NamedTuple):
    start: int
    end: int


class Directive(NamedTuple):
    word: bytes
    start: int
    operand_start: int
    end: int


class _Group:
    """From an `#if` to its `#endif`."""

    def __init__(self, outer: Conditions) -> None:
        self.outer = outer
        self.failed: Conditions = ()
        """What holds once the branches so far were not taken."""
        self.branches: list[Extent] = []
        self.branch_start = 0


class Preprocessed:
    def __init__(self, source: bytes, conditions: Conditions) -> None:
        """`conditions` hold in the whole file."""
        self.comment_starts: dict[int, int] = {}
        """Where each comment starts, by where it ends."""
        self.masked = _COMMENT_OR_LITERAL.sub(self._mask, source)
        """The source without the text of comments and literals."""
        self.code = bytearray(self.masked)
        self.directives: list[Directive] = []
        """Each `#include` and `#define`."""
        self.unparsed: list[Extent] = []
        """Branches that had to be left out of `code`, such as a second way to open one block."""
        self._boundaries = [0]
        self._conditions: list[Conditions] = [conditions]
        self._line_starts = [0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]
        self._read_directives()

    def conditions_at(self, offset: int) -> Conditions:
        return self._conditions[bisect_right(self._boundaries, offset) - 1]

    def point(self, offset: int) -> tuple[int, int]:
        """Row and column, from 0."""
        row = bisect_right(self._line_starts, offset) - 1
        return row, offset - self._line_starts[row]

    def blank(self, start: int, end: int) -> None:
        self.code[start:end] = self.code[start:end].translate(_BLANKS)

    def _mask(self, match: re.Match[bytes]) -> bytes:
        text = match[0]
        blank = text.translate(_BLANKS)
        if text.startswith(b"'"):
            return b"'x'" + blank[3:]
        spans_lines = b"\n" in text
        if spans_lines and (b"\\\n" in text or b"\\\r" in text or _CONTINUES.match(match.string, match.end())):
            blank = blank.replace(b" \n", b"\\\n")  # it is inside a macro, which must not end here
        if text.startswith(b"/"):
            self.comment_starts[match.end() - text.endswith(b"\r")] = match.start()
            return blank
        return b'""' + blank[2:] if spans_lines else b'"' + blank[2:] + b'"'

    def _read_directives(self) -> None:
        found = [Directive(m[1], m.start(), m.start(2), m.end()) for m in _DIRECTIVE.finditer(self.masked)]
        groups: list[_Group] = []
        for directive, following in zip(found, [*found[1:], None], strict=False):
            word = directive.word
            self.blank(directive.start, directive.end)
            if word in (b"define", b"include", b"include_next", b"import"):
                if _NEVER not in self._conditions[-1]:
                    self.directives.append(directive)
            elif word.startswith(b"if"):
                groups.append(_Group(self._conditions[-1]))
                self._open_branch(groups[-1], directive, self._condition(directive, following))
            elif groups and word.startswith((b"el", b"endif")):
                self._close_branch(groups[-1], directive)
                if word == b"endif":
                    self._close_group(groups.pop(), directive)
                else:
                    self._open_branch(groups[-1], directive, self._condition(directive, following))

    def _condition(self, directive: Directive, following: Directive | None) -> str:
        """Empty for `#else`, and for a guard: `#ifndef X` and then `#define X`."""
        text = " ".join(self._operand(directive).replace("\\", " ").split())
        if directive.word.endswith(b"def"):
            text = f"{'!' * directive.word.endswith(b'ndef')}defined {text}"
        if not (simple := _SIMPLE_TEST.fullmatch(text)):
            return text
        defines = following and following.word == b"define" and re.match(rf"\s*{simple[2]}\b", self._operand(following))
        return "" if simple[1] and defines else f"{simple[1]}defined({simple[2]})"

    def _operand(self, directive: Directive) -> str:
        return self.masked[directive.operand_start : directive.end].decode(errors="replace")

    def _open_branch(self, group: _Group, directive: Directive, condition: str) -> None:
        self._enter(directive.end, (*group.outer, *group.failed, *filter(None, [condition]))[-_MAX_CONDITIONS:])
        group.failed += (negated(condition),) if condition not in ("", _NEVER) else ()
        group.branch_start = directive.end

    def _close_branch(self, group: _Group, directive: Directive) -> None:
        if _NEVER in self._conditions[-1]:
            self.blank(group.branch_start, directive.start)
        else:
            group.branches.append(Extent(group.branch_start, directive.start))

    def _close_group(self, group: _Group, directive: Directive) -> None:
        self._enter(directive.end, group.outer)
        written = [branch for branch in group.branches if len(group.branches) > 1 and self._text(branch)]
        if len(written) > 1 and (_OPENS_BODY.match(self.masked, directive.end) or any(map(self._is_open, written))):
            for branch in written[1:]:
                self.unparsed.append(branch)
                self.blank(*branch)

    def _enter(self, offset: int, conditions: Conditions) -> None:
        self._boundaries.append(offset)
        self._conditions.append(conditions)

    def _text(self, branch: Extent) -> bytearray:
        return self.code[branch.start : branch.end].strip()

    def _is_open(self, branch: Extent) -> bool:
        count = self._text(branch).count
        return count(b"{") != count(b"}") or count(b"(") != count(b")")


def negated(condition: str) -> str:
    if _SIMPLE_TEST.fullmatch(condition):
        return condition[1:] if condition.startswith("!") else f"!{condition}"
    return f"!({condition})"
