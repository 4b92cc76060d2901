"""Reads a type or a qualified name from its text. Most languages write them alike, whatever their grammars say."""

import re
from collections.abc import Callable

from synapses.extract.special_forms import CONTAINER_TYPE, ROOT_NAMESPACE
from synapses.languages.table import Table
from synapses.model.forms import APPLY, NAME, SCOPED, UNION, Expr

_TOKEN = re.compile(r"(?:\\|::)?\w+(?:(?:::|\.|\\)\w+)*|\[\w*\]|[<>\[\](),|]|->|=>")
_SEPARATOR = re.compile(r"::|\.|\\")
_MAX_LENGTH = 300


def name_parts(text: str) -> list[str]:
    """An empty first part marks a name that starts from the global namespace."""
    return _SEPARATOR.split("".join(text.split()))


def path_expression(parts: list[str], head: Callable[[str], Expr] = lambda name: (NAME, name)) -> Expr:
    expr = head(parts[0]) if parts[0] else ROOT_NAMESPACE()
    for part in parts[1:]:
        expr = expr and (SCOPED, expr, part)
    return expr


def type_expression(text: str, table: Table, head: Callable[[str], Expr]) -> Expr:
    """`head` says what the first name of a path stands for."""
    tokens = [token for token in _TOKEN.findall(text[:_MAX_LENGTH]) if token not in table.qualifiers][::-1]
    if (("->" in tokens or "=>" in tokens) and tokens[-2:-1] != ["<"]) or tokens[-1:] == ["("]:
        return None

    def alternatives() -> Expr:
        found = [one()]
        while tokens and tokens[-1] == "|":
            tokens.pop()
            found.append(one())
        return found[0] if len(found) == 1 else (UNION, tuple(found))

    def arguments() -> list[Expr]:
        found = []
        while tokens and tokens.pop() not in (">", "]"):
            found.append(alternatives())
        return found

    def one() -> Expr:
        if not tokens or tokens[-1] in (">", "]", ","):
            return None
        if tokens[-1] == "[":
            return _container_of(arguments())
        parts = name_parts(tokens.pop())
        if parts[0].startswith("["):
            return _container_of([head(parts[0][1:-1]) if parts[0][1:-1].isidentifier() else one()])
        expr = path_expression(parts, head)
        inner = None
        if tokens and tokens[-1] in ("<", "["):
            inner = arguments()
        elif tokens and tokens[-1][0] == "[" and tokens[-1][1:2].isupper() and parts[-1][:1].isupper():
            inner = [head(tokens.pop()[1:-1])]
        if inner:
            is_container = parts[-1] in table.containers
            expr = (
                inner[0]
                if parts[-1] in table.wrappers
                else _container_of(inner)
                if is_container
                else (APPLY, expr, tuple(inner))
            )
        while tokens and tokens[-1][0] == "[" and len(tokens[-1]) > 1:
            tokens.pop()
            expr = _container_of([expr])
        return expr

    return alternatives()


def _container_of(arguments: list[Expr]) -> Expr:
    return CONTAINER_TYPE(arguments[-1] if arguments else None)
