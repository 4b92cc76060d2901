"""Twig and Thymeleaf write `a.name` for a method, a getter or a field."""

from synapses.languages._templates import forms
from synapses.languages._templates.dialect import TemplateDialect
from synapses.model.forms import Expr
from synapses.model.graph import CALLABLE_KINDS
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import CALLEE, VALUE, Symbol
from synapses.resolve.values import MaybeValue, Named, alternatives, union_of


class GetterDialect(TemplateDialect):
    calls_read_fields = True

    def getter(self, receiver: MaybeValue, name: str, scope: Symbol) -> Named | None:
        getters = [(prefix + name[:1].upper() + name[1:], CALLEE) for prefix in ("get", "is", "has")]
        spellings = [*getters, (name, CALLEE), (name, VALUE)]
        found = (self.resolver.members.of(receiver, one, role, scope, extended=False) for one, role in spellings)
        return next((one for one in found if isinstance(one, Named)), None)

    @evaluates(forms.ATTRIBUTE)
    def form_attribute(self, scope: Symbol, receiver: Expr, name: str) -> MaybeValue:
        values: list[MaybeValue] = []
        for one in alternatives(self.resolver.evaluate(receiver, scope)):
            found = self.getter(one, name, scope)
            if found and found.symbols[0].kind in CALLABLE_KINDS:
                values.append(self.resolver.calls.method_result(one, found.symbols[0].name, scope))
            else:
                values.append(self.resolver.value_of(found))
        return union_of(values)
