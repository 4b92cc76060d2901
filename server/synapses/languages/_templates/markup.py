"""Reads HTML as templates write it: tags, their attributes, and the text and expressions between them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from synapses.extract.fragments import Span, span_of

_STRING = rb""""(?:[^"\\\n]|\\.)*"|(?<!\w)'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`"""
_BRACKET = re.compile(rb"%b|/\*.*?\*/|(?P<opens>[(\[{])|(?P<closes>[)\]}])" % _STRING, re.DOTALL)
_MARK = rb"<!--|<(?P<closing>/)?(?P<name>[A-Za-z][\w.:-]*)|"
_MARKS = {b"{": re.compile(_MARK + rb"\{"), b"{{": re.compile(_MARK + rb"\{\{")}
_ATTRIBUTE = re.compile(
    rb"""\s*(?:(?P<end>/?>)|(?P<braces>\{)|(?P<name>(?:[^\s=>"'/]|/(?!>))+)(?P<equals>\s*=\s*)?|.)""", re.DOTALL
)
_VALUE = re.compile(rb""""([^"]*)"|'([^']*)'|([^\s>]*)""")
VOID_ELEMENTS = frozenset(
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"]
)
_UNREAD = {name: re.compile(rb"</%b\s*>" % name.encode()) for name in ("script", "style", "i18n", "docs")}


class Attribute(NamedTuple):
    name: str
    """Empty for one that is only braces."""
    name_span: Span
    value: Span
    """Without its quotes, but with its braces."""


class Opening(NamedTuple):
    name: str
    name_span: Span
    attributes: list[Attribute]


class Closing(NamedTuple):
    """Also follows an element that has no closing tag."""

    name: str


class Text(NamedTuple):
    span: Span


class Interpolation(NamedTuple):
    span: Span


def parts_of(source: bytes, span: Span, braces: bytes = b"{{") -> Iterator[Opening | Closing | Text | Interpolation]:
    """`braces` opens an interpolation."""
    at, limit = span
    while mark := _MARKS[braces].search(source, at, limit):
        if mark.start() > at:
            yield Text(Span(at, mark.start()))
        name = (mark["name"] or b"").decode()
        if mark[0] == b"<!--":
            at = end + 3 if (end := source.find(b"-->", mark.end(), limit)) >= 0 else limit
        elif not name:
            at = after_brackets(source, mark.start(), limit)
            yield Interpolation(Span(mark.end(), max(at - len(braces), mark.end())))
        elif mark["closing"]:
            at = mark.end()
            yield Closing(name)
        else:
            attributes, at = _attributes(source, mark.end(), limit, braces == b"{")
            yield Opening(name, span_of(mark, "name"), attributes)
            if name in VOID_ELEMENTS or source.endswith(b"/>", 0, at):
                yield Closing(name)
            elif name in _UNREAD:
                at = closing.start() if (closing := _UNREAD[name].search(source, at, limit)) else limit
    yield Text(Span(at, limit))


def interpolations_in(source: bytes, span: Span, braces: bytes = b"{{") -> list[Span]:
    return [part.span for part in parts_of(source, span, braces) if isinstance(part, Interpolation)]


def after_brackets(source: bytes, opening: int, limit: int) -> int:
    """Where the bracket at `opening` has been closed; `limit` if it never is."""
    depth = 0
    for token in _BRACKET.finditer(source, opening, limit):
        depth += bool(token["opens"]) - bool(token["closes"])
        if not depth:
            return token.end()
    return limit


def split_outside_brackets(source: bytes, span: Span, separator: bytes) -> Iterator[Span]:
    start, depth = span.start, 0
    for token in re.compile(_BRACKET.pattern + b"|" + re.escape(separator), re.DOTALL).finditer(source, *span):
        depth += bool(token["opens"]) - bool(token["closes"])
        if token[0] == separator and not depth:
            yield Span(start, token.start())
            start = token.end()
    yield Span(start, span.end)


def _attributes(source: bytes, at: int, limit: int, has_braces: bool) -> tuple[list[Attribute], int]:
    found = []
    while (token := _ATTRIBUTE.match(source, at, limit)) and not token["end"]:
        at = token.end()
        value = Span(at, at)
        if has_braces and (token["braces"] or (token["equals"] and source.startswith(b"{", at))):
            start = token.start("braces") if token["braces"] else at
            value = Span(start, at := after_brackets(source, start, limit))
        elif token["equals"] and (written := _VALUE.match(source, at, limit)):
            value, at = span_of(written, written.lastindex or 0), written.end()
        if token["name"] or token["braces"]:
            name = (token["name"] or b"").decode(errors="replace")
            found.append(Attribute(name, span_of(token, "name" if name else "braces"), value))
    return found, token.end() if token else limit
