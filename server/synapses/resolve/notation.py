"""Writes expressions and values out for people."""

from collections.abc import Iterable
from itertools import islice

from synapses.model.forms import (
    APPLY,
    CALL,
    DEFINITION,
    EXPECTED,
    FIRST,
    FROM_IMPORT,
    FUNCTION,
    FUNCTION_TYPE,
    IMPORT,
    INSTANCE,
    INTERSECTION,
    ITEM,
    LIBRARY,
    MEMBER,
    MEMBER_NAME,
    NAME,
    NEW,
    OPERAND,
    PARAMETER,
    RECEIVER,
    SCOPED,
    SELF,
    SPECIAL,
    SUPER,
    TAG,
    TUPLE,
    TYPE_OF,
    TYPE_PARAMETER,
    UNION,
    Call,
    Expr,
    is_form,
)
from synapses.resolve.symbols import File, Symbol
from synapses.resolve.values import (
    LIBRARY_RESULT,
    Compound,
    External,
    Foreign,
    ForeignMember,
    Instance,
    MaybeValue,
    Module,
    Named,
    Signature,
    Super,
    Tuple,
    Type,
    Union,
    Variable,
)

_DEPTH = 4
_MAX_LISTED = 6
_CUT = "…"
_NAMES_OF_TAGS: dict[int, str] = {
    INSTANCE: "instance",
    IMPORT: "import",
    UNION: "any_of",
    TUPLE: "tuple",
    ITEM: "item",
    FUNCTION: "lambda",
    FUNCTION_TYPE: "function_type",
    TYPE_PARAMETER: "type_parameter",
    PARAMETER: "parameter",
    EXPECTED: "expected",
    LIBRARY: "standard",
    TYPE_OF: "type_of",
    INTERSECTION: "all_of",
    FIRST: "first_known",
}


def written(expr: Expr, file: File, depth: int = _DEPTH) -> str:
    """Names, members and calls look like code. Any other form is `<its_name operands>`, and `?` is "not known"."""
    if expr is None:
        return "?"
    if expr[TAG] == NAME:
        return expr[OPERAND]
    if not depth:
        return _CUT
    if expr[TAG] in (MEMBER, SCOPED):
        return f"{written(expr[RECEIVER], file, depth - 1)}{'.' if expr[TAG] == MEMBER else '::'}{expr[MEMBER_NAME]}"
    if expr[TAG] in (CALL, NEW):
        return _written_call(expr, file, depth)
    if expr[TAG] == APPLY:
        _, generic, arguments = expr
        return written(generic, file, depth) + _in_brackets(written(one, file, depth - 1) for one in arguments)
    if expr[TAG] == FROM_IMPORT:
        _, member, _ = expr
        return written(member, file, depth)
    if expr[TAG] in (SELF, SUPER, DEFINITION):
        tag, local_id, *_ = expr
        word = "self" if tag == SELF else "super" if tag == SUPER else "definition"
        return f"<{word} {qualified_name(file.symbols[local_id])}>"
    parts: tuple[object, ...] = expr
    name, *operands = parts[1:] if expr[TAG] == SPECIAL else (_NAMES_OF_TAGS.get(expr[TAG], "form"), *parts[1:])
    return f"<{name} {_listed(_operand(one, file, depth - 1) for one in operands)}".rstrip() + ">"


def _written_call(call: Call, file: File, depth: int) -> str:
    tag, callee, arguments, keywords, type_arguments = call
    labels = [f"{keyword}=" if keyword else "" for keyword in keywords or [None] * len(arguments)]
    listed = _listed(
        label + written(one, file, min(depth - 1, 2)) for label, one in zip(labels, arguments, strict=False)
    )
    generic = _in_brackets(written(one, file, depth - 1) for one in type_arguments)
    return f"{'new ' if tag == NEW else ''}{written(callee, file, depth)}{generic}({listed})"


def _operand(operand: object, file: File, depth: int) -> str:
    if operand is None or is_form(operand):
        return written(operand, file, depth)
    if isinstance(operand, tuple):
        return f"({_listed(_operand(one, file, depth) for one in operand)})"
    return repr(operand)


def described(value: MaybeValue) -> str:
    if value is None:
        return "not known"
    if isinstance(value, Named):
        return _listed(map(located, value.symbols))
    if isinstance(value, Union):
        return " or ".join(map(described, value.parts))
    if isinstance(value, Module):
        return located(value.symbol)
    if isinstance(value, Foreign):
        return f"the name {value.name}, of a namespace or a library"
    if isinstance(value, ForeignMember):
        return f"a library's member {value.name}"
    if isinstance(value, Type):
        return f"the type {_type_name(value.of)}"
    if isinstance(value, Super):
        return f"the bases of {_type_name(value.of)}"
    return "whatever a library returned" if value is LIBRARY_RESULT else f"a value of type {_type_name(value)}"


def located(symbol: Symbol) -> str:
    if symbol.parent is None:
        return f"file {symbol.file.path}"
    if symbol.file.is_library:
        return f"standard {symbol.kind} {qualified_name(symbol)}"
    return f"{symbol.kind} {symbol.file.path}::{qualified_name(symbol)}"


def qualified_name(symbol: Symbol) -> str:
    name = symbol.name or f"<{symbol.kind}>"
    return f"{qualified_name(symbol.parent)}.{name}" if symbol.parent and symbol.parent.parent else name


def _type_name(value: MaybeValue, depth: int = _DEPTH) -> str:
    if not depth:
        return _CUT
    if isinstance(value, Instance | External):
        name = qualified_name(value.symbol) if isinstance(value, Instance) else value.name
        return name + _in_brackets(_type_name(one, depth - 1) for one in value.arguments)
    if isinstance(value, Variable):
        return f"{value.name}: {_type_name(value.bound, depth - 1)}" if value.bound else value.name or "?"
    if isinstance(value, Compound):
        parts = [_type_name(one, depth - 1) for one in value.parts]
        if isinstance(value, Signature):
            return f"({_listed(parts[:-1])}) -> {parts[-1]}"
        return (
            f"({_listed(parts)})"
            if isinstance(value, Tuple)
            else (" | " if isinstance(value, Union) else " & ").join(parts)
        )
    return "?"


def _in_brackets(items: Iterable[str]) -> str:
    return f"[{listed}]" if (listed := _listed(items)) else ""


def _listed(items: Iterable[str]) -> str:
    first = list(islice(items, _MAX_LISTED + 1))
    return ", ".join(first if len(first) <= _MAX_LISTED else [*first[:_MAX_LISTED], _CUT])
