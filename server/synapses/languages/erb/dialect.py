"""In a view, a bare name is a local that was passed, a helper, or something that the controller offers."""

from synapses.languages._templates.keys import nearest_to
from synapses.languages.erb import forms
from synapses.languages.erb.keys import CONTROLLER, helper_key
from synapses.languages.ruby import dialect
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import TYPE, Symbol
from synapses.resolve.values import ForeignMember, MaybeValue, Named, Signature, Value, alternatives, union_of


class _View(Value):
    pass


class Dialect(dialect.Dialect):
    @evaluates(forms.VIEW)
    def form_view(self, scope: Symbol) -> MaybeValue:
        return _View()

    def missing_member(self, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        if not isinstance(receiver, _View):
            return super().missing_member(receiver, name, role, scope)
        if passed := self.given_to(scope.file, name):
            return Signature((passed,))
        helpers = self.program.published(helper_key(name))
        if found := nearest_to(scope.file.path, ((one.file.path, one) for one in helpers)):
            return Named(found)
        controllers = self.given_to(scope.file, CONTROLLER) or self.resolver.as_instance(
            self.resolver.value_of(self.resolver.names.lookup(scope.file.root, "ApplicationController", TYPE))
        )
        offered = alternatives(self.resolver.members.of(controllers, name, role, scope))
        own = [one for one in offered if isinstance(one, Named) and not one.symbols[0].file.is_library]
        return union_of(own) or (None if name.startswith("@") else ForeignMember(f"ActionView.Base.{name}"))
