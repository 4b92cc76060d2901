"""Other texts to parse in place of one that is in the middle of a merge, or that has a syntax error.

In each, whatever is kept stays at its line and column.
"""

import re
from collections.abc import Collection, Iterator

from synapses.extract.statements import starts_import, statement_from

_CONFLICT_MARKER = re.compile(r"^([<|=>])\1{6}(?: .*)?$")


def has_conflict_markers(text: str) -> bool:
    return "\n=======\n" in text and "\n>>>>>>>" in text


def without_conflict_markers(text: str, *, keep_theirs: bool) -> str:
    """Our side of each conflict and, if asked for, theirs. The common ancestor's is never kept."""
    lines = text.split("\n")
    side = ""
    for index, line in enumerate(lines):
        marker = _CONFLICT_MARKER.match(line)
        if marker and (side or marker[1] == "<"):
            side, lines[index] = marker[1].replace(">", ""), ""
        elif side == "|" or (side == "=" and not keep_theirs):
            lines[index] = ""
    return "\n".join(lines)


def imports_not_on(lines: list[str], found: Collection[int]) -> Iterator[range]:
    """The lines of each import that has none of those line numbers."""
    for number, line in enumerate(lines, 1):
        if starts_import(line) and not any(other in found for other in statement_from(lines, number)):
            yield statement_from(lines, number)


def only_statements(lines: list[str], statements: Collection[range]) -> str:
    """An indented statement keeps the lines that open its blocks, which may say that it is only for types."""
    kept = {number for statement in statements for number in statement}
    for statement in statements:
        indent = indent_of(lines[statement.start - 1])
        for number in range(statement.start - 1, 0, -1):
            if not indent:
                break
            if lines[number - 1].rstrip().endswith(":") and indent_of(lines[number - 1]) < indent:
                kept.add(number)
                indent = indent_of(lines[number - 1])
    return "\n".join(line if number in kept else "" for number, line in enumerate(lines, 1))


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())
