"""Rewrites the TypeScript that the grammar cannot parse into text of the same length that it can."""

import re

_VARIANCE = re.compile(rb"[<,]\s*((?:in |out ){1,2})(?=[A-Z_])")
_EXPORT_TYPE_STAR = re.compile(rb"export (type) \*")
_USING_AS_A_NAME = re.compile(rb"(using)\??[:,)]")
_MODULE_AS_TYPE_ARGUMENT = re.compile(rb"<(typeof import\(['\"][^'\"\n]*['\"]\))>\(")
_GENERIC_SIGNATURE_ON_A_NEW_LINE = re.compile(rb"\n[ \t]+<(?=\s*(?:const )?\w+(?: extends\s|,\s| = |>\())")


def parsable(source: bytes) -> bytes:
    text = bytearray(source)
    for pattern, filler in ((_VARIANCE, b" "), (_EXPORT_TYPE_STAR, b" "), (_USING_AS_A_NAME, b"u")):
        for match in pattern.finditer(source):
            text[match.start(1) : match.end(1)] = filler * len(match[1])
    for match in _MODULE_AS_TYPE_ARGUMENT.finditer(source):
        text[match.start(1) : match.end(1)] = b"any".ljust(len(match[1]))
    for match in _GENERIC_SIGNATURE_ON_A_NEW_LINE.finditer(source):
        # With no semicolon before it, `<T>(x: T): T` is taken for type arguments of the line above.
        before = _last_code(source, match.start())
        if (before[-1:].isalnum() or before[-1:] in b">])}\"'") and before != b"=>":
            text[match.end() - 2] = ord(";")
    return bytes(text)


def _last_code(source: bytes, end: int) -> bytes:
    """The last two bytes before `end` that are not white space or in a comment on lines of its own."""
    while end > 0:
        start = source.rfind(b"\n", 0, end)
        line = source[start + 1 : end].strip()
        if line and not line.startswith((b"//", b"/*", b"*")):
            return line.partition(b" //")[0][-2:]
        end = start
    return b";"
