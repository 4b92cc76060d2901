"""Finds the tags of a Django or Jinja template, and spells their expressions as Python."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from synapses.extract.fragments import Fragment, Span, span_of

STRING = rb""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_OPENING = re.compile(rb"\{[{%#]")
_CLOSING = {b"{{": b"}}", b"{%": b"%}", b"{#": b"#}"}
_NAME = re.compile(rb"[-+]?\s*(\w+)")
_UNREAD_BLOCKS = {name: re.compile(rb"\{%[-+]?\s*end" + name.encode()) for name in ("comment", "verbatim", "raw")}
_TOKEN = re.compile(
    rb"%b|\|\s*(?P<filter>\w+)(?::(?P<argument>_\((?:%b)\)|%b|[-+]?[\w.]+))?" % (STRING, STRING, STRING)
    + rb"|(?<=[\w\])])\.(?P<position>\d+)\b|(?P<join>~|\?[?:])|(?P<choice>[?:])|\bis\s+(?:not\s+)?(?P<test>\w+)"
)
_LACKS_ELSE = re.compile(rb"\sif\s(?!.*\selse\s)", re.DOTALL)
_TEMPLATE_FOLDER = re.compile(r"(?:^|(?<=/))(?:templates|jinja2)/")


class Tag(NamedTuple):
    name: str
    """Empty for `{{ }}`."""
    name_span: Span
    content: Span


def tags_in(source: bytes) -> Iterator[Tag]:
    at, closings = 0, dict(_CLOSING)
    while opening := _OPENING.search(source, at):
        at = opening.end()
        end = source.find(closings[opening[0]], at) if opening[0] in closings else -1
        if end < 0:
            closings.pop(opening[0], None)
            continue
        start, at = at, end + 2
        end -= source[end - 1] in b"-+"
        if opening[0] == b"{{":
            yield Tag("", Span(start, start), Span(start + (source[start] in b"-+"), end))
        elif opening[0] == b"{%" and (name := _NAME.match(source, start, end)):
            if closing := _UNREAD_BLOCKS.get(name[1].decode()):
                at = found.end() if (found := closing.search(source, at)) else len(source)
            else:
                yield Tag(name[1].decode(), span_of(name, 1), Span(name.end(), end))


def as_python(source: bytes, span: Span) -> tuple[Fragment, dict[int, str]]:
    """A filter or a test becomes a method. Also says, by where their names start, which methods are such."""
    fragment, piped, at = Fragment(source).write(b"("), {}, span.start
    choices = 0
    for token in _TOKEN.finditer(source, *span):
        # Twig's `a ? b : c` is read as a chain of operators.
        choices += token[0] == b"?"
        if not token.lastgroup or (token["choice"] and not choices):
            continue
        choices -= token[0] == b":"
        fragment.copy(Span(at, token.start()))
        at = token.end()
        if token["position"]:
            fragment.write(b"[%b]" % token["position"])
        elif token["join"] or token["choice"]:
            fragment.write(b"+")
        else:
            sort = "test" if token["test"] else "filter"
            piped[len(fragment.write(b" .").text)] = sort
            fragment.copy(span_of(token, sort))
            if token["argument"]:
                fragment.write(b"(").copy(span_of(token, "argument")).write(b")")
    fragment.copy(Span(at, span.end))
    return fragment.write(b" else None)" if _LACKS_ELSE.search(source, *span) else b")"), piped


def names_of(path: str) -> list[str]:
    """What follows each folder of templates in the path. Outside any, a loader may start at any folder."""
    parts = path.split("/")
    rooted = [path[folder.end() :] for folder in _TEMPLATE_FOLDER.finditer(path)]
    return rooted or ["/".join(parts[start:]) for start in range(len(parts))]
