"""In OCaml each file is a module that every other file sees, and the last definition of a name wins."""

from collections.abc import Sequence

from synapses.languages.ocaml import forms
from synapses.model.forms import DEFINITION, OPERAND, TAG, Call, Expr
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import CALLEE, TYPE, Symbol
from synapses.resolve.table_dialect import TableDialect
from synapses.resolve.values import Foreign, MaybeValue, Module, Named


class Dialect(TableDialect):
    @evaluates(forms.FREE)
    def form_free(self, scope: Symbol, wanted: str, is_type_or_module: bool, link: Expr) -> MaybeValue:
        """A name that the text above does not define: an opened module's, a file's or a library's."""
        role = TYPE if is_type_or_module else CALLEE
        while link and link[TAG] == DEFINITION:
            opened = self.program.touch(scope.file.symbols[link[OPERAND]])
            module = self.resolver.value_of(self.resolver.declared_value(opened))
            found = isinstance(module, Module) and self.resolver.names.module_member(module.symbol, wanted, role)
            if isinstance(found, Named) and not (is_type_or_module and found.symbols[0].kind == "variant"):
                return found
            link = opened.bases[0]
        return self.program.memo.get(self.missing_name, wanted, role, scope.file.root)

    def missing_name(self, name: str, role: int, scope: Symbol) -> MaybeValue:
        for stem in (name[0].lower() + name[1:], name) if role & TYPE and name[:1].isupper() else ():
            module = self.find_module(stem, scope)
            # In `list.ml`, `List` is the library's.
            if isinstance(module, Module) and module.symbol.file is not scope.file:
                return module
        return Foreign(name)

    def preferred(self, symbols: Sequence[Symbol]) -> Sequence[Symbol]:
        return symbols[-1:]

    def choose_overloads(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol] | None:
        return callee.symbols[-1:]
