"""Splits Groovy into tokens, nested by brackets. The available grammar loses its way in most real files."""

import re
from bisect import bisect_right
from collections.abc import Iterator

_TOKEN = re.compile(
    rb"""(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z)|\A\#![^\n]*)
    |(?P<string>'''(?:\\.|[^\\])*?(?:'''|\Z)|\"\"\"(?:\\.|[^\\])*?(?:\"\"\"|\Z)|'(?:\\.|[^'\\\n])*'?
        |"(?:\\.|\$\{[^{}\n]{0,400}\}|[^"\\\n])*"?|(?:(?<=[~=(,:])|(?<=[~=(,:]\ ))/(?:\\.|[^/\\\n]){1,400}/)
    |(?P<number>\d\w*(?:\.\d\w*)?)|(?P<word>[\w$\x80-\xff]+)|(?P<end>[\n;])|(?P<open>[(\[{])|(?P<close>[)\]}])
    |(?P<operator>->|[?*]\.|\.\.<?|\.[&@]|[=!]=[=~]?|=~|\+\+|--|&&|\|\||\?:|[^\s\\])""",
    re.VERBOSE | re.DOTALL,
)
_INTERPOLATION = re.compile(rb"\$\{([^{}]*)\}")
_CONTINUING = frozenset({".", "?.", "*.", "?", "?:", ":", "&&", "||", "extends", "implements", "throws"})
_MAY_END = frozenset({">", "++", "--", "*", "->"})


class Token:
    """Has the positions of a tree-sitter node. A bracket's kind and text are the opening bracket."""

    __slots__ = ("children", "comment", "end_byte", "end_point", "kind", "start_byte", "start_point", "text")

    def __init__(self, kind: str, text: str, start: int, start_point: tuple[int, int]) -> None:
        self.kind, self.text = kind, text
        self.start_byte = self.end_byte = start
        self.start_point = self.end_point = start_point
        self.children: list[Token] = []
        self.comment = ""

    def through(self, last: "Token") -> "Token":
        whole = Token("run", "", self.start_byte, self.start_point)
        whole.end_byte, whole.end_point = last.end_byte, last.end_point
        return whole


def tokens_of(source: bytes) -> list[Token]:
    line_starts = [0, *(match.end() for match in re.finditer(rb"\n", source))]

    def point(offset: int) -> tuple[int, int]:
        row = bisect_right(line_starts, offset) - 1
        return row, offset - line_starts[row]

    def read(start: int, end: int) -> list[Token]:
        open_groups, comment = [Token("{", "{", start, (0, 0))], ""
        for match in _TOKEN.finditer(source, start, end):
            kind, text = match.lastgroup or "", match[0].decode(errors="replace")
            if kind == "comment":
                comment = text if text.startswith("/**") else comment
            elif kind == "close":
                if len(open_groups) > 1:
                    group = open_groups.pop()
                    group.end_byte, group.end_point = match.end(), point(match.end())
            elif text != "\n" or open_groups[-1].kind == "{":
                token = Token(text if kind == "open" else kind, text, match.start(), point(match.start()))
                token.end_byte, token.end_point = match.end(), point(match.end())
                open_groups[-1].children.append(token)
                if kind != "end":
                    token.comment, comment = comment, ""
                if kind == "open":
                    open_groups.append(token)
                elif text.startswith('"'):
                    inside = _INTERPOLATION.finditer(source, *match.span())
                    token.children = [one for part in inside for one in (*read(*part.span(1)), _comma(token))]
        for group in open_groups:
            group.end_byte, group.end_point = end, point(end)
        return open_groups[0].children

    return read(0, len(source))


def statements(tokens: list[Token]) -> Iterator[list[Token]]:
    """A line's end closes a statement, unless either line shows that it goes on."""
    current: list[Token] = []
    pending = ""
    for token in tokens:
        if token.kind == "end":
            pending = ";" if ";" in (pending, token.text) else token.text
            continue
        if pending and current:
            last = current[-1]
            goes_on = token.text in _CONTINUING or token.kind == "{" or last.text in _CONTINUING
            if pending == ";" or not (goes_on or (last.kind == "operator" and last.text not in _MAY_END)):
                yield current
                current = []
        pending = ""
        current.append(token)
    if current:
        yield current


def between_commas(tokens: list[Token]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for position, token in enumerate(tokens):
        # A comma between `<` and `>` is part of a type.
        if token.text == "," and not _is_in_type_arguments(parts[-1], tokens[position : position + 12]):
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]


def text_at(tokens: list[Token], position: int) -> str:
    return tokens[position].text if position < len(tokens) else ""


def end_of_type(tokens: list[Token], start: int) -> int:
    """Where a type that starts there ends; `start` if none does."""
    if start >= len(tokens) or tokens[start].kind != "word":
        return start
    end = start + 1
    while text_at(tokens, end) == "." and text_at(tokens, end + 1).isidentifier():
        end += 2
    end = end_of_type_arguments(tokens, end)
    while text_at(tokens, end) == "[" and not tokens[end].children:
        end += 1
    return end


def end_of_type_arguments(tokens: list[Token], start: int) -> int:
    depth = 0
    for position in range(start, min(start + 60, len(tokens))) if text_at(tokens, start) == "<" else ():
        depth += (tokens[position].text == "<") - (tokens[position].text == ">")
        if not depth:
            return position + 1
    return start


def _is_in_type_arguments(before: list[Token], after: list[Token]) -> bool:
    texts = [token.text for token in before[-12:]]
    return texts.count("<") > texts.count(">") and any(token.text == ">" for token in after)


def _comma(at: Token) -> Token:
    return Token("operator", ",", at.start_byte, at.start_point)
