"""Finds what a name means in Kotlin. The places to look form levels, and a call means the first that it fits."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from copy import copy
from typing import TYPE_CHECKING

from synapses.extract.expressions import last_name
from synapses.languages._nominal.dialect import concrete, is_foreign
from synapses.languages._nominal.selection import Match
from synapses.languages.kotlin import forms
from synapses.languages.kotlin.overloads import ExtensionSignature
from synapses.model.facts import ALIAS, PRIVATE, PROPERTY, RECEIVER_FIRST
from synapses.model.forms import ARGUMENTS, KEYWORDS, MEMBER, NAME, OPERAND, RECEIVER, TAG, Call, Expr, Exprs
from synapses.model.graph import CALLABLE_KINDS, STATIC
from synapses.resolve.dialect import MISFIT, UNDECIDED
from synapses.resolve.names import nearest_first
from synapses.resolve.symbols import ANY_ROLE, CALLEE, CLASS_LIKE_KINDS, TYPE, VALUE, Symbol
from synapses.resolve.values import (
    LIBRARY_RESULT,
    Bindings,
    External,
    Foreign,
    ForeignMember,
    Instance,
    MaybeValue,
    Named,
    Signature,
    Type,
    Value,
    exact_identity,
    is_own,
    substitute,
)

if TYPE_CHECKING:
    from synapses.languages.kotlin.dialect import Dialect

UNTYPED = Value()
"""A receiver, or a lambda's parameter, that exists but whose type is not known."""


