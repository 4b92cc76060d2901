"""Finds modules by name, and the one function, callback or record that a name and an arity mean."""

from typing import Any

from synapses.languages._beam.names import CALLBACK_ROLE, RECORD_ROLE, module_key
from synapses.model.facts import CALL
from synapses.resolve.names import nearest_first
from synapses.resolve.symbols import CALLEE, TYPE, VALUE, Symbol
from synapses.resolve.table_dialect import TableDialect
from synapses.resolve.values import Known, Module, Named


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

    def find_module(self, specifier: str, scope: Symbol) -> Known:
        modules = self.program.published(module_key(specifier))
        # Compiled code cannot depend on a script, such as a test's stand-in for a library.
        modules = [one for one in modules if scope.file.path.endswith(".exs") or not one.file.path.endswith(".exs")]
        # Tests often define small modules of one name, each for its own file.
        own = [module for module in modules if module.file is scope.file]
        nearest = nearest_first(Named(own or modules), scope) if modules else None
        return Module(nearest.symbols[0]) if isinstance(nearest, Named) else super().find_module(specifier, scope)

    def special(self, name: str, operands: tuple[Any, ...], scope: Symbol) -> Known:
        if name == "only":
            expr, role, arity = operands
            found = self.resolver.meaning(expr, scope, role)
            call = (CALL, expr, (None,) * (arity or 0), None, ())
            symbols = found.symbols if isinstance(found, Named) else ()
            fitting = [symbol for symbol in symbols if arity is None or self._takes(symbol, call)]
            return Named(fitting) if fitting else None
        if name not in ("module", "using"):
            return super().special(name, operands, scope)
        module = self.resolver.evaluate(operands[0], scope)
        if not isinstance(module, Module):
            return None
        if name == "module":
            return Named([module.symbol])
        # `use` brings in what the module's `__using__` macro defines and imports.
        macros = self.program.members(module.symbol, "__using__")
        return Module(macros[0]) if macros else None
