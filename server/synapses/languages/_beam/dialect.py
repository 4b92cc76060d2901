"""Finds modules by name, and the one function, callback or record that a name and an arity mean."""

from synapses.languages._beam import forms
from synapses.languages._beam.names import CALLBACK_ROLE, RECORD_ROLE, module_key
from synapses.model.forms import CALL, Call, Expr
from synapses.resolve.names import nearest_first
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import CALLEE, TYPE, VALUE, Symbol
from synapses.resolve.table_dialect import TableDialect
from synapses.resolve.values import MaybeValue, Module, Named


class BeamDialect(TableDialect):
    roles = {  # noqa: RUF012
        "function": CALLEE,
        "macro": CALLEE,
        "constant": VALUE,
        "field": VALUE,
        "type": TYPE,
        "method": CALLBACK_ROLE,
        "struct": RECORD_ROLE,
    }

    def find_module(self, specifier: str, scope: Symbol) -> MaybeValue:
        modules = self.program.published(module_key(specifier))
        # Compiled code cannot depend on a script, such as a test's stand-in for a library.
        modules = [one for one in modules if scope.file.path.endswith(".exs") or not one.file.path.endswith(".exs")]
        # Tests often define small modules of one name, each for its own file.
        own = [module for module in modules if module.file is scope.file]
        nearest = nearest_first(Named(own or modules), scope) if modules else None
        return Module(nearest.symbols[0]) if isinstance(nearest, Named) else super().find_module(specifier, scope)

    @evaluates(forms.ONLY)
    def form_only(self, scope: Symbol, name: Expr, role: int, arity: int | None) -> MaybeValue:
        found = self.resolver.meaning(name, scope, role)
        call: Call = (CALL, name, (None,) * (arity or 0), None, ())
        symbols = found.symbols if isinstance(found, Named) else ()
        fitting = [symbol for symbol in symbols if arity is None or self._takes(symbol, call)]
        return Named(fitting) if fitting else None

    @evaluates(forms.MODULE)
    def form_module(self, scope: Symbol, name: Expr) -> MaybeValue:
        module = self.resolver.evaluate(name, scope)
        return Named([module.symbol]) if isinstance(module, Module) else None

    @evaluates(forms.USING)
    def form_using(self, scope: Symbol, name: Expr) -> MaybeValue:
        """`use` brings in what the module's `__using__` macro defines and imports."""
        module = self.resolver.evaluate(name, scope)
        macros = self.program.members(module.symbol, "__using__") if isinstance(module, Module) else None
        return Module(macros[0]) if macros else None
