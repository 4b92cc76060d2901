"""A function's statements, each on one line, without what a reader of its logic skips.

It goes by the look of the lines, so it is the same for every language. Indentation stands for the brackets.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.languages.catalog import language_named
from synapses.model.graph import Node
from synapses.query.sites import on_one_line

_MOST_LINES_JOINED = 40
_STRING = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""")
_QUOTED = re.compile(rf"{_STRING.pattern}|`[^`]*`?")
_LONG_QUOTES = re.compile(r'"""|`')
_ONLY_CLOSES = re.compile(r"[\])};,\s]*|end")
_OPENS_A_BLOCK = re.compile(r"(?:\)|=>|\||\belse|\btry)\s*\{$|\bdo(?: \|.*\|)?$")
_CHAINS = re.compile(r"\??\.(?!\.)")
_LOGS = re.compile(
    r"(?:(?:self|this)\.|[_$])?(?:s?log|logger|logging|console|tracing)(?:\.|::|->)"
    r"(?:log)?(?:debug|trace|info|information|warn|warning|error|exception|log|print)(?:f|ln)?!?\(",
    re.IGNORECASE,
)
_IF_GO_ERROR = re.compile(r"if (\w*[eE]rr\w*) != nil \{")


class Statement(NamedTuple):
    line: int
    depth: int
    text: str


def condensed(graph: Graph, function: Node) -> list[Statement]:
    """Leaves out comments, logging, closing brackets, and Go's blocks that only return an error."""
    kept = list(_without_logging(list(_statements(graph, function))))
    if function.language == "go":
        kept = list(_without_error_returns(kept))
    depths = {width: depth for depth, width in enumerate(sorted({each.depth for each in kept}))}
    return [each._replace(depth=depths[each.depth]) for each in kept]


def _statements(graph: Graph, function: Node) -> Iterator[Statement]:
    """Their depth is the width of their indentation."""
    lines, statement, unclosed, joined = _code_lines(graph, function), None, 0, 0
    for line in lines:
        is_inside = unclosed > 0 and joined < _MOST_LINES_JOINED
        if statement and (is_inside or _goes_on(statement.text, line.text)):
            space = "" if _CHAINS.match(line.text) or statement.text.endswith(".") else " "
            statement, joined = statement._replace(text=f"{statement.text}{space}{line.text}"), joined + 1
        else:
            if statement:
                yield statement._replace(text=on_one_line(statement.text))
            statement, unclosed, joined = None if _ONLY_CLOSES.fullmatch(line.text) else line, 0, 0
        code = _STRING.sub("", line.text)
        unclosed = max(unclosed + sum(map(code.count, "([")) - sum(map(code.count, ")]")), 0)
        # The body of a callback is statements of its own.
        unclosed *= not _OPENS_A_BLOCK.search(line.text)
    if statement:
        yield statement._replace(text=on_one_line(statement.text))


def _goes_on(statement: str, line: str) -> bool:
    if statement.endswith(("{", "...")):
        return False
    return bool(_CHAINS.match(line)) or line.startswith(("&&", "||", "??")) or statement.endswith((".", "&&", "||"))


def _code_lines(graph: Graph, function: Node) -> Iterator[Statement]:
    """A string of several lines is one line, and a docstring none."""
    marker = language_named(function.language).comment.partition("{}")[0].strip()
    text, number = graph.lines(function.file), function.start_line - 1
    last = min(function.end_line, len(text))

    def until(closing: str) -> list[str]:
        end = next((later for later in range(number, last) if closing in text[later]), number - 1)
        return [each.strip() for each in text[number : end + 1]]

    while number < last:
        written, number = text[number], number + 1
        line, first = written.strip(), number
        if line.startswith("/*") and marker != "#":
            rest = [] if "*/" in line else until("*/")
            line, number = " ".join([line, *rest]).partition("*/")[2].strip(), number + len(rest)
        elif marker and line.startswith(marker):
            continue
        elif quote := _quote_left_open(line, marker):
            rest = until(quote)
            line, number = " ".join([line, *rest]), number + len(rest)
        else:
            line = _before_comment(line, marker)
        if line and not (function.language == "python" and line.startswith(('"""', 'r"""')) and line.endswith('"""')):
            yield Statement(first, len(written.expandtabs(4)) - len(written.expandtabs(4).lstrip()), line)


def _before_comment(line: str, marker: str) -> str:
    """Lines are joined, and what follows a comment would seem to be in it."""
    masked = _QUOTED.sub(lambda found: "_" * len(found[0]), line)
    start = masked.find(f" {marker}") if marker else -1
    return line[:start].rstrip() if start > 0 else line


def _quote_left_open(line: str, marker: str) -> str:
    quotes = _LONG_QUOTES.findall(line if '"""' in line else _STRING.sub("", _before_comment(line, marker)))
    return str(quotes[-1]) if len(quotes) % 2 else ""


def _without_logging(statements: list[Statement]) -> Iterator[Statement]:
    """A branch that only logs keeps a sign of it, or it would seem to hold what follows."""
    above = None
    for statement, below in zip(statements, [*statements[1:], None], strict=True):
        if not (logs := _LOGS.match(statement.text)):
            yield (above := statement)
        elif above and above.depth < statement.depth and (not below or below.depth < statement.depth):
            yield (above := statement._replace(text=f"{logs[0]}…)"))


def _without_error_returns(statements: list[Statement]) -> Iterator[Statement]:
    dropped: set[int] = set()
    for position, (test, body) in enumerate(pairwise(statements)):
        after = statements[position + 2 : position + 3]
        is_alone = not after or (after[0].depth < body.depth and not after[0].text.startswith("}"))
        error = _IF_GO_ERROR.fullmatch(test.text)
        if error and is_alone and body.text.startswith("return") and error[1] in body.text:
            dropped.update((position, position + 1))
    return (each for position, each in enumerate(statements) if position not in dropped)