class Lookup:
    def __init__(self, dialect: "Dialect") -> None:
        self._dialect = dialect
        self._resolver = dialect.resolver
        self._memo = dialect.program.memo

    # Calls

    def callee(self, called: Expr, call: Call, scope: Symbol) -> MaybeValue:
        """A file makes the same few calls again and again, and trying the levels is slow."""
        if self._memo.depth:
            return self._callee(called, call, scope)
        known: dict[Hashable, MaybeValue] = self._memo.within_file
        if (key := self._all_that_decides(called, call, scope)) not in known:
            known[key] = self._callee(called, call, scope)
        return known[key]

    def _all_that_decides(self, called: Expr, call: Call, scope: Symbol) -> Hashable:
        name, receiver = last_name(called), called[RECEIVER] if called and called[TAG] == MEMBER else None
        exprs: Exprs = ()
        if implicit := forms.IMPLICIT.operands(receiver):
            exprs = (implicit[1], *implicit[0])
        elif called and called[TAG] == MEMBER:
            _, receivers = forms.WITHIN.operands(receiver) or (None, ())
            exprs = (receiver, *receivers)
        evaluate, arguments = self._resolver.evaluate, call[ARGUMENTS]
        values = [exact_identity(evaluate(expr, scope)) for expr in (*exprs, *arguments)]
        spreads = tuple(map(forms.SPREAD.matches, arguments))
        while scope.parent and scope.kind not in CLASS_LIKE_KINDS and scope.members.keys().isdisjoint((name, "invoke")):
            scope = scope.parent
        return scope, name, bool(implicit), call[KEYWORDS], spreads, *values

    def _callee(self, called: Expr, call: Call, scope: Symbol) -> MaybeValue:
        """Where no level surely fits, the nearest miss: types may be inferred wrongly, and code may be half edited."""
        unsure: MaybeValue = None
        misfit: MaybeValue = None
        miscounted: MaybeValue = None
        level: MaybeValue = None
        for level in self.levels(called, scope):
            if not isinstance(level, Named):
                break
            for meaning, best in self._options(level, call, scope):
                if best is None:
                    return meaning
                if not best:
                    miscounted = miscounted or meaning
                elif MISFIT in best[0].fits:
                    misfit = misfit or meaning
                elif best[0].method.flags & RECEIVER_FIRST and best[0].fits[0] == UNDECIDED:
                    unsure = unsure or meaning
                else:
                    return unsure if unsure and best[0].method.file.is_library else meaning
        if isinstance(level, ForeignMember | Signature) or (isinstance(level, Foreign) and "." in level.name):
            # A library may have one that fits, or the name is a variable's.
            return unsure or (misfit if isinstance(misfit, Named) and misfit.symbols[0].file.is_library else level)
        return unsure or misfit or miscounted or level

    def _options(self, level: Named, call: Call, scope: Symbol) -> list[tuple[MaybeValue, list[Match] | None]]:
        """What the call would mean, with the overloads that match; None for those if any arguments will do."""
        resolver, selection = self._resolver, self._dialect.selection
        options: list[tuple[MaybeValue, list[Match] | None]] = []
        if functions := [one for one in level.symbols if one.kind in CALLABLE_KINDS and not one.flags & PROPERTY]:
            best = selection.matches(Named(functions, level.receiver, level.owner), call, scope)
            chosen = [match.method for match in best] or functions
            options.append((Named(chosen, level.receiver, level.owner, level.is_guess), best))
        if other := next((one for one in level.symbols if one not in functions), None):
            named = Named([other], level.receiver, level.owner)
            value = resolver.value_of(named)
            made = value.of if isinstance(value, Type) and other.kind in CLASS_LIKE_KINDS else None
            if made and not other.flags & forms.SINGLETON:
                constructors = resolver.members.constructors(made) if isinstance(made, Instance) else None
                if constructors or other.kind != "interface" or not self._invoked(value, scope):
                    options.append((named, selection.matches(constructors, call, scope) if constructors else None))
            if invoked := self._invoked(value, scope):
                options += self._options(invoked, call, scope)
            elif isinstance(signature := concrete(value), Signature):
                options.append((named, None if self._takes(signature, call, scope) else []))
        if len(options) > 1:
            options.sort(key=lambda option: selection.rank(option[1][0]) if option[1] else (0, -1), reverse=True)
        return options

    def _takes(self, function: Signature, call: Call, scope: Symbol) -> bool:
        """The receiver of a function that has one may be left out."""
        fit, wanted, given = self._dialect.selection.fit, function.parts[:-1], call[ARGUMENTS]
        if len(given) not in (len(wanted), len(wanted) - isinstance(function, ExtensionSignature)):
            return False
        pairs = zip(reversed(wanted), reversed(given), strict=False)
        return all(fit(parameter, self._resolver.evaluate(argument, scope)) != MISFIT for parameter, argument in pairs)

    def _invoked(self, value: MaybeValue, scope: Symbol) -> Named | None:
        """The `invoke` operators of a value."""
        if value is None or not self._dialect.program.has_publisher(forms.operator_key("invoke")):
            return None
        found = next(self._on(value, "invoke", CALLEE, self._enclosing_receivers(scope), scope, True), None)
        return found if isinstance(found, Named) else None

    def levels(self, named: Expr, scope: Symbol) -> Iterator[MaybeValue]:
        """The definitions that a call or a reference may mean. The last level says what it is otherwise."""
        evaluate = self._resolver.evaluate
        if named and named[TAG] == NAME:
            name = named[OPERAND]
            while scope.parent and name not in scope.members and scope.kind not in CLASS_LIKE_KINDS:
                scope = scope.parent
            yield from self._memo.get(self._levels_of_name, scope, name) or ()
        elif named and named[TAG] == MEMBER:
            _, receiver, name = named
            if implicit := forms.IMPLICIT.operands(receiver):
                receivers, local = implicit
                value = evaluate(local, scope)
                if isinstance(concrete(value), Signature):
                    yield value
                elif invoked := self._invoked(value, scope):
                    yield invoked
                yield from self.bare(name, ANY_ROLE, receivers, scope)
            else:
                _, receivers = forms.WITHIN.operands(receiver) or (None, ())
                yield from self.member(evaluate(receiver, scope), name, ANY_ROLE, receivers, scope)

    # Levels

    def _levels_of_name(self, scope: Symbol, name: str) -> list[MaybeValue]:
        return list(self.bare(name, ANY_ROLE, (), scope))

    def bare(self, name: str, role: int, receivers: Exprs, scope: Symbol) -> Iterator[MaybeValue]:
        role = _widened(role)
        for found in self._local_levels(scope, name):
            yield from self._plain(found, role)
        values = self._receivers(receivers, scope)
        for value in values:
            if value is not UNTYPED:
                yield from self._on(value, name, role, values, scope, False)
        for level in self._memo.get(self._file_levels, scope.file.root, name) or ():
            if not isinstance(level, Named):
                yield level
            else:
                yield from self._plain(level, role)
        if role == ANY_ROLE and not name[:1].isupper() and any(map(self._is_open, values)):
            yield ForeignMember(name)
        yield None if UNTYPED in values else Foreign(name)

    def _is_open(self, receiver: MaybeValue) -> bool:
        """Whether a library may give it members that are not known."""
        value = concrete(receiver)
        if not isinstance(value, Instance):
            return is_foreign(value)
        return value.symbol.file.is_library or self._dialect.selection.has_unknown_base(value.symbol)

    def member(self, value: MaybeValue, name: str, role: int, receivers: Exprs, scope: Symbol) -> Iterator[MaybeValue]:
        role = _widened(role)
        if isinstance(concrete(value), Signature) and name == "invoke":
            yield value
        yield from self._on(value or UNTYPED, name, role, self._receivers(receivers, scope), scope, True)
        found = self._resolver.members.of(value, name, role, scope, extended=False)
        if found and not isinstance(found, Named):
            yield found
        # What is left is an extension that a library has.
        yield from (
            one for one in self._memo.get(self._file_levels, scope.file.root, name) or () if type(one) is Foreign
        )
        if self._is_open(value):
            yield ForeignMember(name)
        yield Foreign(name) if isinstance(concrete(value), Instance | Type) else None

    def _on(
        self, value: Value, name: str, role: int, receivers: Sequence[Value], scope: Symbol, is_written: bool
    ) -> Iterator[Named]:
        """The members of a value, and then the extensions that take it."""
        for own_role in (CALLEE | TYPE, VALUE) if role == ANY_ROLE else (role,):
            found = self._resolver.members.of(value, name, own_role, scope, extended=False)
            if own_role == VALUE and not (isinstance(found, Named) and not is_hidden_field(found, scope)):
                found = self.accessor(value, name, scope) or found
            if isinstance(found, Named):
                symbols = [one for one in found.symbols if _is_reached(one, value)]
                if symbols and not (own_role != role and own_role == VALUE and symbols[0].kind in CLASS_LIKE_KINDS):
                    yield Named(symbols, found.receiver, found.owner)
        if role == TYPE:
            return
        if isinstance(value, Type):
            # A companion also has what it inherits.
            if (companion := self._dialect.as_receiver(value)) and companion is not value.of:
                yield from self._on(companion, name, role, receivers, scope, is_written)
                return
            value = value.of or UNTYPED
            if not is_written or not (isinstance(value, Instance) and value.symbol.flags & forms.SINGLETON):
                return
        for level in self._extension_levels(name, receivers, scope) if self._memo.get(self._is_extension, name) else ():
            if extensions := self._taking(level, value, role, name):
                yield extensions

    def _is_extension(self, name: str) -> bool:
        dialect = self._dialect
        return dialect.program.has_publisher(forms.extension_key(name)) or dialect.library(name) is not None

    def _extension_levels(self, name: str, receivers: Sequence[Value], scope: Symbol) -> Iterator[MaybeValue]:
        yield from self._local_levels(scope, name)
        for receiver in receivers:
            yield self._resolver.members.of(receiver, name, CALLEE | VALUE, scope, extended=False)
        yield from self._memo.get(self._file_levels, scope.file.root, name) or ()

    def _taking(self, level: MaybeValue, value: Value, role: int, name: str) -> Named | None:
        """The extensions of a level whose receiver the value can be."""
        resolver, dialect = self._resolver, self._dialect
        fits: dict[Symbol, int] = {}
        for one in level.symbols if isinstance(level, Named) else ():
            if one.flags & RECEIVER_FIRST and dialect.roles[one.kind] & role:
                wanted = resolver.parameter_values(one)[0]
                fit = resolver.overloads.fit(wanted, value, dialect)
                if fit == UNDECIDED and not self._is_likely(one, wanted, value, name):
                    continue
                if fit != MISFIT:
                    fits[one] = fit
        if not fits or not isinstance(level, Named):
            return None
        return Named(sorted(fits, key=lambda one: -fits[one]), value, level.owner)

    def _is_likely(self, extension: Symbol, wanted: MaybeValue, value: Value, name: str) -> bool:
        """Whether an extension is meant, although the receiver's type does not tell."""
        if extension.file.is_library:
            return isinstance(value, External) and self._dialect.stand_in(value) is not None
        if name in self._dialect.common_methods or self._dialect.library(name):
            return False
        return not is_own(concrete(wanted)) or not (value is UNTYPED or isinstance(value, Foreign))

    def _plain(self, level: Named, role: int) -> Iterator[Named]:
        roles = self._dialect.roles
        if symbols := [
            one for one in level.symbols if not one.flags & RECEIVER_FIRST and roles.get(one.kind, role) & role
        ]:
            yield Named(symbols, level.receiver, level.owner)

    def _local_levels(self, scope: Symbol, name: str) -> Iterator[Named]:
        while scope.parent:
            if name in scope.members and scope.kind not in CLASS_LIKE_KINDS:
                yield Named(self._dialect.program.members(scope, name) or ())
            scope = scope.parent

    def _file_levels(self, root: Symbol, name: str) -> list[MaybeValue]:
        """Imports by name, the package, imports of everything, and the standard library."""
        resolver, dialect = self._resolver, self._dialect
        own = dialect.program.members(root, name) or ()
        package = None
        if dialect.program.touch(root).namespace is not None:
            package = nearest_first(resolver.names.in_namespace(root.namespace or "", name, ANY_ROLE, dialect), root)
        declared = [one for one in own if one.kind != ALIAS]
        imported = [resolver.meaning(one.value, root, ANY_ROLE) for one in own if one.kind == ALIAS]
        opened = [
            resolver.names.in_namespace(source.name, name, ANY_ROLE, dialect)
            if isinstance(source := resolver.evaluate(one.value, root), Foreign)
            else resolver.members.of(source, name, ANY_ROLE, root, extended=False)
            for one in (dialect.program.members(root, "*") or ())
        ]
        levels = [
            _merged(imported),
            _merged([Named(declared), package]),
            next((one for one in imported if one and not isinstance(one, Named)), None),
            nearest_first(_merged(opened), root),
            dialect.library(name),
        ]
        return [level for level in levels if level]

    # Receivers

    def _receivers(self, receivers: Exprs, scope: Symbol) -> Sequence[Value]:
        enclosing = self._enclosing_receivers(scope)
        if not receivers:
            return enclosing
        return [*filter(None, [self._resolver.evaluate(one, scope) for one in receivers]), *enclosing]

    def _enclosing_receivers(self, scope: Symbol) -> Sequence[Value]:
        while scope.parent and scope.kind not in CLASS_LIKE_KINDS:
            scope = scope.parent
        return self._memo.get(self._receivers_in_type, scope) or ()

    def _receivers_in_type(self, scope: Symbol) -> list[Value]:
        """Each type around the scope: as an instance, or beyond a nested type only for its companion."""
        found: list[Value] = []
        has_instance = True
        while scope.parent:
            if self._dialect.program.touch(scope).kind in CLASS_LIKE_KINDS:
                own = self._resolver.types.self_value(scope)
                if own and (has_instance or scope.flags & forms.SINGLETON):
                    found.append(own)
                found.append(Type(concrete(own)))
                has_instance = has_instance and not scope.flags & STATIC
            scope = scope.parent
        return found

    # Properties

    def accessor(self, value: MaybeValue, name: str, scope: Symbol) -> Named | None:
        """The method of a Java type that Kotlin reads as that property."""
        for getter in (f"get{name[:1].upper()}{name[1:]}", name):
            found = self._resolver.members.of(value, getter, CALLEE, scope, extended=False)
            for one in found.symbols if isinstance(found, Named) else ():
                is_named_so = getter != name or name.startswith("is") or one.file.is_library
                if is_named_so and not one.parameters and one.file.dialect is not self._dialect:
                    assert isinstance(found, Named)
                    return Named([self._memo.get(_as_property, one)], found.receiver, found.owner)
        return None

    def property_in(self, levels: Iterable[MaybeValue]) -> MaybeValue:
        """The first level. A standard extension gives its value instead, as that depends on the receiver's type."""
        found = next(iter(levels), None)
        if not isinstance(found, Named) or not found.symbols[0].flags & RECEIVER_FIRST:
            return found
        extension = found.symbols[0]
        if not extension.file.is_library or extension.kind in CALLABLE_KINDS:
            return Named([extension], found.receiver, found.owner)
        bindings: Bindings = {}
        wanted = self._resolver.parameter_values(extension)[0]
        self._resolver.overloads.unify(wanted, found.receiver, bindings, self._dialect)
        return substitute(self._resolver.declared_value(extension), bindings) or LIBRARY_RESULT


