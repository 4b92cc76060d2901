"""Works out what the function that takes a closure gives to it."""

from synapses.languages._closures.forms import CLOSURE_PARAMETER
from synapses.model.forms import CALLED, KEYWORDS, MEMBER, RECEIVER, TAG, Call
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import Symbol
from synapses.resolve.table_dialect import TableDialect
from synapses.resolve.values import MaybeValue, Named, Signature, substitute


class ClosureDialect(TableDialect):
    item_methods: frozenset[str] = frozenset()
    """Methods of standard collections that give each item to a closure."""
    item_pair_methods: frozenset[str] = frozenset()
    """Those that give it two."""

    def fit(self, parameter: MaybeValue, argument: MaybeValue) -> int | None:
        return super().fit(None if isinstance(parameter, Signature) else parameter, argument)

    @evaluates(CLOSURE_PARAMETER)
    def form_closure_parameter(self, scope: Symbol, index: int, position: int, call: Call) -> MaybeValue:
        if wanted := self._wanted(call, position, scope):
            return wanted.parts[index] if index < len(wanted.parts) - 1 else None
        called = call[CALLED]
        if called and called[TAG] == MEMBER:
            _, _, name = called
            if name in self.item_pair_methods or (name in self.item_methods and index == 0):
                return self.form_each(scope, called[RECEIVER])
        return None

    def _wanted(self, call: Call, position: int, scope: Symbol) -> Signature | None:
        resolver, keywords = self.resolver, call[KEYWORDS]
        if isinstance(expected := resolver.calls.expected(call, position, scope), Signature):
            return expected
        if keywords and keywords[position]:
            return None
        # A closure after the parentheses skips the parameters that have defaults.
        for callee in resolver.calls.callees(call, scope):
            if isinstance(callee.value, Named) and len(callee.chosen) == 1:
                (function,) = callee.chosen
                for value in reversed(resolver.parameter_values(function)):
                    given = substitute(value, resolver.calls.receiver_bindings(callee.value, function))
                    if isinstance(given, Signature):
                        return given
        return None
