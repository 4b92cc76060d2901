"""Rewrites what the grammar cannot read into something like it that it can. No position moves."""

import re

from synapses.extract.reparsing import reparse

_BEFORE_AN_ARROW = rb"(?=(?:[^\n{};\"/]|\"[^\"\n]*\")*?->)"
_GUARD = re.compile(rb"if\b(?<=[\w>?)\"'] if)" + _BEFORE_AN_ARROW)
_BLANKED = (
    # The type arguments of `List<T>::size`.
    re.compile(rb"<[\w.?*<>, ]{1,200}>(?=::)"),
    # A comma after the last condition of a branch.
    re.compile(rb",(?=\s*+->)"),
    # At the start of a line: the `in` of a branch, context parameters, and `where`.
    re.compile(
        rb"\n[ \t]*+(?:!?in " + _BEFORE_AN_ARROW + rb"|context\([\w.?*<>:, ]*\)(?=\s+(?:@|\w+ ))"
        rb"|where\s+\w+ ?: (?:,\s*+|[\w.?*<>: ])*+)"
    ),
    # The prefix of a string that interpolates with several dollars.
    re.compile(rb"\$\$++(?=\")"),
)
_KEYWORD_AS_NAME = re.compile(
    rb"(?:\n|\{ )[ \t]*+(?:in(?=[\d_])|(?:actual|annotation|data|enum|expect|external|inline|inner|internal|open"
    rb"|operator|override|sealed|value)(?=[.?!\[(]| [-+]?=))"
)
_BINARY_LITERAL = re.compile(rb"0b(?<!\w0b)(?=[01])")
_LATE_CONSTRUCTOR = re.compile(
    rb"(class \w+(?:<[^\n]*>)?)([ \t\r]*\n(?:\s*+(?:@[\w.]+(?:\([^\n]*\))?|//[^\n]*+"
    rb"|private|internal|protected|public|actual))*+\s*+constructor)"
)
_DELEGATE_BEFORE_BODY = re.compile(rb"by(?<=[\w>] by)( [\w.]+(?:<[\w, ]*>)?(?:\([\w., ()]*\))?) \{")
_PROPERTY = re.compile(rb".*\bva[lr] (.*)")
_BODY_ON_ONE_LINE = re.compile(rb"(?:(?:class|object|interface)\b[^\n{]{0,300}+\{|\{ override )[^\n]*\}")
_END_OF_A_MEMBER = re.compile(rb"(?<=[^{;\s>,]) \}")
_OUTER_ANNOTATION = re.compile(rb"^@(?!file:)[\w.]++(?:\([^\n]*\))?(?!\()", re.MULTILINE)
_BARE_ANNOTATION = re.compile(rb"^@[\w.]++(?![(:])", re.MULTILINE)
_TYPE_KEYWORD = re.compile(rb"\s(?:class|interface|object) ")
_NOT_A_LINE_BREAK = re.compile(rb"[^\n]")


def readable(path: str, source: bytes) -> bytes:
    # A guard becomes one more condition of its branch.
    text = _GUARD.sub(b", ", source).replace(b"else , ", b"       ")
    for pattern in _BLANKED:
        text = pattern.sub(lambda match: _blank(match[0]), text)
    text = _KEYWORD_AS_NAME.sub(lambda match: match[0][:-1] + b"_", text)
    text = _BINARY_LITERAL.sub(b"0x", text)
    text = _LATE_CONSTRUCTOR.sub(lambda match: match[1] + _blank(match[2]), text)
    text = _DELEGATE_BEFORE_BODY.sub(_delegate_as_argument, text)
    text = _BODY_ON_ONE_LINE.sub(lambda match: _END_OF_A_MEMBER.sub(b";}", match[0]), text)
    return _without_misread_annotations(path, text) if b"\n@" in text and _OUTER_ANNOTATION.search(text) else text


def _without_misread_annotations(path: str, text: bytes) -> bytes:
    """Annotations at the top level can be read as those of an expression, which may swallow the class after them.

    A modifier in the place of one rules that out. Those with arguments go last, as they may hold a route.
    """
    for annotations in (_BARE_ANNOTATION, _OUTER_ANNOTATION):
        nodes = reparse("kotlin", path, text).root_node.children
        misread = [node for node in nodes if node.type.endswith("_expression") and text[node.start_byte] == ord("@")]
        if not misread:
            break
        for node in misread:
            stretch = text[node.start_byte : node.end_byte]
            if annotations is _BARE_ANNOTATION or _TYPE_KEYWORD.search(stretch):
                mended = annotations.sub(_as_modifier, stretch)
                text = text[: node.start_byte] + mended + text[node.end_byte :]
    return text


def _as_modifier(match: re.Match[bytes]) -> bytes:
    return (b"public" if len(match[0]) >= len(b"public") else b"").ljust(len(match[0]))


def _delegate_as_argument(match: re.Match[bytes]) -> bytes:
    """In `class A : B by b {`, the body would be read as a lambda. In `val a: B by lazy {` it is one."""
    line = match.string[match.string.rfind(b"\n", 0, match.start()) + 1 : match.start()]
    declared = _PROPERTY.match(line)
    is_property = declared and declared[1].count(b"(") == declared[1].count(b")")
    return match[0] if is_property else b"( " + match[1] + b"){"


def _blank(text: bytes) -> bytes:
    return _NOT_A_LINE_BREAK.sub(b" ", text)
