"""Reads a forward reference, which the grammar leaves as a string."""

import re
from collections.abc import Callable

from synapses.extract.expressions import last_name
from synapses.extract.type_text import TypeTextReader
from synapses.model.forms import APPLY, FUNCTION_TYPE, MEMBER, OPERAND, TAG, TUPLE, Expr

_TOKEN = re.compile(r"[\w.]+|[\[\],|]")


class QuotedTypeReader(TypeTextReader):
    def __init__(self, text: str, head: Callable[[str], Expr], use: Callable[[Expr], Expr]) -> None:
        """`head` says what the first name of a path stands for, and `use` is told of each path."""
        super().__init__(_TOKEN.findall(text))
        self._head = head
        self._use = use

    def one_type(self) -> Expr:
        if self.upcoming in ("", "]", ",", "|"):
            return None
        if self.upcoming == "[":
            return (TUPLE, tuple(self.arguments()))
        first_name, *rest = self.stack.pop().split(".")
        expr = None if first_name in ("None", "") else self._head(first_name)
        for name in rest if expr else ():
            expr = (MEMBER, expr, name)
        self._use(expr)
        return applied(expr, self.arguments()) if self.upcoming == "[" else expr


def applied(generic: Expr, arguments: list[Expr]) -> Expr:
    if last_name(generic) == "Callable" and len(arguments) == 2:
        parameters = arguments[0]
        return (FUNCTION_TYPE, parameters[OPERAND] if parameters and parameters[TAG] == TUPLE else (), arguments[1])
    return (APPLY, generic, tuple(arguments))
