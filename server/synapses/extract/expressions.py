"""Makes and trims the expressions of model/forms.py."""

from collections.abc import Iterable

from synapses.model.forms import (
    CALL,
    DEFINITION,
    FIRST,
    IMPORT,
    INSTANCE,
    INTERSECTION,
    LIBRARY,
    MEMBER,
    MEMBER_NAME,
    NAME,
    NEW,
    OPERAND,
    SCOPED,
    SELF,
    TAG,
    TYPE_OF,
    TYPE_PARAMETER,
    UNION,
    Call,
    CombiningTag,
    Expr,
    Exprs,
    is_form,
)

_MAX_ALTERNATIVES = 6
_DEPTH = 12
_SMALL = frozenset({NAME, SELF, INSTANCE, IMPORT, DEFINITION, LIBRARY, TYPE_PARAMETER})


def union(alternatives: Iterable[Expr]) -> Expr:
    flat: dict[object, Expr] = {}
    for alternative in alternatives:
        if alternative:
            for one in filter(None, alternative[OPERAND]) if alternative[TAG] == UNION else (alternative,):
                # Comparing whole expressions could take exponential time, as they share parts.
                flat[one if one[TAG] in (LIBRARY, NAME, SELF) else id(one)] = one
    if len(flat) < 2:
        return next(iter(flat.values()), None)
    return (UNION, tuple(flat.values())[:_MAX_ALTERNATIVES])


def first(preferred: Expr, otherwise: Expr) -> Expr:
    return (FIRST, (preferred, otherwise)) if preferred and otherwise else preferred or otherwise


def instance(type_expr: Expr) -> Expr:
    return type_expr and (type_expr[OPERAND] if type_expr[TAG] == TYPE_OF else (INSTANCE, type_expr))


def method_result(receiver: Expr, name: str, *arguments: Expr) -> Expr:
    """The result of a call that the syntax implies, such as that of an index operator."""
    return receiver and (CALL, (MEMBER, receiver, name), arguments, None, ())


def last_name(expr: Expr) -> str:
    """The `b` of `b`, `a.b` and `a::b`; empty for any other form."""
    if expr and expr[TAG] == NAME:
        return expr[OPERAND]
    return expr[MEMBER_NAME] if expr and expr[TAG] in (MEMBER, SCOPED) else ""


def bounded(expr: Expr) -> Expr:
    """A copy without the distant parts. It keeps interfaces small, and equal across most edits of a body."""
    if not expr or expr[TAG] in _SMALL:
        return expr or None
    trimmed = _trimmed(expr, _DEPTH)
    return trimmed if is_form(trimmed) else None


def _trimmed(parts: tuple[object, ...], depth: int) -> tuple[object, ...] | None:
    """`parts` is a form, or one of its operands that is a tuple."""
    # Most are empty or small, and this runs too often to ask `is_form` first.
    if not parts or (type(parts[0]) is int and parts[0] in _SMALL):
        return parts
    if is_form(parts):
        if depth <= 0:
            return None
        if parts[TAG] in (CALL, NEW):
            tag, callee, arguments, keywords, type_arguments = parts
            return tag, callee and _trimmed(callee, depth - 1), _trimmed(arguments, depth - 3), keywords, type_arguments
    trimmed = []
    for part in parts:
        trimmed.append(_trimmed(part, depth - 1) if type(part) is tuple else part)
    return tuple(trimmed)


def combined(tag: CombiningTag, types: Exprs) -> Expr:
    """The UNION or the INTERSECTION of the types, or the only one."""
    if len(types) < 2:
        return types[0] if types else None
    return (UNION, types) if tag == UNION else (INTERSECTION, types)


def with_callee(call: Call, callee: Expr) -> Call:
    tag, _, arguments, keywords, type_arguments = call
    return tag, callee, arguments, keywords, type_arguments
