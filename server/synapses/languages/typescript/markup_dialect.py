"""What the tags and the wrapped values in components' markup stand for."""

from synapses.languages._templates.dialect import TemplateDialect
from synapses.languages._templates.keys import nearest_to
from synapses.languages.typescript import markup_forms as forms
from synapses.model.forms import Expr
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import VALUE, Symbol
from synapses.resolve.values import External, Foreign, Instance, MaybeValue, Module, Named, alternatives, union_of

_WRAPPERS = frozenset(["Ref", "ComputedRef", "ShallowRef", "Writable", "Readable"])
_STREAMS = ("Observable", "Subject", "Promise", "EventEmitter")


class MarkupDialect(TemplateDialect):
    @evaluates(forms.COMPONENT)
    def form_component(self, scope: Symbol, bound: Expr, name: str) -> MaybeValue:
        meaning = self.resolver.meaning(bound, scope)
        if isinstance(meaning, Module):
            return Named([meaning.symbol])
        is_unbound = isinstance(meaning, Foreign) and meaning.name == name
        return self.form_template(scope, name) if is_unbound else meaning

    @evaluates(forms.UNWRAPPED)
    def form_unwrapped(self, scope: Symbol, wrapped: Expr) -> MaybeValue:
        values = alternatives(self.resolver.evaluate(wrapped, scope))
        return union_of([_held_by(value) if _type_name(value) in _WRAPPERS else value for value in values])

    @evaluates(forms.EMITTED)
    def form_emitted(self, scope: Symbol, stream: Expr) -> MaybeValue:
        values = alternatives(self.resolver.evaluate(stream, scope))
        return union_of([_held_by(value) for value in values if _type_name(value).endswith(_STREAMS)])

    @evaluates(forms.MEMBER_IF_ANY)
    def form_member_if_any(self, scope: Symbol, component: Expr, name: str) -> MaybeValue:
        return self.resolver.members.of(self.resolver.evaluate(component, scope), name, VALUE, scope)

    @evaluates(forms.DECLARED)
    def form_declared(self, scope: Symbol, key: str) -> MaybeValue:
        classes = self.program.published(key)
        if key != forms.owner_key(scope.file.path):
            classes = nearest_to(scope.file.path, ((one.file.path, one) for one in classes))
            classes = classes if len(classes) == 1 else []
        return union_of([Named([one]) for one in classes])


def _type_name(value: MaybeValue) -> str:
    if isinstance(value, External):
        return value.name.rpartition(".")[2]
    return value.symbol.name if isinstance(value, Instance) and value.symbol.file.is_library else ""


def _held_by(value: MaybeValue) -> MaybeValue:
    return next(iter(value.arguments), None) if isinstance(value, Instance | External) else None
