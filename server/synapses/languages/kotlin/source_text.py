"""Rewrites what the grammar cannot read into something like it that it can. No position moves."""

import re

_UP_TO_AN_ARROW = rb"(?=(?:[^\n{};\"/]|\"[^\"\n]*\")*?->)"
_GUARD = re.compile(rb"(?:else[ \t]+if|(?<=[\w>?)\"'] )if)\b" + _UP_TO_AN_ARROW)
_ARGUMENTS_BEFORE_REFERENCE = re.compile(rb"<[\w.?*<>, ]{1,200}>(?=::)")
_MODIFIER_AS_NAME = re.compile(
    rb"\n[ \t]*+(?:annotation|data|enum|inner|open|sealed|value|operator|override|external|actual|expect)"
    rb"(?=[.?!\[(]| =)"
)
_NEWER_SYNTAX = re.compile(rb"\n[ \t]*+context\([\w.?*<>:, ]*\)(?=\s+(?:@|\w+ ))|\$\$++(?=\")")
_NOT_A_LINE_BREAK = re.compile(rb"[^\n]")


def readable(source: bytes) -> bytes:
    # A guard becomes one more condition of its branch.
    source = _GUARD.sub(lambda match: b", " if match[0] == b"if" else _blank(match), source)
    source = _MODIFIER_AS_NAME.sub(lambda match: match[0][:-1] + b"_", source)
    return _NEWER_SYNTAX.sub(_blank, _ARGUMENTS_BEFORE_REFERENCE.sub(_blank, source))


def _blank(match: re.Match[bytes]) -> bytes:
    return _NOT_A_LINE_BREAK.sub(b" ", match[0])
