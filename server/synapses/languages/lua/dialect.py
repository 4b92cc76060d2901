"""Follows `require` to what a file returns, and `setmetatable` to the class of a new object."""

from collections.abc import Sequence
from typing import Any

from synapses.resolve.symbols import ANY_ROLE, Symbol
from synapses.resolve.table_dialect import TableDialect
from synapses.resolve.values import Foreign, Known, Module, Named, Type

_LIBRARIES = (
    "bit",
    "coroutine",
    "debug",
    "io",
    "jit",
    "love",
    "math",
    "ngx",
    "os",
    "package",
    "string",
    "table",
    "utf8",
    "vim",
)


class Dialect(TableDialect):
    def missing_name(self, name: str, role: int, scope: Symbol) -> Known:
        return Foreign(name) if name in _LIBRARIES else super().missing_name(name, role, scope)

    def special(self, name: str, operands: tuple[Any, ...], scope: Symbol) -> Known:
        module = self.resolver.evaluate(operands[0], scope)
        return (
            self.resolver.names.own_member(module.symbol, "return", ANY_ROLE) if isinstance(module, Module) else module
        )

    def choose_overloads(self, callee: Named, call: tuple[Any, ...], scope: Symbol) -> Sequence[Symbol] | None:
        """Arguments never choose between namesakes."""
        return callee.symbols

    def call_result(self, callee: Known, call: tuple[Any, ...], scope: Symbol) -> Known:
        if not (isinstance(callee, Foreign) and callee.name == "setmetatable" and len(call[2]) == 2):
            return None
        metatable = self.resolver.evaluate(call[2][1], scope)
        return metatable.of if isinstance(metatable, Type) else metatable
