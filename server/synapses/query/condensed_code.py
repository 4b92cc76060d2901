"""A function's statements, each on one line, without what a reader of its logic skips.

The parser says what is a comment or a string. The rest goes by the look of the lines, so it is the same for every
language. Indentation stands for the brackets.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.graph import Node

RETURNS_ITS_ERROR = "?"
_MOST_LINES_JOINED = 40
_ONLY_CLOSES = re.compile(r"[\])};,\s]*")
_CLOSED_BY_END = ("ruby", "lua", "elixir", "julia")
_OPENS_A_BLOCK = re.compile(
    r"(?:\)|[=-]>|\||\b(?:else|try|async|move))\s*\{$"
    r"|(?:\bfunc(?:tion)?\b|\| ->)[^{]*\{$"  # a function literal with a result type
    r"|\bdo(?: \|.*\|)?$|\{[\w, ]*->$"
)
_ALIGNED_KEY = re.compile(r"^(\w+:?) {2,}")
_IMPORTS = re.compile(r"(?:import|use|using|package|require|#\s*include)\b(?!\s*[=.])|(?:\} )?from\s")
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


def condensed(graph: Graph, node: Node, apart_from: Sequence[Node] = ()) -> list[Statement]:
    """Leaves out comments, logging, closing brackets, a file's imports, and the definitions `apart_from`."""
    if node.language == "notebook":
        statements = list(_lines_of_cell(graph, node))
    else:
        statements = [each for lines in _stretches(node, apart_from) for each in _statements(graph, node.file, lines)]
    kept = list(_without_logging(statements if node.parent else list(_without_imports(statements))))
    if node.language == "go":
        kept = _with_error_returns_marked(kept)
    depths = {width: depth for depth, width in enumerate(sorted({each.depth for each in kept}))}
    return [each._replace(depth=depths[each.depth]) for each in kept]


def _stretches(node: Node, apart_from: Sequence[Node]) -> Iterator[range]:
    first = node.start_line
    for other in sorted(apart_from, key=lambda other: other.start_line):
        yield from filter(None, [range(first, other.start_line)])
        first = max(first, other.end_line + 1)
    yield from filter(None, [range(first, node.end_line + 1)])


def _statements(graph: Graph, path: str, lines: range) -> Iterator[Statement]:
    """Their depth is the width of their indentation."""
    # The parser is slow to import, and most commands never need it.
    from synapses.extract.masked_lines import masked_lines

    language, text = graph.files[path].language, graph.lines(path)
    statement, unclosed, joined = None, 0, 0
    for line in masked_lines(path, language, text, lines[0], lines[-1]):
        written = line.text if line.starts_in_a_literal else _ALIGNED_KEY.sub(r"\1 ", line.text)
        own = Statement(line.number, line.indentation, written, line.mask)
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


def _without_imports(statements: list[Statement]) -> Iterator[Statement]:
    is_in_an_import = False
    for statement in statements:
        is_in_an_import = is_in_an_import if statement.depth else bool(_IMPORTS.match(statement.text))
        if not is_in_an_import:
            yield statement


def _with_error_returns_marked(statements: list[Statement]) -> list[Statement]:
    """A block that only returns the error becomes a mark on the statement before it. A retry or a rollback stays."""
    kept: list[Statement] = []
    position = 0
    while position < len(statements):
        test = statements[position]
        if kept and kept[-1].depth == test.depth and _only_returns_the_error(*statements[position : position + 3]):
            kept[-1] = kept[-1]._replace(text=f"{kept[-1].text} {RETURNS_ITS_ERROR}")
            position += 2
        else:
            kept.append(test)
            position += 1
    return kept


def _only_returns_the_error(test: Statement, body: Statement | None = None, after: Statement | None = None) -> bool:
    if not body or not (error := _IF_GO_ERROR.fullmatch(test.mask)):
        return False
    is_alone = not after or (after.depth < body.depth and not after.mask.startswith("}"))
    passes_it_on = body.mask.startswith("return") and error[1] in body.mask
    return is_alone and passes_it_on and not _CALL_THAT_MAKES_NO_ERROR.search(body.mask)
