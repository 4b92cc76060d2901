"""A library's functions become methods of their first parameter where a `using` directive names the library."""

from collections.abc import Sequence

from synapses.model.facts import RECEIVER_FIRST
from synapses.model.forms import Call
from synapses.resolve.symbols import Symbol
from synapses.resolve.table_dialect import TableDialect
from synapses.resolve.values import Named


class Dialect(TableDialect):
    def visible_extensions(self, methods: list[Symbol], scope: Symbol) -> list[Symbol]:
        return [method for method in methods if method.parent and self._uses(f"using {method.parent.name}", scope)]

    def choose_overloads(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol] | None:
        return None if callee.symbols[0].flags & RECEIVER_FIRST else super().choose_overloads(callee, call, scope)

    def _uses(self, directive: str, scope: Symbol) -> bool:
        return bool(self.program.members(scope.file.root, directive) or self.program.published(directive))
