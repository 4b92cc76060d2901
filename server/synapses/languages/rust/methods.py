"""Finds the method that a call means where the receiver's own type does not settle it: traits, `Deref`, namesakes."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from synapses.languages.rust.crates import (
    enclosing_module,
    implementation_key,
    invocation_key,
    is_inside,
    renamed_import,
    trait_method_key,
)
from synapses.languages.rust.type_syntax import ARRAY, MUTABLE, REFERENCE, VISIBLE, WHERE
from synapses.model.facts import EXTENSION, RECEIVER_FIRST
from synapses.model.forms import ARGUMENTS, PARAMETER_NAME, TAG, TYPE_PARAMETER, Call
from synapses.resolve.symbols import CALLEE, TYPE, Symbol
from synapses.resolve.values import (
    LIBRARY_RESULT,
    Compound,
    External,
    ForeignMember,
    Instance,
    Intersection,
    MaybeValue,
    Named,
    Signature,
    Type,
    Variable,
    is_own,
)

if TYPE_CHECKING:
    from synapses.languages.rust.dialect import Dialect

UNINFERRED = Variable("", None)
"""A value of which nothing is known, where None would mean "no answer"."""

PLAIN = External("std.value")
"""A value from a part of the standard library that cannot hold the project's types: paths, files, text."""

# Types of other crates that are used like a standard one, by how their names end.
_LOOKALIKES = {
    "Result": "Result",
    "Map": "HashMap",
    "Set": "HashSet",
    "Vec": "Vec",
    "Guard": "MutexGuard",
    "Mutex": "Lock",
    "RwLock": "Lock",
    "Lazy": "LazyLock",
    "OnceCell": "OnceLock",
    "Receiver": "Receiver",
    "Future": "Future",
    "Stream": "Iterator",
}
# Methods of standard traits that one type can implement many times.
_CONVERSIONS = frozenset({"from", "try_from", "from_iter", "extend", "eq", "partial_cmp"})
_MAX_DEREFS = 6
_MAX_DEPTH = 3
NO, MAYBE, YES = range(3)


class _Rank(NamedTuple):
    """How well a method suits a call. Earlier fields count for more, and the fits are NO, MAYBE or YES."""

    is_visible_and_inherent: bool
    is_visible: bool
    type_fit: int
    argument_fit: int


