"""A name that is not found as written is looked for in any case."""

from collections.abc import Sequence

from synapses.model.facts import namespace_key
from synapses.model.forms import Call
from synapses.model.graph import TEST
from synapses.resolve.symbols import Symbol
from synapses.resolve.table_dialect import TableDialect
from synapses.resolve.values import Instance, MaybeValue, Named, Type, Variable


class Dialect(TableDialect):
    def missing_name(self, name: str, role: int, scope: Symbol) -> MaybeValue:
        namesakes = self.program.published(namespace_key(self.family, "lower case", name.lower()))
        return self.resolver.names.meaning_of(namesakes, role) or super().missing_name(name, role, scope)

    def choose_overloads(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol] | None:
        """Tests define stand-ins for commands, which other code never reaches."""
        if callee.symbols[0].kind == "function":
            return [function for function in callee.symbols if not function.flags & TEST & ~scope.flags]
        return super().choose_overloads(callee, call, scope)

    def missing_member(self, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        value = receiver.of if isinstance(receiver, Type) else receiver
        value = value.bound if isinstance(value, Variable) else value
        for ancestor in self.resolver.types.ancestry(value.symbol) if isinstance(value, Instance) else ():
            if isinstance(ancestor, Instance):
                for spelling in self.program.all_members(ancestor.symbol):
                    if spelling.lower() == name.lower():
                        return self.resolver.members.of(receiver, spelling, role, scope, extended=False)
        return None
