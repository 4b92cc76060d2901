"""An initialiser that a library declares still returns its receiver."""

from synapses.model.forms import CALLED, MEMBER, MEMBER_NAME, RECEIVER, TAG, Call
from synapses.resolve.symbols import Symbol
from synapses.resolve.table_dialect import TableDialect
from synapses.resolve.values import MaybeValue, Super


class Dialect(TableDialect):
    def call_result(self, callee: MaybeValue, call: Call, scope: Symbol) -> MaybeValue:
        if not call[CALLED] or call[CALLED][TAG] != MEMBER or not call[CALLED][MEMBER_NAME].startswith("init"):
            return None
        receiver = self.resolver.evaluate(call[CALLED][RECEIVER], scope)
        return receiver.of if isinstance(receiver, Super) else receiver
