"""What the resolver needs to know of Java."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from synapses.languages._nominal import forms
from synapses.languages._nominal.conversions import BOXES, Conversions
from synapses.languages._nominal.dialect import NominalDialect, concrete
from synapses.languages._nominal.selection import Match, Selection
from synapses.languages._templates.dialect import TemplateDialect
from synapses.model.forms import ARGUMENTS, CALLED, NAME, TAG, Call, Expr
from synapses.model.graph import CALLABLE_KINDS, DATA_KINDS, STATIC, TYPE_KINDS
from synapses.resolve.dialect import EXACT, LOOSE, MISFIT
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import CALLEE, TYPE, VALUE, Symbol
from synapses.resolve.values import (
    Bindings,
    External,
    Foreign,
    Instance,
    MaybeValue,
    Named,
    Type,
    Value,
    Variable,
    substitute,
)

_BOXES = {
    "boolean": "Boolean",
    "byte": "Byte",
    "char": "Character",
    "short": "Short",
    "int": "Integer",
    "long": "Long",
    "float": "Float",
    "double": "Double",
}
_UNBOXED = {box: primitive for primitive, box in _BOXES.items()}
_COMMON_METHODS = """
    add addAll append clear close compareTo contains containsKey equals filter forEach get getClass getKey getValue
    hasNext hashCode indexOf isEmpty iterator length map next put remove set size stream toString
"""
_FEW_OVERLOADS = 16


class JavaConversions(Conversions):
    widenings: ClassVar[dict[str, tuple[str, ...]]] = {
        "boolean": (),
        "byte": ("short", "int", "long", "float", "double"),
        "short": ("int", "long", "float", "double"),
        "char": ("int", "long", "float", "double"),
        "int": ("long", "float", "double"),
        "long": ("float", "double"),
        "float": ("double",),
        "double": (),
    }

    def fit(self, parameter: Value, argument: Value) -> int | None:
        if isinstance(argument, Instance) and self.is_root(parameter) and self.numeric(argument):
            return BOXES + 1
        return super().fit(parameter, argument)

    def box(self, parameter: Instance | External, given: str) -> int:
        fit = self.resolver.overloads.fit(parameter, self.dialect.library_instance(_BOXES[given]), self.dialect)
        return _after_boxing(fit)

    def unbox(self, wanted: str, argument: Instance | External) -> int:
        given = self.numeric(argument)
        return _after_boxing(self.widen(given, wanted)) if given else MISFIT

    def numeric(self, value: MaybeValue) -> str:
        if isinstance(value, Instance) and value.symbol.file.is_library:
            return _UNBOXED.get(value.symbol.name, "")
        return self.primitive(value)


class JavaSelection(Selection):
    def choose(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol]:
        chosen = super().choose(callee, call, scope)
        if chosen and call[CALLED] and call[CALLED][TAG] == NAME and not chosen[0].flags & STATIC:
            # A static nested class has no outer instance, so the method is one that it inherits from a library.
            receiver, inner = concrete(callee.receiver), scope
            while isinstance(receiver, Instance) and inner.parent and inner is not receiver.symbol:
                if inner.flags & STATIC and inner.kind == "class":
                    return ()
                inner = inner.parent
        return chosen

    def candidates(self, callee: Named, call: Call, scope: Symbol) -> list[tuple[Symbol, list[int]]]:
        """Among many, as in a visitor, the one overload that has exactly the arguments' classes beats all others."""
        if len(callee.symbols) > _FEW_OVERLOADS:
            by_classes = self.resolver.program.memo.get(self._by_parameter_classes, *callee.symbols) or {}
            arguments = (concrete(self.resolver.evaluate(argument, scope)) for argument in call[ARGUMENTS])
            exact = by_classes.get(_plain_classes(arguments), []) if by_classes else []
            if len(exact) == 1 and (found := super().candidates(Named(exact, callee.receiver), call, scope)):
                return found
        return super().candidates(callee, call, scope)

    def rank(self, match: Match) -> tuple[int, ...]:
        return -match.fits.count(MISFIT), not match.expanded, match.closeness

    def _by_parameter_classes(self, *methods: Symbol) -> dict[tuple[Symbol, ...], list[Symbol]]:
        """Empty if a parameter is a type variable, which may stand for any class."""
        found: dict[tuple[Symbol, ...], list[Symbol]] = {}
        for method in methods:
            parameters = self.resolver.parameter_values(method)
            if any(isinstance(parameter, Variable) for parameter in parameters):
                return {}
            if not method.is_variadic and (classes := _plain_classes(parameters)):
                found.setdefault(classes, []).append(method)
        self.resolver.program.memo.flatten()
        return found


