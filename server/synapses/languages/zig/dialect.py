"""A Zig file is a struct, so a value can have a file as its type."""

from synapses.languages.zig import forms
from synapses.model.forms import Expr
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import TYPE, Symbol
from synapses.resolve.table_dialect import TableDialect
from synapses.resolve.values import MaybeValue, Module, Type


class Dialect(TableDialect):
    @evaluates(forms.TYPE)
    def form_type(self, scope: Symbol, name: Expr) -> MaybeValue:
        value = self.resolver.evaluate(name, scope, TYPE)
        return Type(value) if isinstance(value, Module) else value
