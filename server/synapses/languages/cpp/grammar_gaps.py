"""Rewrites the C++ that the grammar cannot parse into text of the same length that it can."""

import re

# A text that must occur, which is quick to test; what to rewrite; and its replacement, padded with spaces.
_REWRITES = (
    (b"typeid", re.compile(rb"typeid(?=\s*\()"), b"sizeof"),
    (b"::*", re.compile(rb"\b[\w:]+::(?=\*)"), b""),
    (b"->*", re.compile(rb"->\*(?<!operator->\*)"), b"+"),
    (b"::new", re.compile(rb"::(?=new\b)"), b""),
    (b"= {}", re.compile(rb"\{\}(?<== \{\})(?=[,)])"), b"0"),
    (b"extern template", re.compile(rb"extern template [^;\n]*;"), b""),
)


def parsable(text: bytes) -> bytes:
    rewritten = bytearray(text)
    for sign, pattern, replacement in _REWRITES:
        for match in pattern.finditer(text) if sign in text else ():
            rewritten[match.start() : match.end()] = replacement.ljust(len(match[0]))
    return bytes(rewritten)