class Methods:
    def __init__(self, dialect: "Dialect") -> None:
        self._dialect = dialect
        self._resolver = dialect.resolver
        self._program = dialect.program

    def missing(self, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        """A member that the receiver's own type lacks."""
        if receiver is LIBRARY_RESULT:
            return None
        if receiver is PLAIN:
            return UNINFERRED if self._is_added_to_library_types(name) else None
        if role & CALLEE and name == "clone":
            return self._common(receiver, name)
        subject = receiver.of if isinstance(receiver, Type) else receiver
        if isinstance(receiver, Type) and _is_defined_by_a_macro(subject) and name[:1].isupper():
            return subject  # one of its variants
        found, from_library = self._through_derefs(receiver, subject, name, role, scope)
        if found or not role & CALLEE:
            return found or from_library
        return self._added_to_results(subject, name, role) or self._common(receiver, name) or from_library

    def _through_derefs(
        self, receiver: MaybeValue, subject: MaybeValue, name: str, role: int, scope: Symbol
    ) -> tuple[MaybeValue, MaybeValue]:
        """The member of the first type along `Deref` that has one; and, failing that, what a library may provide."""
        is_type = isinstance(receiver, Type)
        from_library: MaybeValue = None
        for value in (subject,) if is_type else self.dereferenced(subject):
            if value is None or value is LIBRARY_RESULT:
                return self._common(receiver, name) or value or UNINFERRED, None
            if value is not subject:
                found = self._member(value, name, role)
                if isinstance(found, Named) and not _is_associated_function(found):
                    return found, None
                from_library = found if isinstance(found, ForeignMember) else from_library
            if added := self._added(value, receiver, name, role, scope):
                return added, None
            if self._may_point_to_an_owner(value, name, role):
                from_library = UNINFERRED
        if isinstance(subject, Instance) and subject.symbol.file.is_library and not is_own(value):
            return None, from_library or ForeignMember(f"{subject.symbol.name}.{name}")
        return None, from_library

    def _added(self, value: MaybeValue, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        """A member that a `where`, a macro or a trait gives the value."""
        is_type = isinstance(receiver, Type)
        if isinstance(value, Variable) and (found := self._through_where(value, is_type, name, role, scope)):
            return found
        methods = role & CALLEE and (self._added_to_generated(value, name) or self._through_traits(value, name, scope))
        return Named(methods, receiver if is_type else value, value) if methods else None

    def _may_point_to_an_owner(self, value: MaybeValue, name: str, role: int) -> bool:
        """Whether it could be a library's smart pointer to one of the project's types that has the member."""
        pointees = value.arguments[:1] if isinstance(value, External) else ()
        return any(is_own(one) and isinstance(self._member(one, name, role), Named) for one in pointees)

    def _added_to_results(self, subject: MaybeValue, name: str, role: int) -> Named | None:
        """A method that error-handling crates add to `Option` and `Result`."""
        held = self.as_standard(subject)
        if not isinstance(held, Instance) or held.symbol.name not in ("Option", "Result"):
            return None
        found = self._member(self._dialect.library_instance("ResultExt", *held.arguments[:1]), name, role)
        return found if isinstance(found, Named) else None

    def choose(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol]:
        """Implementations are told apart by the type that they are for, then by the call's arguments."""
        symbols = callee.symbols
        if not any(symbol.parent and symbol.parent.kind == EXTENSION for symbol in symbols):
            return symbols[:1]
        owner, name = callee.owner, symbols[0].name
        is_foreign = not is_own(owner)
        if is_foreign and scope in symbols and isinstance(owner, External | Variable):
            return ()  # `f64::abs(self)` inside an `impl` for `f64` passes the call on to the library
        if len(symbols) == 1 and (symbols[0].file.is_library or not (is_foreign or name in _CONVERSIONS)):
            return symbols
        if isinstance(owner, Instance) and is_foreign and owner.symbol.name == "Pin":
            # A method that takes `self: Pin<&mut Self>` is the pointee's.
            pinned = self._resolver.members.of(next(iter(owner.arguments), None), name, CALLEE, scope)
            return self.choose(pinned, call, scope) if isinstance(pinned, Named) else self._declared(symbols)
        ranked = [(rank, symbol) for symbol in symbols if (rank := self._rank(symbol, callee, call, scope))]
        return self._best(ranked, scope) if ranked else self._instead_of(callee, scope)

    def _rank(self, method: Symbol, callee: Named, call: Call, scope: Symbol) -> _Rank | None:
        """None if the call cannot mean it."""
        block, is_foreign = method.parent, not is_own(callee.owner)
        assert block
        fit = self.matches(self._resolver.types.extended_type(block), callee.owner) if block.kind == EXTENSION else YES
        if not fit or not (method.flags & RECEIVER_FIRST or isinstance(callee.receiver, Type)):
            return None
        trait = self._trait_of(block)
        is_hidden = trait is not None and not trait.file.is_library and not self._is_in_scope(trait, scope)
        if is_hidden and is_foreign:
            return None
        arguments = self._arguments_match(method, callee, call, scope) if block.bases else YES
        # The standard library has many more conversions to its own types than the project does.
        if arguments < (YES if is_foreign and callee.symbols[0].name in _CONVERSIONS else MAYBE):
            return None
        is_inherent = not self._program.touch(block).bases
        is_visible = self._is_visible(method, scope) if is_inherent else not is_hidden
        return _Rank(is_inherent and is_visible, is_visible, fit, arguments)

    def _best(self, ranked: list[tuple[_Rank, Symbol]], scope: Symbol) -> Sequence[Symbol]:
        best = max(rank for rank, _ in ranked)
        tied = [symbol for rank, symbol in ranked if rank == best]
        if len(tied) > 1 and (wanted := self.trait_name(scope.parent)):
            # Of `Debug` and `Display`, the one that is being implemented is surely in scope.
            tied = [symbol for symbol in tied if self.trait_name(symbol.parent) == wanted] or tied
        tied.sort(key=_how_written)
        if len(tied) == 1:
            return tied
        if min(best.type_fit, best.argument_fit) != YES:
            return self._declared(tied)
        # References are erased, so `impl Trait for T` and `for &T` tie. The call then goes to the trait's own method.
        differ = _how_written(tied[0]) != _how_written(tied[-1])
        declared = self._declared(tied) if differ else tied
        return (tied if declared[0].file.is_library else declared)[:1]

    def _instead_of(self, callee: Named, scope: Symbol) -> Sequence[Symbol]:
        """What a call means that fits none of the implementations which its name found."""
        other = self.missing(callee.receiver, callee.symbols[0].name, CALLEE, scope)
        if not is_own(callee.owner) and not isinstance(other, Named):
            other = self._common(callee.owner, "method")
        return other.symbols if isinstance(other, Named) else self._declared(callee.symbols)

    def dereferenced(self, value: MaybeValue) -> Iterator[MaybeValue]:
        """The value, and what it leads to through `Deref`."""
        for _ in range(_MAX_DEREFS):
            yield value
            if (like := self.as_standard(value)) is not value:
                yield (value := like)
            pointer = self.viewed_as(value, "Deref")
            if pointer is None:
                return
            value = pointer.arguments[0] if pointer.arguments else None

    def viewed_as(self, value: MaybeValue, standard_trait: str) -> Instance | None:
        trait = self._dialect.library_instance(standard_trait)
        return trait and self._resolver.types.viewed_as(value, trait.symbol)

    def trait_name(self, block: Symbol | None) -> str:
        """The last name of the trait that the block implements, which may be a library's."""
        bases = self._program.touch(block).bases if block and block.kind == EXTENSION else ()
        trait = self._resolver.types.instance_of(bases[0], block) if block and bases else None
        return self._written_name(trait)

    def as_standard(self, value: MaybeValue) -> MaybeValue:
        if isinstance(value, External) and value.arguments:
            for ending, name in _LOOKALIKES.items():
                if value.name.endswith(ending):
                    inner = value.arguments[0]
                    is_array = name == "Vec" and isinstance(inner, Instance) and inner.symbol.name == "slice"
                    return self._dialect.library_instance(name, *getattr(inner if is_array else value, "arguments", ()))
        return value

    def matches(self, wanted: MaybeValue, given: MaybeValue, depth: int = 0) -> int:
        """Whether a value has the type that an implementation or a parameter is written for."""
        if wanted is None or given is None or given is LIBRARY_RESULT or depth > _MAX_DEPTH:
            return MAYBE
        if isinstance(wanted, Variable) and wanted.name.startswith("$"):
            return MAYBE
        if isinstance(wanted, Variable):
            bounds = wanted.bound.parts if isinstance(wanted.bound, Intersection) else (wanted.bound,)
            # A type argument's own bounds may stand anywhere around the call.
            least = MAYBE if depth and isinstance(given, Variable) else NO
            return max(least, min(self._implements(given, bound, depth) for bound in bounds))
        if isinstance(wanted, Instance) and wanted.symbol.kind == "trait":
            return self._implements(given, wanted, depth)
        if given is PLAIN:
            return NO if is_own(wanted) else MAYBE
        if isinstance(given, Variable):
            return NO if given.name else MAYBE
        if isinstance(wanted, Compound) and isinstance(given, Compound):
            same = type(wanted) is type(given) and len(wanted.parts) == len(given.parts)
            pairs = list(zip(wanted.parts, given.parts, strict=False))
        elif isinstance(wanted, Instance | External) and isinstance(given, Instance | External):
            same = _name(wanted) == _name(given)
            given_arguments = given.arguments or (None,) * len(wanted.arguments)
            pairs = list(zip(wanted.arguments, given_arguments, strict=False))
        else:
            return MAYBE if isinstance(given, Named) else NO
        return min((self.matches(one, other, depth + 1) for one, other in pairs), default=YES) if same else NO

    def _implements(self, value: MaybeValue, trait: MaybeValue, depth: int) -> int:
        if isinstance(trait, Signature) and (is_own(value) or (isinstance(value, Variable) and value.name)):
            return MAYBE if self._resolver.overloads.as_signature(value, self._dialect) else NO
        if not isinstance(trait, Instance):
            return MAYBE if trait else YES
        if self._resolver.types.viewed_as(value, trait.symbol):
            return YES
        if trait.symbol.file.is_library:
            is_certain = trait.symbol.name == "Iterator" and isinstance(value, Instance)
            return NO if is_certain else MAYBE
        blocks = self._program.memo.get(self._loose_implementations, trait.symbol) or ()
        if depth >= _MAX_DEPTH:
            return NO
        return max((self._applies(block, target, value, depth + 1) for block, target in blocks), default=NO)

    def _applies(self, block: Symbol, target: MaybeValue, value: MaybeValue, depth: int = 0) -> int:
        if not (isinstance(target, Variable) and target.name.startswith("$")):
            return self.matches(target, value, depth)
        # `impl Trait for $type` is for the types that the macro is invoked with.
        macro = block
        while macro.parent and macro.kind != "macro":
            macro = macro.parent
        name = self._written_name(value)
        return YES if name and self._program.published(invocation_key(macro.name, name)) else NO

    def _through_where(self, value: Variable, is_type: bool, name: str, role: int, scope: Symbol) -> Named | None:
        """A member of the bounds that a `where` around the call adds to a type parameter from further out."""
        around: Symbol | None = scope
        while around:
            for declared in self._program.touch(around).type_parameters:
                if declared and declared[TAG] == TYPE_PARAMETER and declared[PARAMETER_NAME] == WHERE + value.name:
                    bounded = self._resolver.types.instance_of(declared, around)
                    bounded = Variable(value.name, bounded.bound) if isinstance(bounded, Variable) else None
                    if isinstance(found := self._member(Type(bounded) if is_type else bounded, name, role), Named):
                        return found
            around = around.parent
        return None

    def _written_name(self, value: MaybeValue) -> str:
        """A type that a macro defines has its name among its type arguments."""
        if isinstance(value, Instance):
            own = self._resolver.types.bindings(value).get(value.symbol.name)
            return own.name if isinstance(own, External) else value.symbol.name
        return value.name.rpartition(".")[2] if isinstance(value, External) else ""

    def _added_to_generated(self, value: MaybeValue, name: str) -> Sequence[Symbol]:
        if not isinstance(value, Instance) or not value.symbol.name.startswith("$"):
            return ()
        blocks = self._resolver.types.extensions_of(self._written_name(value), self._dialect.family)
        own = [block for block, target in blocks if isinstance(target, Instance) and target.symbol is value.symbol]
        return [member for block in own for member in self._program.members(block, name) or ()]

    def _through_traits(self, value: MaybeValue, name: str, scope: Symbol) -> Sequence[Symbol]:
        """The method of a trait that is implemented for many types at once, for a library's type, or by a macro."""
        best: tuple[int, Sequence[Symbol]] = (NO, ())
        for method in self._program.published(trait_method_key(name)):
            if method.parent and not method.file.is_library:
                blocks = self._program.memo.get(self._loose_implementations, method.parent)
                for block, target in blocks if blocks and self._is_in_scope(method.parent, scope) else ():
                    if (fit := self._applies(block, target, value)) > best[0]:
                        best = (fit, self._program.members(block, name) or [method])
                    elif fit and fit == best[0]:
                        best = (fit, [method])
        return best[1]

    def _is_visible(self, method: Symbol, scope: Symbol) -> bool:
        is_public = method.flags & VISIBLE or method.file.is_library
        return bool(is_public) or is_inside(self._program, scope, enclosing_module(method))

    def _is_in_scope(self, trait: Symbol, scope: Symbol) -> bool:
        """A trait's methods can only be called where it is imported, or being implemented."""
        for name in (trait.name, renamed_import(trait.name), *self._dialect.other_names(trait)):
            found = self._resolver.names.lookup(scope, name, TYPE)
            if isinstance(found, Named) and trait in found.symbols:
                return True
        around: Symbol | None = scope
        while around and around.kind != "macro" and self._trait_of(around) is not trait:
            around = around.parent
        return around is not None

    def _is_added_to_library_types(self, name: str) -> bool:
        traits = [method.parent for method in self._program.published(trait_method_key(name)) if method.parent]
        own = [trait for trait in traits if not trait.file.is_library]
        return any(self._program.memo.get(self._loose_implementations, trait) for trait in own)

    def _loose_implementations(self, trait: Symbol) -> list[tuple[Symbol, MaybeValue]]:
        types = self._resolver.types
        found: list[tuple[Symbol, MaybeValue]] = []
        for block in self._program.published(implementation_key(trait.name)):
            target = types.extended_type(block)
            if not (isinstance(target, Instance) and is_own(target) and target.symbol.name == block.name):
                # References are erased, so `impl<T: Trait> Trait for &T` would only say that `T` has its own bound.
                forwards = isinstance(target, Variable) and types.viewed_as(target, trait)
                found += [(block, target)] if target and not forwards and self._trait_of(block) is trait else []
        return found

    def _trait_of(self, block: Symbol) -> Symbol | None:
        bases = self._program.touch(block).bases if block.kind == EXTENSION else ()
        trait = self._resolver.types.instance_of(bases[0], block) if bases else None
        return trait.symbol if isinstance(trait, Instance) else None

    def _declared(self, methods: Sequence[Symbol]) -> Sequence[Symbol]:
        """The trait's own method, which is right whichever of these implementations of it runs."""
        trait, *others = {method.parent and self._trait_of(method.parent) for method in methods}
        return (self._program.members(trait, methods[0].name) if trait and not others else None) or methods

    def _arguments_match(self, method: Symbol, callee: Named, call: Call, scope: Symbol) -> int:
        if len(callee.symbols) == 1 and method.name not in _CONVERSIONS:
            return YES
        wanted = self._resolver.parameter_values(method)[len(method.parameters) - len(call[ARGUMENTS]) :]
        given = [self._resolver.evaluate(argument, scope) for argument in call[ARGUMENTS]]
        fits = [
            max(
                self.matches(one, held)
                for held in self.dereferenced(value)
                if held is value or method.name not in _CONVERSIONS
            )
            for one, value in zip(wanted, given, strict=False)
            if one
        ]
        return min(fits, default=YES)

    def _member(self, value: MaybeValue, name: str, role: int) -> MaybeValue:
        return self._resolver.members.of(value, name, role, self._dialect.library_root(), extended=False)

    def _common(self, receiver: MaybeValue, name: str) -> Named | None:
        found = self._member(self._dialect.library_instance("std"), name, CALLEE)
        return Named(found.symbols, receiver) if isinstance(found, Named) else None


def _is_associated_function(found: Named) -> bool:
    return found.symbols[0].kind == "method" and not any(symbol.flags & RECEIVER_FIRST for symbol in found.symbols)


def _how_written(method: Symbol) -> int:
    return method.parent.flags & (REFERENCE | MUTABLE | ARRAY) if method.parent else 0


def _name(value: Instance | External) -> object:
    """A library's type can be reached by several paths, but they start with its crate."""
    if isinstance(value, Instance):
        return value.symbol
    return (
        value.name if value.name.startswith("std.") else (value.name.partition(".")[0], value.name.rpartition(".")[2])
    )


def _is_defined_by_a_macro(value: MaybeValue) -> bool:
    return isinstance(value, Instance) and value.symbol.name.startswith("$")
