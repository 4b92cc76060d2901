"""A template's names are what its controllers hand it, and what extensions have registered."""

from synapses.languages._templates.getters import GetterDialect
from synapses.languages._templates.keys import registered_key
from synapses.languages.jinja.forms import REGISTERED
from synapses.languages.php import dialect
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import CALLEE, Symbol
from synapses.resolve.values import Foreign, MaybeValue, Module


class Dialect(dialect.Dialect, GetterDialect):
    def find_module(self, specifier: str, scope: Symbol) -> MaybeValue:
        found = self.templates_named(specifier, scope.file)
        return Module(found[0]) if found else Foreign(specifier)

    def missing_name(self, name: str, role: int, scope: Symbol) -> MaybeValue:
        return self.form_registered(scope, "global", name, ()) if role == CALLEE else self.given_to(scope.file, name)

    def missing_member(self, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        return self.getter(receiver, name, scope) or super().missing_member(receiver, name, role, scope)

    @evaluates(REGISTERED)
    def form_registered(self, scope: Symbol, sort: str, name: str, loaded: tuple[str, ...]) -> MaybeValue:
        offered = self.program.published(registered_key(self.family, sort, name))
        return self.resolver.names.meaning_of(offered[:1], CALLEE) or Foreign(name)
