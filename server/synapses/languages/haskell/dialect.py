"""What `Type (..)` in an import list brings in: constructors, fields and class methods, but no instance's methods."""

from synapses.languages.haskell import forms
from synapses.model.forms import Expr
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import TYPE, Symbol
from synapses.resolve.table_dialect import TableDialect
from synapses.resolve.values import MaybeValue, Module, Named


class Dialect(TableDialect):
    @evaluates(forms.CHILDREN)
    def form_children(self, scope: Symbol, parent: Expr) -> MaybeValue:
        found = self.resolver.meaning(parent, scope, TYPE)
        return Module(found.symbols[0]) if isinstance(found, Named) else None
