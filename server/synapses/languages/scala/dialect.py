"""A class and its companion are one type here, so the companion's `apply` counts among its constructors."""

from collections.abc import Sequence

from synapses.model.forms import NEW, TAG, Call
from synapses.model.graph import CONSTRUCTOR
from synapses.resolve.symbols import Symbol
from synapses.resolve.table_dialect import TableDialect
from synapses.resolve.values import Named


class Dialect(TableDialect):
    def choose_overloads(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol] | None:
        symbols = callee.symbols
        if len(symbols) > 1 and symbols[0].flags & CONSTRUCTOR:
            fitting = [one for one in symbols if self._takes(one, call)]
            wanted = [one for one in fitting if (one.name == "apply") != (call[TAG] == NEW)] or fitting
            return wanted if len(wanted) < 2 else None
        return super().choose_overloads(callee, call, scope)
