"""Follows `require` to what a file returns, and `setmetatable` to the class of a new object."""

from collections.abc import Sequence

from synapses.languages.lua import forms
from synapses.model.forms import ARGUMENTS, Call, Expr
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import ANY_ROLE, Symbol
from synapses.resolve.table_dialect import TableDialect
from synapses.resolve.values import Foreign, MaybeValue, Module, Named, Type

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
    def missing_name(self, name: str, role: int, scope: Symbol) -> MaybeValue:
        return Foreign(name) if name in _LIBRARIES else super().missing_name(name, role, scope)

    @evaluates(forms.REQUIRED)
    def form_required(self, scope: Symbol, imported: Expr) -> MaybeValue:
        module = self.resolver.evaluate(imported, scope)
        return (
            self.resolver.names.own_member(module.symbol, "return", ANY_ROLE) if isinstance(module, Module) else module
        )

    def choose_overloads(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol] | None:
        """Arguments never choose between namesakes."""
        return callee.symbols

    def call_result(self, callee: MaybeValue, call: Call, scope: Symbol) -> MaybeValue:
        if not (isinstance(callee, Foreign) and callee.name == "setmetatable" and len(call[ARGUMENTS]) == 2):
            return None
        metatable = self.resolver.evaluate(call[ARGUMENTS][1], scope)
        return metatable.of if isinstance(metatable, Type) else metatable
