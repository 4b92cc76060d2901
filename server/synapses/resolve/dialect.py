"""What the resolver needs to know of a language. A language's `dialect.py` subclasses this as `Dialect`."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from synapses.languages.catalog import Language
from synapses.model.facts import ALIAS, EXPORT_ONLY
from synapses.model.forms import Call
from synapses.model.graph import CALLABLE_KINDS, DATA_KINDS, TYPE_KINDS, EdgeKind
from synapses.resolve.special_forms import evaluators_of
from synapses.resolve.symbols import ANY_ROLE, CALLEE, TYPE, VALUE, File, Symbol
from synapses.resolve.values import Bindings, External, Foreign, Instance, MaybeValue, Named

if TYPE_CHECKING:
    from synapses.resolve.resolver import Resolver

SEPARATE_ROLES = {
    **dict.fromkeys(CALLABLE_KINDS, CALLEE | VALUE),
    **dict.fromkeys(DATA_KINDS, CALLEE | VALUE),
    **dict.fromkeys(TYPE_KINDS, ANY_ROLE),
    "interface": TYPE,
}
"""A starting point for languages in which a type and a value can have the same name."""

# How well an argument fits a parameter.
MISFIT = -1
UNDECIDED = 0
LOOSE = 1
CONVERTS = 20
EXACT = 40


class Dialect:
    roles: dict[str, int] = {}  # noqa: RUF012
    """The uses in which each kind of definition is found. A kind that is not listed is found in all."""
    implicit_members = False
    """Whether a bare name inside a type finds the type's members, inherited ones too."""
    has_namespaces = False
    """Whether a dotted name can reach definitions that other files published."""
    nested_namespaces = False
    """Whether code in `a.b` also sees `a` and the global namespace."""
    modules_see_outer_names = True
    last_wildcard_wins = False
    has_extensions = False
    least_extension_fit = UNDECIDED
    """How well a receiver must fit for an extension method to count as its own."""
    merges_declarations = False
    """Whether two types of one name in one scope or namespace are one type."""
    has_overloads = False
    """Whether functions of one name are alternatives chosen by their arguments. Otherwise the last one wins."""
    inherits_overloads = False
    instances_see_statics = True
    """False where a static member does not hide an inherited one of its name from an instance."""
    makes_guesses = False
    calls_read_fields = False
    """Whether a call that finds a field is a use of its value, and no call of it."""
    inherits_constructors = True
    methods_override_bases = True
    """False where a method only hides that of an embedded type, or implements one only inside an extension."""
    has_structural_interfaces = False
    single_method_interfaces_are_functions = False
    new_role = TYPE | CALLEE
    """The role in which the name after `new` is looked up."""
    call_member = ""
    """The method that calling an instance runs."""
    root_type = ""
    """The library type that every type derives from."""
    tuple_type = ""
    """The library type whose members a tuple has."""
    new_bindings: Callable[[], Bindings] = dict
    """Makes the table of what a call's type parameters stand for. A language's own can derive some from others."""
    common_methods: frozenset[str] = frozenset()
    """Methods of standard types. On a value of unknown type, they are not matched to namesakes in the project."""

    find_name: Callable[[Symbol, str, int], MaybeValue] | None = None
    """Takes the place of the general look-up of a name in a role, from a scope outwards."""
    find_callee: Callable[[Call, Symbol], MaybeValue] | None = None
    """Likewise for what a call names, where its arguments decide which scope's definition is meant."""
    find_member: Callable[[Instance, MaybeValue, str, int, int], MaybeValue] | None = None
    """Likewise for a member: of a type, through a receiver, by name and role, after skipping so many ancestors."""
    find_declared: Callable[[Symbol, str], list[Symbol]] | None = None
    """Likewise for the members of a name that a type itself declares."""
    find_declarations: Callable[[Symbol], list[Symbol]] | None = None
    """Likewise for the declarations that merge into a type. The first stands for it."""
    is_hidden: Callable[[Named, Symbol], bool] | None = None
    """Whether code in the scope cannot mean a member that was found, so that `missing_member` decides."""

    def __init__(self, resolver: "Resolver", language: Language) -> None:
        self.resolver = resolver
        self.program = resolver.program
        self.language = language
        self.family = language.family
        self.special_forms = evaluators_of(self)
        """The methods marked `@evaluates`. A special form that has none has no known value."""

    def for_file(self, file: File) -> "Dialect":
        """The dialect of a file that is listed in this language, but may have been lowered as another."""
        return self

    def find_module(self, specifier: str, scope: Symbol) -> MaybeValue:
        """What an IMPORT in `scope` stands for: a Module, a Foreign, or None if it should exist and does not."""
        return Foreign(specifier)

    def import_name(self, specifier: str, scope: Symbol) -> str:
        """How to report an import that found nothing."""
        return specifier

    def files_of_unused_import(self, namespace: Foreign) -> list[File]:
        """Where an import of a namespace leads when nothing in it is used. With no file, it counts as external."""
        return []

    def module_member(self, module: Symbol, name: str, role: int) -> MaybeValue:
        """A member that the module's own text does not define, such as a submodule."""
        return None

    def foreign_member(self, foreign: Foreign, name: str, role: int) -> MaybeValue:
        """What `foreign.name` is, if it is more than a longer foreign name: a library declaration, for instance."""
        return None

    def missing_name(self, name: str, role: int, scope: Symbol) -> MaybeValue:
        """A name that no scope defines. In code that compiles, it is the language's own or a library's."""
        return self.library(name, role) or Foreign(name)

    def is_importable(self, symbol: Symbol, by_wildcard: bool) -> bool:
        """Whether other files see this member of a module."""
        return symbol.kind != ALIAS or bool(symbol.flags & EXPORT_ONLY) or not self.has_namespaces

    def wildcard_offers(self, module: Symbol, name: str, importer: Symbol) -> bool:
        """Whether a wildcard import of the module can bring in the name, where that depends on who imports it."""
        return True

    def preferred(self, symbols: Sequence[Symbol]) -> Sequence[Symbol]:
        """Those of several namesakes that count, where some only announce the others."""
        return symbols

    def order_ancestors(self, lineages: list[list[MaybeValue]]) -> list[MaybeValue]:
        """The order of member look-up, given that of each base. A type that occurs twice counts where it is last."""
        return [ancestor for lineage in lineages for ancestor in lineage]

    def missing_member(self, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        """A member that the receiver's type lacks, such as one behind a smart pointer."""
        return None

    def apply(self, generic: MaybeValue, arguments: tuple[MaybeValue, ...]) -> MaybeValue:
        """A generic type whose application has a meaning of its own, such as `Optional[T]`. Arguments are instances."""
        return None

    def call_result(self, callee: MaybeValue, call: Call, scope: Symbol) -> MaybeValue:
        """The result of a call that declarations cannot describe, such as a cast."""
        return None

    def fit(self, parameter: MaybeValue, argument: MaybeValue) -> int | None:
        """How well an argument fits, where the language has conversions of its own; None for the general rule."""
        return None

    def choose_overloads(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol] | None:
        """The functions that a call means; none if it means a library's. None for the general rule."""
        return None

    def is_guess(self, function: Symbol, scope: Symbol) -> bool:
        """Whether a call that found only this function may still mean another. Asked where `makes_guesses` is set."""
        return False

    def stand_in(self, value: External) -> Instance | None:
        """The library type that describes a type which is known only by its name."""
        return None

    def other_names(self, symbol: Symbol) -> list[str]:
        """Further names under which an extension may know the type."""
        return []

    def is_same_type(self, declaration: Symbol, namesake: Symbol) -> bool:
        """Whether two declarations merge, where `merges_declarations` lets them."""
        return True

    def overrides(self, method: Symbol, other: Symbol) -> bool:
        """Whether a method overrides or implements one of the same name in a base, rather than hiding it."""
        return self.satisfies(method, other)

    def visible_extensions(self, methods: list[Symbol], scope: Symbol) -> list[Symbol]:
        """Those of the extension methods that code in `scope` can call."""
        return methods

    def satisfies(self, method: Symbol, required: Symbol) -> bool:
        """Whether a method stands in for one of the same name in a base or a structural interface."""
        return not self.inherits_overloads or self.resolver.overloads.same_parameters(method, required)

    def base_edge(self, derived: Symbol, base: Symbol) -> EdgeKind:
        """The edge for a site of kind EXTENDS, where syntax does not tell a class from an interface."""
        interfaces = ("interface", "trait")
        return EdgeKind.IMPLEMENTS if base.kind in interfaces and derived.kind not in interfaces else EdgeKind.EXTENDS

    def library(self, name: str, role: int = ANY_ROLE) -> MaybeValue:
        """What the language's library file declares under that name."""
        return self.program.memo.get(self._library, name, role)

    def _library(self, name: str, role: int) -> MaybeValue:
        file = self.program.file(self.language.library_path) if self.language.library else None
        return self.resolver.names.own_member(file.root, name, role) if file else None

    def library_instance(self, name: str, *arguments: MaybeValue) -> Instance | None:
        found = self.library(name, TYPE)
        return Instance(found.symbols[0], arguments) if isinstance(found, Named) else None
