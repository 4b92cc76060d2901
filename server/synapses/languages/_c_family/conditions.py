"""Evaluates the expression of an `#if`."""

import operator
import re
from collections.abc import Callable

MacroValue = Callable[[str], int | None]
"""The number that a macro stands for; None if it is not defined."""

_TOKEN = re.compile(r"\w+|&&|\|\||[<>=!]=|<<|>>|\S")
_NUMBER = re.compile(r"\(?\s*(0[xX][0-9a-fA-F]{1,16}|\d{1,20})[uUlL]*\s*\)?")
_WIDEST_SHIFT = 64
_LEVELS: tuple[dict[str, Callable[[int, int], int]], ...] = (
    {"||": lambda a, b: bool(a or b)},
    {"&&": lambda a, b: bool(a and b)},
    {"|": operator.or_},
    {"^": operator.xor},
    {"&": operator.and_},
    {"==": operator.eq, "!=": operator.ne},
    {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge},
    {"<<": lambda a, b: a << b % _WIDEST_SHIFT, ">>": lambda a, b: a >> b % _WIDEST_SHIFT},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": lambda a, b: b and a // b, "%": lambda a, b: b and a % b},
)
_BINARY = {sign: (level, apply) for level, signs in enumerate(_LEVELS) for sign, apply in signs.items()}
_UNARY: dict[str, Callable[[int], int]] = {"!": operator.not_, "-": operator.neg, "+": operator.pos, "~": operator.inv}


def number_in(text: str) -> int | None:
    match = _NUMBER.fullmatch(text.strip())
    return int(match[1], 16 if match[1][:2].lower() == "0x" else 10) if match else None


def holds(condition: str, value_of: MacroValue) -> bool:
    return bool(_expression(_TOKEN.findall(condition)[::-1], value_of, 0))


def _expression(tokens: list[str], value_of: MacroValue, least_level: int) -> int:
    """Takes tokens from the end of the list."""
    value = _operand(tokens, value_of)
    while tokens and tokens[-1] in _BINARY and _BINARY[tokens[-1]][0] >= least_level:
        level, apply = _BINARY[tokens.pop()]
        value = apply(value, _expression(tokens, value_of, level + 1))
    return value


def _operand(tokens: list[str], value_of: MacroValue) -> int:
    token = tokens.pop() if tokens else "0"
    if token in _UNARY:
        return _UNARY[token](_operand(tokens, value_of))
    if token == "(":
        value = _expression(tokens, value_of, 0)
        _through_parenthesis(tokens)
        return value
    if (number := number_in(token)) is not None:
        return number
    if tokens[-1:] == ["("]:
        tokens.pop()
        inside = _through_parenthesis(tokens)
        if token == "__has_feature":
            return False  # it mostly asks for a sanitizer, which a plain build lacks
        # Tests such as `__has_include(...)` and `GCC_AT_LEAST(4, 8)` mostly pass on a current system.
        return token != "defined" or value_of("".join(inside)) is not None
    if token == "defined":
        return bool(tokens) and value_of(tokens.pop()) is not None
    return value_of(token) or 0


def _through_parenthesis(tokens: list[str]) -> list[str]:
    inside, depth = [], 1
    while tokens and (depth := depth + (tokens[-1] == "(") - (tokens[-1] == ")")):
        inside.append(tokens.pop())
    del tokens[-1:]
    return inside
