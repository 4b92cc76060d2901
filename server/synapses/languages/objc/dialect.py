"""An initialiser that a library declares still returns its receiver."""

from typing import Any

from synapses.model.facts import MEMBER
from synapses.resolve.symbols import Symbol
from synapses.resolve.table_dialect import TableDialect
from synapses.resolve.values import Known, Super


class Dialect(TableDialect):
    def call_result(self, callee: Known, call: tuple[Any, ...], scope: Symbol) -> Known:
        if not call[1] or call[1][0] != MEMBER or not call[1][2].startswith("init"):
            return None
        receiver = self.resolver.evaluate(call[1][1], scope)
        return receiver.of if isinstance(receiver, Super) else receiver
