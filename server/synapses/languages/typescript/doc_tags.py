"""Splits a JSDoc comment into its tags."""

import re
from typing import NamedTuple

_MARGIN = re.compile(r"\n[ \t]*\*")
_TAG = re.compile(
    r"(?<![^\s*])@(param|arg|argument|returns?|type|this|template|typedef|callback|prop|property|extends|augments"
    r"|implements|overload)\b\s*"
)
_SYNONYMS = {"arg": "param", "argument": "param", "return": "returns", "prop": "property", "augments": "extends"}
_NAME = re.compile(r"[\s[]*([\w$.]+(?:\s*,\s*[A-Z]\w*\b)*)")
_BRACE = re.compile(r"[{}]")
_MAX_BYTES = 20_000


class Tag(NamedTuple):
    kind: str
    type: str
    name: str


def comment_before(source: bytes, start: int) -> bytes:
    """The JSDoc comment that ends just before the offset, if there is one."""
    end = source.rfind(b"*/", max(start - 120, 0), start)
    if end < 0 or source[end + 2 : start].strip():
        return b""
    opening = source.rfind(b"/**", max(end - _MAX_BYTES, 0), end)
    return source[opening:end] if opening >= 0 and source.find(b"*/", opening + 2, end) < 0 else b""


def tags_of(comment: bytes) -> list[Tag]:
    """Those that say something of types."""
    text = _MARGIN.sub("\n", comment.decode(errors="replace"))
    tags = []
    for match in _TAG.finditer(text):
        start = end = match.end()
        depth = 0
        for brace in _BRACE.finditer(text, start, start + _MAX_BYTES) if text.startswith("{", start) else ():
            depth += 1 if brace[0] == "{" else -1
            if not depth:
                end = brace.end()
                break
        name = _NAME.match(text, end)
        tags.append(Tag(_SYNONYMS.get(match[1], match[1]), text[start + 1 : end - 1], name[1] if name else ""))
    return tags
