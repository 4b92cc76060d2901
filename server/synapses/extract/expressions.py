"""Makes and trims the expressions of model/facts.py."""

from collections.abc import Iterable
from typing import Any

from synapses.model.facts import (
    CALL,
    DEFINITION,
    FIRST,
    IMPORT,
    INSTANCE,
    LIBRARY,
    MEMBER,
    NAME,
    NEW,
    SELF,
    SPECIAL,
    TYPE_OF,
    TYPE_PARAMETER,
    UNION,
    Expr,
)

_MAX_ALTERNATIVES = 6
_DEPTH = 12
_SMALL = frozenset({NAME, SELF, INSTANCE, IMPORT, DEFINITION, LIBRARY, TYPE_PARAMETER})


def union(alternatives: Iterable[Expr]) -> Expr:
    flat: dict[Any, Expr] = {}
    for alternative in alternatives:
        if alternative:
            for one in filter(None, alternative[1]) if alternative[0] == UNION else (alternative,):
                # Comparing whole expressions could take exponential time, as they share parts.
                flat[one if one[0] in (LIBRARY, NAME, SELF) else id(one)] = one
    if len(flat) < 2:
        return next(iter(flat.values()), None)
    return (UNION, tuple(flat.values())[:_MAX_ALTERNATIVES])


def first(preferred: Expr, otherwise: Expr) -> Expr:
    return (FIRST, (preferred, otherwise)) if preferred and otherwise else preferred or otherwise


def instance(type_expr: Expr) -> Expr:
    return type_expr and (type_expr[1] if type_expr[0] == TYPE_OF else (INSTANCE, type_expr))


def special(name: str, operand: Expr, *more: Any) -> Expr:
    return operand and (SPECIAL, name, operand, *more)


def method_result(receiver: Expr, name: str, *arguments: Expr) -> Expr:
    """The result of a call that the syntax implies, such as that of an index operator."""
    return receiver and (CALL, (MEMBER, receiver, name), arguments, None, ())


def bounded(expr: Any, depth: int = _DEPTH) -> Any:
    """A copy without the distant parts. It keeps interfaces small, and equal across most edits of a body."""
    if not expr or type(expr) is not tuple:
        return expr
    tag = expr[0]
    if type(tag) is not int:
        return tuple([bounded(part, depth - 1) if type(part) is tuple else part for part in expr])
    if tag in _SMALL:
        return expr
    if depth <= 0:
        return None
    if tag in (CALL, NEW):
        return (tag, bounded(expr[1], depth - 1), bounded(expr[2], depth - 3), expr[3], expr[4])
    return tuple([bounded(part, depth - 1) if type(part) is tuple else part for part in expr])