def _plain_classes(values: Iterable[MaybeValue]) -> tuple[Symbol, ...]:
    """Nothing, unless each is an instance of one of the project's types that has no type parameters."""
    classes = []
    for value in values:
        if not isinstance(value, Instance) or value.symbol.type_parameters or value.symbol.file.is_library:
            return ()
        classes.append(value.symbol)
    return tuple(classes)


class Dialect(NominalDialect, TemplateDialect):
    roles = {  # noqa: RUF012
        **dict.fromkeys(CALLABLE_KINDS, CALLEE),
        **dict.fromkeys(DATA_KINDS, VALUE),
        **dict.fromkeys(TYPE_KINDS, TYPE | VALUE),
    }
    single_method_interfaces_are_functions = True
    standard_namespaces: tuple[str, ...] = ("java.",)
    iterable_type = "Iterable"
    conventions = (
        ("List|Set|Collection|Queue|Deque|Iterable", 1, "LinkedList"),
        ("Iterator", 1, "Iterator"),
        ("Stream", 1, "Stream"),
        ("Optional", 1, "Optional"),
        ("Consumer|Handler|Action", 1, "Consumer"),
        ("Predicate|Filter", 1, "Predicate"),
        ("Future|Supplier|Provider|Lazy|Reference|Property|Value|Wrapper|Holder", 1, "Holder"),
        ("(?<![Mm]ulti)Map|Cache", 2, "Map"),
        ("Entry|Pair", 2, "Pair"),
        ("Function|Callback", 2, "Function"),
    )
    conversions_class = JavaConversions
    selection_class: type[Selection] = JavaSelection
    common_methods = frozenset(_COMMON_METHODS.split())

    def missing_name(self, name: str, role: int, scope: Symbol) -> MaybeValue:
        found = super().missing_name(name, role, scope)
        if isinstance(found, Foreign) and role == VALUE and name.isupper():
            # A constant that one of the static imports on demand may provide.
            opened = [self.resolver.evaluate(one.value, scope) for one in self.program.members(scope, "*") or ()]
            return Foreign(name, [f"{source.name}.{name}" for source in opened if isinstance(source, Foreign)])
        return found

    @evaluates(forms.METHOD)
    def form_method(self, scope: Symbol, name: str, receiver: Expr, wanted: Expr) -> MaybeValue:
        """The method that `receiver::name` refers to."""
        resolver = self.resolver
        found = resolver.members.of(resolver.evaluate(receiver, scope), name, CALLEE, scope)
        if isinstance(found, Named) and len(found.symbols) > 1:
            return self.method_for(found, resolver.evaluate(wanted, scope))
        return found

    @evaluates(forms.COMMON)
    def form_common(self, scope: Symbol, types: tuple[Expr, ...]) -> MaybeValue:
        """The nearest class that all the types of a `catch` derive from."""
        caught = [self.resolver.types.instance_of(one, scope) for one in types]
        viewed_as = self.resolver.types.viewed_as
        for base in self.resolver.types.lineage(caught[0]) if caught and isinstance(caught[0], Instance) else ():
            if not isinstance(base, Instance) or all(viewed_as(one, base.symbol) for one in caught):
                return Type(base)
        return Type(External("Exception"))

    @evaluates(forms.DIAMOND)
    def form_diamond(self, scope: Symbol, made: Expr, wanted: Expr) -> MaybeValue:
        """The base of `new Base<>() {...}`, whose type arguments are those of the type that is wanted."""
        types = self.resolver.types
        base, target = types.instance_of(made, scope), self.resolver.evaluate(wanted, scope)
        if isinstance(base, External) and isinstance(target, External | Instance):
            return Type(External(base.name, target.arguments))
        if not isinstance(base, Instance):
            return Type(base)
        general = Instance(base.symbol, types.parameters(base.symbol))
        bindings: Bindings = {}
        viewed = types.viewed_as(general, target.symbol) if isinstance(target, Instance) else None
        self.resolver.overloads.unify(viewed, target, bindings, self)
        return Type(substitute(general, bindings))

    @evaluates(forms.FUNCTION)
    def form_function(self, scope: Symbol, name: str, receiver: Expr) -> MaybeValue:
        """The value of `receiver::name`."""
        found = self.form_method(scope, name, receiver, None)
        if not isinstance(found, Named):
            return None
        return self.as_function(found) if len(found.symbols) == 1 else found


def _after_boxing(fit: int) -> int:
    return fit if fit <= LOOSE else max(BOXES - (EXACT - fit), LOOSE + 1)
