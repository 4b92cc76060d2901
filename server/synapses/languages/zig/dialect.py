"""A Zig file is a struct, so a value can have a file as its type."""

from typing import Any

from synapses.resolve.symbols import TYPE, Symbol
from synapses.resolve.table_dialect import TableDialect
from synapses.resolve.values import Known, Module, Type


class Dialect(TableDialect):
    def special(self, name: str, operands: tuple[Any, ...], scope: Symbol) -> Known:
        if name != "type":
            return super().special(name, operands, scope)
        value = self.resolver.evaluate(operands[0], scope, TYPE)
        return Type(value) if isinstance(value, Module) else value
