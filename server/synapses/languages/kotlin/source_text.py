"""Rewrites what the grammar cannot read into something like it that it can. No position moves."""

import re

_GUARD = re.compile(rb"if\b(?<=[\w>?)\"'] if)(?=(?:[^\n{};\"/]|\"[^\"\n]*\")*?->)")
_ARGUMENTS_BEFORE_REFERENCE = re.compile(rb"<[\w.?*<>, ]{1,200}>(?=::)")
_MODIFIER_AS_NAME = re.compile(
    rb"\n[ \t]*+(?:actual|annotation|data|enum|expect|external|inline|inner|internal|open|operator|override|sealed"
    rb"|value)(?=[.?!\[(]| [-+]?=)"
)
_NEWER_SYNTAX = re.compile(rb"\n[ \t]*+context\([\w.?*<>:, ]*\)(?=\s+(?:@|\w+ ))|\$\$++(?=\")")
_LATE_CONSTRUCTOR = re.compile(
    rb"(class \w+(?:<[^\n]*>)?)(\s*\n(?:\s*+(?:@[\w.]+(?:\([^\n]*\))?|//[^\n]*+"
    rb"|private|internal|protected|public|actual))*+\s*+constructor)"
)
_DELEGATE_BEFORE_BODY = re.compile(rb"by(?<=[\w>] by)( [\w.]+(?:<[\w, ]*>)?(?:\([\w., ()]*\))?) \{")
_BODY_ON_ONE_LINE = re.compile(rb"(?:class|object|interface)\b[^\n{]*+\{[^\n]*\}")
_END_OF_A_MEMBER = re.compile(rb"(?<=[^{;\s>,]) \}")
_PROPERTY = re.compile(rb".*\bva[lr] (.*)")
_NOT_A_LINE_BREAK = re.compile(rb"[^\n]")


def readable(source: bytes) -> bytes:
    # A guard becomes one more condition of its branch.
    text = _GUARD.sub(b", ", source).replace(b"else , ", b"       ")
    text = _MODIFIER_AS_NAME.sub(lambda match: match[0][:-1] + b"_", text)
    text = _ARGUMENTS_BEFORE_REFERENCE.sub(lambda match: _blank(match[0]), text)
    text = _NEWER_SYNTAX.sub(lambda match: _blank(match[0]), text)
    text = _LATE_CONSTRUCTOR.sub(lambda match: match[1] + _blank(match[2]), text)
    text = _DELEGATE_BEFORE_BODY.sub(_delegate_as_argument, text)
    return _BODY_ON_ONE_LINE.sub(lambda match: _END_OF_A_MEMBER.sub(b";}", match[0]), text)


def _delegate_as_argument(match: re.Match[bytes]) -> bytes:
    """In `class A : B by b {`, the body would be read as a lambda. In `val a: B by lazy {` it is one."""
    line = match.string[match.string.rfind(b"\n", 0, match.start()) + 1 : match.start()]
    declared = _PROPERTY.match(line)
    is_property = declared and declared[1].count(b"(") == declared[1].count(b")")
    return match[0] if is_property else b"( " + match[1] + b"){"


def _blank(text: bytes) -> bytes:
    return _NOT_A_LINE_BREAK.sub(b" ", text)
