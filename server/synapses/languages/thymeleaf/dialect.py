"""A template resolves as Java, with properties for getters."""

from synapses.languages._templates.getters import GetterDialect
from synapses.languages.java import dialect
from synapses.languages.thymeleaf import forms
from synapses.model.forms import Expr
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import Symbol
from synapses.resolve.values import MaybeValue, alternatives, union_of


class Dialect(dialect.Dialect, GetterDialect):
    @evaluates(forms.GETTER)
    def form_getter(self, scope: Symbol, receiver: Expr, name: str) -> MaybeValue:
        return union_of(
            [self.getter(one, name, scope) for one in alternatives(self.resolver.evaluate(receiver, scope))]
        )
