"""What the resolver needs to know of both C and C++."""

from collections.abc import Sequence

from synapses.languages._c_family import forms
from synapses.languages._c_family.build import Build
from synapses.languages._c_family.forms import CONDITIONAL, POINTER_TYPE
from synapses.languages._c_family.namesakes import Namesakes
from synapses.languages._c_family.preprocessing import Conditions
from synapses.languages._c_family.scopes import Scopes
from synapses.languages._nominal.dialect import NominalDialect
from synapses.languages.catalog import Language
from synapses.model.facts import PROTOTYPE, UNLISTED, namespace_key
from synapses.model.forms import Call, Expr
from synapses.model.graph import CALLABLE_KINDS, DATA_KINDS
from synapses.resolve.resolver import Resolver
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import CALLEE, VALUE, Symbol
from synapses.resolve.values import External, Foreign, MaybeValue, Module, Named, alternatives, union_of


class FamilyDialect(NominalDialect):
    roles = dict.fromkeys((*CALLABLE_KINDS, *DATA_KINDS), CALLEE | VALUE)
    implicit_members = False
    has_namespaces = False
    inherits_overloads = False
    root_type = ""

    def __init__(self, resolver: Resolver, language: Language) -> None:
        super().__init__(resolver, language)
        self.build = Build(self.program, self.family, is_cpp=self.implicit_members)
        self.namesakes = Namesakes(self.program, self.build, self.family)
        self.scopes = Scopes(self)
        self.find_name = self.scopes.find

    def find_module(self, specifier: str, scope: Symbol) -> MaybeValue:
        if file := self.build.included_file(specifier, scope.file):
            return Module(file.root)
        return None if specifier.startswith(("./", "../")) else Foreign(specifier)

    def missing_name(self, name: str, role: int, scope: Symbol) -> MaybeValue:
        return Foreign(name)

    def preferred(self, symbols: Sequence[Symbol]) -> Sequence[Symbol]:
        return sorted(symbols, key=lambda symbol: symbol.flags & PROTOTYPE)

    def missing_member(self, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        """C code does not tell a pointer from its target, but a header's declarations do."""
        return self.resolver.members.of(pointed_to(receiver), name, role, scope)

    def choose_overloads(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol] | None:
        symbols = callee.symbols
        if len(symbols) == 1:
            return () if symbols[0].flags & UNLISTED else symbols
        defined = [symbol for symbol in symbols if not symbol.flags & PROTOTYPE]
        if not defined:
            return self.namesakes.likeliest([one for one in symbols if not one.flags & UNLISTED], scope.file)[:1]
        if len(defined) > 1 and not callee.is_guess:
            fitting = [one for one in defined if self.resolver.overloads.slots(one, callee, call) is not None]
            return self.namesakes.likeliest(fitting or defined, scope.file)
        return defined

    def prototypes_of(self, function: Symbol) -> Sequence[Symbol]:
        """Those in the headers that its file includes."""
        namesakes = self.program.published(namespace_key(self.family, "", function.name))
        prototypes = [symbol for symbol in namesakes if symbol.flags & PROTOTYPE and symbol.kind == "function"]
        if len(prototypes) < 2:
            return prototypes
        return [symbol for symbol in prototypes if symbol.file in self.build.reach(function.file).files]

    @evaluates(forms.PROTOTYPES)
    def form_prototypes(self, scope: Symbol, local_id: int) -> MaybeValue:
        found = self.prototypes_of(scope.file.symbols[local_id])
        return union_of(
            [Named([symbol]) for symbol in found if forms.is_header(symbol.file.path) or symbol.file is scope.file]
        )

    @evaluates(forms.CALLED_UNDER)
    def form_called_under(self, scope: Symbol, name: str, conditions: Conditions) -> MaybeValue:
        found = self.resolver.names.lookup(scope, name, CALLEE)
        named = [one for one in alternatives(found) if isinstance(one, Named) and not one.receiver]
        symbols = tuple([symbol for one in named for symbol in one.symbols])
        if not any(symbol.flags & CONDITIONAL for symbol in symbols):
            return found
        return self.program.memo.get(self.namesakes.meaning, symbols, scope.file, CALLEE, conditions)

    @evaluates(forms.NUMBER)
    def form_number(self, scope: Symbol, number: int) -> MaybeValue:
        return External("int")

    @evaluates(forms.EXPANSION)
    def form_expansion(self, scope: Symbol, name: Expr) -> MaybeValue:
        return self.resolver.evaluate(name, scope)


def pointed_to(value: MaybeValue) -> MaybeValue:
    return value.arguments[0] if type(value) is External and value.name == POINTER_TYPE else None


def is_pointer(value: MaybeValue) -> bool:
    return type(value) is External and value.name == POINTER_TYPE
