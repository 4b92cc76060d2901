"""What `Type (..)` in an import list brings in: constructors, fields and class methods, but no instance's methods."""

from typing import Any

from synapses.resolve.symbols import TYPE, Symbol
from synapses.resolve.table_dialect import TableDialect
from synapses.resolve.values import Known, Module, Named


class Dialect(TableDialect):
    def special(self, name: str, operands: tuple[Any, ...], scope: Symbol) -> Known:
        found = self.resolver.meaning(operands[0], scope, TYPE)
        return Module(found.symbols[0]) if isinstance(found, Named) else None
