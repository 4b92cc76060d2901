"""A function's statements, each on one line, without what a reader of its logic skips.

The parser says what is a comment or a string. The rest goes by the look of the lines, so it is the same for every
language. Indentation stands for the brackets.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, zip_longest
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.graph import Node

_MOST_LINES_JOINED = 40
_ONLY_CLOSES = re.compile(r"[\])};,\s]*")
_CLOSED_BY_END = ("ruby", "lua", "elixir", "julia")
_OPENS_A_BLOCK = re.compile(r"(?:\)|=>|\||\belse|\btry)\s*\{$|\bdo(?: \|.*\|)?$")
_CHAINS = re.compile(r"\??\.(?!\.)")
_ENDS_IN_A_NUMBER = re.compile(r"(?<![\w.])\d+\.$")
_INNERMOST_BRACKETS = re.compile(r"\([^()]*\)")
_OPEN_TUPLE_OF_ONE = re.compile(r"(?<![\w\]>!])\([^(,]*,$")
_LOGS = re.compile(
    r"(?:(?:self|this)\.|[_$])?(?:s?log|logger|logging|console|tracing)(?:\.|::|->)"
    r"(?:log)?(?:debug|trace|info|information|warn|warning|error|exception|log|print)(?:f|ln)?!?\(",
    re.IGNORECASE,
)
_ONLY_A_CHAIN = re.compile(r"[\w$.:>!-]+;?")
_IF_GO_ERROR = re.compile(r"if (\w*[eE]rr\w*) != nil \{")
_CALL_THAT_MAKES_NO_ERROR = re.compile(r"(?<![\w.])(?![\w.]*(?:[eE]rr|Wrap))[\w.]+\(")


class Statement(NamedTuple):
    line: int
    depth: int
    text: str
    mask: str
    """The text with its literals blanked, so that nothing in them is taken for code."""


def condensed(graph: Graph, function: Node) -> list[Statement]:
    """Leaves out comments, logging, closing brackets, and Go's blocks that only return an error."""
    statements = _lines_of_cell(graph, function) if function.language == "notebook" else _statements(graph, function)
    kept = list(_without_logging(list(statements)))
    if function.language == "go":
        kept = list(_without_error_returns(kept))
    depths = {width: depth for depth, width in enumerate(sorted({each.depth for each in kept}))}
    return [each._replace(depth=depths[each.depth]) for each in kept]


def _statements(graph: Graph, function: Node) -> Iterator[Statement]:
    """Their depth is the width of their indentation."""
    # The parser is slow to import, and most commands never need it.
    from synapses.extract.masked_lines import masked_lines

    language, text = graph.files[function.file].language, graph.lines(function.file)
    statement, unclosed, joined = None, 0, 0
    for line in masked_lines(function.file, language, text, function.start_line, function.end_line):
        own = Statement(line.number, line.indentation, line.text, line.mask)
        is_inside = line.starts_in_a_literal or (unclosed > 0 and joined < _MOST_LINES_JOINED)
        if statement and line.is_parsed and (is_inside or _goes_on(statement.mask, line.mask)):
            statement, joined = _joined(statement, own), joined + (not line.starts_in_a_literal)
        else:
            if statement:
                yield statement
            statement, unclosed, joined = own, 0, 0
            if not line.is_parsed:
                yield own._replace(mask="")
            if not line.is_parsed or _only_closes(line.mask, language):
                statement = None
        unclosed = max(unclosed + sum(map(line.mask.count, "([")) - sum(map(line.mask.count, ")]")), 0)
        # The body of a callback is statements of its own.
        unclosed *= not _OPENS_A_BLOCK.search(line.mask)
    if statement:
        yield statement


def _lines_of_cell(graph: Graph, function: Node) -> Iterator[Statement]:
    """A notebook has each line of code as a string of JSON."""
    lines = graph.lines(function.file)[function.start_line - 1 : function.end_line]
    for number, line in enumerate(lines, function.start_line):
        with suppress(ValueError):
            line = str(json.loads(line.rstrip(", ")))
        if line.strip():
            yield Statement(number, len(line) - len(line.lstrip()), line.strip(), "")


def _only_closes(mask: str, language: str) -> bool:
    return bool(_ONLY_CLOSES.fullmatch(mask)) or (mask == "end" and language in _CLOSED_BY_END)


def _goes_on(statement: str, line: str) -> bool:
    if statement.endswith(("{", "...")):
        return False
    if _CHAINS.match(line) or line.startswith(("&&", "||", "??")):
        return True
    return statement.endswith((".", "&&", "||")) and not _ENDS_IN_A_NUMBER.search(statement)


def _joined(statement: Statement, line: Statement) -> Statement:
    text, mask = statement.text, statement.mask
    closes = line.mask.startswith(("}", ")"))
    if closes and mask.endswith(",") and not _OPEN_TUPLE_OF_ONE.search(_without_closed_brackets(mask)):
        text, mask = text[:-1], mask[:-1]
    is_tight = _CHAINS.match(line.mask) or line.mask.startswith(")") or mask.endswith((".", "("))
    space = "" if is_tight else " "
    return statement._replace(text=f"{text}{space}{line.text}", mask=f"{mask}{space}{line.mask}")


def _without_closed_brackets(mask: str) -> str:
    count = 1
    while count:
        mask, count = _INNERMOST_BRACKETS.subn("_", mask)
    return mask


def _without_logging(statements: list[Statement]) -> Iterator[Statement]:
    """A branch that only logs keeps a sign of it, or it would seem to hold what follows."""
    above = None
    for statement, below in zip_longest(statements, statements[1:]):
        logs = _LOGS.match(statement.mask)
        if not logs or not _ONLY_A_CHAIN.fullmatch(_without_closed_brackets(statement.mask)):
            yield (above := statement)
        elif above and above.depth < statement.depth and (not below or below.depth < statement.depth):
            yield (above := statement._replace(text=f"{logs[0]}…)"))


def _without_error_returns(statements: list[Statement]) -> Iterator[Statement]:
    """A return that does more than wrap the error, such as a retry or a rollback, stays."""
    dropped: set[int] = set()
    for position, (test, body) in enumerate(pairwise(statements)):
        after = statements[position + 2 : position + 3]
        is_alone = not after or (after[0].depth < body.depth and not after[0].mask.startswith("}"))
        error = _IF_GO_ERROR.fullmatch(test.mask)
        passes_it_on = error and body.mask.startswith("return") and error[1] in body.mask
        if is_alone and passes_it_on and not _CALL_THAT_MAKES_NO_ERROR.search(body.mask):
            dropped.update((position, position + 1))
    return (each for position, each in enumerate(statements) if position not in dropped)