def _widened(role: int) -> int:
    """A call may name a class or a property too."""
    return ANY_ROLE if role == CALLEE else role


def _as_property(getter: Symbol) -> Symbol:
    read = copy(getter)
    read.flags |= PROPERTY
    return read


def is_hidden_field(found: Named, scope: Symbol) -> bool:
    """Whether it is a private field of Java, which leaves its name to a getter."""
    return bool(found.symbols[0].flags & PRIVATE) and found.symbols[0].file.dialect is not scope.file.dialect


def _is_reached(member: Symbol, receiver: Value) -> bool:
    """Whether a member counts as one of that receiver. A member extension is one of the value that it extends."""
    if member.flags & (RECEIVER_FIRST | forms.FOR_JAVA):
        return False
    own = receiver.of if isinstance(receiver, Type) else concrete(receiver)
    is_inherited = isinstance(own, Instance) and own.symbol is not member.parent
    if member.kind in CLASS_LIKE_KINDS:
        return not (is_inherited and member.parent and member.parent.kind == "interface")
    if isinstance(receiver, Type):
        is_object = isinstance(receiver.of, Instance) and receiver.of.symbol.flags & forms.SINGLETON
        # Tier 1 does not tell which members are static.
        return bool(member.flags & STATIC or is_object or member.file.dialect.language.tier)
    return not (member.flags & STATIC and is_inherited)


def _merged(meanings: Sequence[MaybeValue]) -> Named | None:
    named = [one for one in meanings if isinstance(one, Named) and one.symbols]
    symbols = list(dict.fromkeys(symbol for one in named for symbol in one.symbols))
    return Named(symbols, named[0].receiver, named[0].owner) if named else None
