"""Follows variables that are scoped to a block and never change their type. Assignments only change what flows in."""

from typing import Literal

from synapses.extract.builder import FileInfo
from synapses.extract.expressions import union
from synapses.extract.walker import Walker
from synapses.languages._blocks.forms import TYPED
from synapses.model.forms import Expr

Shadowed = dict[str, Expr | Literal["unbound"]]


class BlockWalker(Walker):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.shadowed: Shadowed = {}
        """The names that the innermost block declares, each with what it meant outside."""

    def open_block(self) -> Shadowed:
        """Pass what it returns to `close_block`."""
        outer, self.shadowed = self.shadowed, {}
        return outer

    def close_block(self, outer: Shadowed) -> None:
        for name, value in self.shadowed.items():
            if value == "unbound":
                self.locals.pop(name, None)
            else:
                self.locals[name] = value
        self.shadowed = outer

    def declare_variable(self, name: str, value: Expr) -> None:
        if name not in self.shadowed:
            self.shadowed[name] = self.locals.get(name, "unbound")
        self.locals[name] = value

    def reassign(self, name: str, value: Expr, adds: bool = False) -> None:
        """`adds` is for `+=` and its like."""
        current = self.locals.get(name)
        held, static = TYPED.operands(current) or (current, current)
        static = static or value
        if adds or name not in self.shadowed:
            # An inner block may not run, so what the variable held before can still reach later calls.
            value = union((value, held))
        self.locals[name] = static and TYPED(value, static)


def typed(value: Expr, static: Expr) -> Expr:
    """Data that comes from `value`, and has the type of `static`. The dialect evaluates it."""
    return TYPED(value, static) if value else static
