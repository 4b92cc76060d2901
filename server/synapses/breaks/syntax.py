"""New syntax errors. A grammar lags behind its language, so that it stumbles is not enough."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from synapses.breaks.difference import Difference
from synapses.breaks.state import CodeState
from synapses.breaks.use import Breakage
from synapses.extract.damaged_text import has_conflict_markers
from synapses.model.graph import COLUMN_SHIFT, LINE_SHIFT

_CLOSERS = {"(": ")", "[": "]", "{": "}", "${": "}", "\\{": "}", "#{": "}", "#[": "]", "?[": "]"}
_CONDITIONAL = re.compile(r"^\s*#\s*(if|define)", re.MULTILINE)


def new_syntax_error(difference: Difference, path: str) -> tuple[int, Breakage] | None:
    found = _syntax_error(difference.after, path, difference.before.text(path))
    if found is None or (path in difference.before.graph.files and _syntax_error(difference.before, path, "")):
        return None
    # A new file of test data is often wrong on purpose.
    if path not in difference.before.graph.files and not {"testdata", "fixtures", "data"}.isdisjoint(path.split("/")):
        return None
    line, column, reason = found
    line = min(line, len(difference.after.graph.lines(path)))
    return line << LINE_SHIFT | column << COLUMN_SHIFT, Breakage("syntax", "", f"syntax error: {reason}")


def _syntax_error(state: CodeState, path: str, earlier_text: str) -> tuple[int, int, str] | None:
    file, text = state.file(path), state.text(path)
    assert file
    certainty, is_damaged = state.certainty(file), path in state.damaged
    if not certainty.checks_syntax:
        return None
    if own := certainty.syntax_error(text, earlier_text, is_damaged):
        return own[0], 0, own[1]
    if not is_damaged or certainty.has_own_parser:
        return None
    if has_conflict_markers(text):
        return text.count("\n", 0, text.find("<<<<<<<")) + 1, 0, "a merge conflict is not resolved"
    if _CONDITIONAL.search(text):
        return None  # each branch of a preprocessor may open the same bracket
    root = state.syntax(path)
    return _unbalanced_bracket(root) or _missing_token(root, certainty.required_tokens)


def _unbalanced_bracket(root: Node) -> tuple[int, int, str] | None:
    opened: list[Node] = []
    for token in _tokens(root):
        if token.is_missing:
            continue
        if token.type in _CLOSERS:
            opened.append(token)
        elif token.type in (")", "]", "}"):
            if not opened:
                return _at(token, f"{token.type} closes nothing")
            if _CLOSERS[opened[-1].type] != token.type:
                return _at(opened[-1], f"{opened[-1].type} is never closed")
            opened.pop()
    # Which one is left open cannot be told from the count, so the place is where the parser stumbled.
    return _at(_first_error(root), f"a {opened[-1].type} is never closed") if opened else None


def _missing_token(root: Node, required: frozenset[str]) -> tuple[int, int, str] | None:
    """Only where the one token is all that the file lacks."""
    errors = list(_errors(root))
    is_plain = len(errors) == 1 and errors[0].is_missing and errors[0].type in required
    return _at(errors[0], f"{errors[0].type} is missing") if is_plain else None


def _first_error(root: Node) -> Node:
    return next(_errors(root), root)


def _errors(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.is_error or node.is_missing:
            yield node
        waiting += [child for child in reversed(node.children) if child.has_error]


def _tokens(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.child_count:
            waiting += reversed(node.children)
        else:
            yield node


def _at(node: Node, reason: str) -> tuple[int, int, str]:
    row, column = node.start_point
    return row + 1, column, reason
