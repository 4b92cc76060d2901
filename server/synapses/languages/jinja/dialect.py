"""A template's names are what its views hand it, and what the project has registered with the engine."""

from synapses.languages._templates.forms import ATTRIBUTE
from synapses.languages._templates.keys import nearest_to, registered_key
from synapses.languages.jinja import forms
from synapses.languages.python import dialect
from synapses.model.facts import PROPERTY
from synapses.model.forms import Expr
from synapses.model.graph import CALLABLE_KINDS
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import CALLEE, VALUE, Symbol
from synapses.resolve.values import Foreign, MaybeValue, Module, Named, alternatives, union_of


class Dialect(dialect.Dialect):
    calls_read_fields = True

    def find_module(self, specifier: str, scope: Symbol) -> MaybeValue:
        found = self.templates_named(specifier, scope.file)
        return Module(found[0]) if found else Foreign(specifier)

    def missing_name(self, name: str, role: int, scope: Symbol) -> MaybeValue:
        found = self.given_to(scope.file, name) or self._registered(scope, "global", name, ())
        return found or (Foreign(name) if role == CALLEE else None)

    @evaluates(ATTRIBUTE)
    def form_attribute(self, scope: Symbol, receiver: Expr, name: str) -> MaybeValue:
        values = alternatives(self.resolver.evaluate(receiver, scope))
        return union_of([self._attribute(value, name, scope) for value in values])

    @evaluates(forms.REGISTERED)
    def form_registered(self, scope: Symbol, sort: str, name: str, loaded: tuple[str, ...]) -> MaybeValue:
        return self._registered(scope, sort, name, loaded) or Foreign(name)

    def _attribute(self, value: MaybeValue, name: str, scope: Symbol) -> MaybeValue:
        found = self.resolver.members.of(value, name, VALUE, scope)
        first = found.symbols[0] if isinstance(found, Named) else None
        if first and first.kind in CALLABLE_KINDS and not first.flags & PROPERTY:
            return self.resolver.calls.method_result(value, name, scope)
        return self.resolver.value_of(found)

    def _registered(self, scope: Symbol, sort: str, name: str, loaded: tuple[str, ...]) -> MaybeValue:
        """Django's libraries have to be loaded, unless the settings list them, which is not known here."""
        offered = self.program.published(registered_key("python", sort, name))
        by_library = [[one for one in offered if _library_of(one) == library] for library in (*loaded[::-1], "")]
        certain = next(filter(None, by_library), [])
        found = nearest_to(scope.file.path, ((one.file.path, one) for one in certain or offered))
        meaning = self.resolver.names.meaning_of(found[-1:], CALLEE)
        if not isinstance(meaning, Named):
            return None
        return Named(meaning.symbols, is_guess=not certain or len({one.file for one in found}) > 1)


def _library_of(function: Symbol) -> str:
    _, is_library, module = f"/{function.file.path}".rpartition("/templatetags/")
    return module.removesuffix(".py").replace("/", ".") if is_library else ""
