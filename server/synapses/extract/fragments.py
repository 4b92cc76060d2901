"""Code that stands inside other text, as in a template or a notebook.

A fragment is that code rewritten in its host language, and it remembers where each part came from. The host's own
lowering reads it, and every site and definition gets its position in the real file.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple, Self

from tree_sitter import Node

from synapses.extract.builder import Draft, FactBuilder
from synapses.extract.grammars import parser_for
from synapses.model.forms import Expr
from synapses.model.graph import pack_place


class Span(NamedTuple):
    """Offsets in the file's bytes."""

    start: int
    end: int


def span_of(match: re.Match[bytes], group: int | str = 0) -> Span:
    return Span(*match.span(group))


class Fragment:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.text = bytearray()
        self._starts: list[int] = []
        self._origins: list[Span] = []

    def copy(self, span: Span) -> Self:
        return self.put(self.source[span.start : span.end], span)

    def put(self, text: bytes, origin: Span) -> Self:
        """Adds text that stands for a part of the file which is spelt otherwise."""
        if text:
            self._starts.append(len(self.text))
            self._origins.append(origin)
            self.text += text
        return self

    def write(self, text: bytes) -> Self:
        """Adds what only the grammar needs. It gets no sites."""
        end = self._origins[-1].end if self._origins else 0
        return self.put(text, Span(end, end))

    def rewrite(self, span: Span, pattern: re.Pattern[bytes], spelling: Callable[[re.Match[bytes]], bytes]) -> Self:
        """Copies the span, with each match of the pattern spelt anew."""
        at = span.start
        for match in pattern.finditer(self.source, *span):
            self.copy(Span(at, match.start())).put(spelling(match), span_of(match))
            at = match.end()
        return self.copy(Span(at, span.end))

    def extend(self, other: "Fragment") -> Self:
        self._starts += [len(self.text) + start for start in other._starts]
        self._origins += other._origins
        self.text += other.text
        return self

    def origin(self, start: int, end: int) -> Span:
        """Where these bytes of the fragment are in the file. Empty for what was only written."""
        if not self._starts:
            return Span(0, 0)
        first, last = (bisect_right(self._starts, at) - 1 for at in (start, max(start, end - 1)))
        opening, closing = self._origins[first], self._origins[last]
        is_to_its_end = end == (self._starts[last + 1] if last + 1 < len(self._starts) else len(self.text))
        return Span(
            min(opening.start + start - self._starts[first], opening.end),
            closing.end if is_to_its_end else min(closing.start + end - self._starts[last], closing.end),
        )


class FragmentLowering(FactBuilder):
    """List it before the host's lowering among the bases."""

    _fragment: Fragment | None = None

    def text_to_parse(self) -> bytes:
        """The file as a whole is not code of the host, so it has no syntax errors either."""
        return b""

    def fragment(self) -> Fragment:
        return Fragment(self.file.source)

    @contextmanager
    def reading(self, fragment: Fragment) -> Iterator[Node]:
        """Gives the fragment's tree. Its nodes can be lowered until the block ends."""
        outer = self.source, self._fragment
        self.source, self._fragment = bytes(fragment.text), fragment
        known = len(self._drafts)
        yield parser_for(self.file.language.grammar).parse(self.source).root_node
        if len(self._drafts) > known:
            self._move_definitions(list(self._drafts.values())[known:], fragment)
        self.source, self._fragment = outer

    def place(self, at: Node) -> int:
        if self._fragment is None:
            return super().place(at)
        return self.place_of(self._fragment.origin(at.start_byte, at.end_byte))

    def site(self, kind: int, expr: Expr, at: Node, flags: int = 0, owner: Draft | None = None) -> None:
        origin = self._fragment.origin(at.start_byte, at.end_byte) if self._fragment else None
        if origin is None or origin.start < origin.end:
            super().site(kind, expr, at, flags, owner)

    def site_at(self, kind: int, expr: Expr, span: Span, flags: int = 0) -> None:
        """A site for a name that is in no tree."""
        self.sites.append((kind, expr, self.scope.id, self.place_of(span) | flags))

    def place_of(self, span: Span) -> int:
        return pack_place(*self.point(span.start), max(span.end - span.start, 0), self.site_flags)

    def point(self, offset: int) -> tuple[int, int]:
        """Line and column."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1]

    def text_at(self, span: Span) -> str:
        return self.file.source[span.start : span.end].decode(errors="replace")

    @cached_property
    def _line_starts(self) -> list[int]:
        return _starts_of_lines(self.file.source)

    def _move_definitions(self, drafts: list[Draft], fragment: Fragment) -> None:
        starts = [*_starts_of_lines(self.source), len(self.source)]
        for draft in drafts:
            line, column, first, last = draft.span
            name = starts[line - 1] + column
            whole = fragment.origin(starts[first - 1], max(starts[min(last, len(starts) - 1)] - 1, 0))
            line, column = self.point(fragment.origin(name, name + 1).start)
            draft.span = (line, column, min(self.point(whole.start)[0], line), max(self.point(whole.end)[0], line))


def _starts_of_lines(text: bytes) -> list[int]:
    return [0, *(match.end() for match in re.finditer(rb"\n", text))]
