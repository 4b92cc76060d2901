"""What a site names, and whether the place where that is looked up is known in full."""

from enum import Enum, auto
from typing import NamedTuple

from synapses.breaks.state import CodeState, Use, enclosing
from synapses.extract.expressions import last_name
from synapses.model.facts import ALIAS, AS_TYPE, AS_TYPE_OR_VALUE
from synapses.model.forms import APPLY, CALL, CALLED, FROM_IMPORT, MEMBER, NAME, NEW, RECEIVER, SCOPED, TAG, Expr
from synapses.model.graph import CALLABLE_KINDS, EdgeKind
from synapses.resolve.symbols import ANY_ROLE, CALLEE, OWNER_KINDS, TYPE, VALUE, Symbol
from synapses.resolve.values import (
    LIBRARY_RESULT,
    Foreign,
    ForeignMember,
    Instance,
    MaybeValue,
    Module,
    Named,
    Super,
    Type,
    Variable,
    alternatives,
    is_own,
)

_MAX_ALIASES = 12


class Lookup(NamedTuple):
    expr: Expr
    scope: Symbol
    role: int

    @property
    def name(self) -> str:
        return last_name(self.expr)

    def renamed(self, name: str) -> "Lookup":
        if self.expr and self.expr[TAG] == MEMBER:
            return self._replace(expr=(MEMBER, self.expr[RECEIVER], name))
        if self.expr and self.expr[TAG] == SCOPED:
            return self._replace(expr=(SCOPED, self.expr[RECEIVER], name))
        return self._replace(expr=(NAME, name))


class Extent(Enum):
    """How much is known of the names that a place has."""

    WHOLE = auto()
    PART = auto()
    """The project defines some, and a library or a generator may add others."""
    NONE = auto()


def lookup_of(use: Use) -> Lookup:
    expr: Expr = use.expr
    scope = use.scope
    role = TYPE if use.place & AS_TYPE else ANY_ROLE if use.place & AS_TYPE_OR_VALUE else VALUE
    if use.kind == EdgeKind.IMPORTS:
        role = ANY_ROLE
    elif use.kind == EdgeKind.CALLS and expr and expr[TAG] in (CALL, NEW):
        role = scope.file.dialect.new_role if expr[TAG] == NEW else CALLEE
        expr = expr[CALLED]
    elif use.kind != EdgeKind.REFERENCES and scope.kind in OWNER_KINDS:
        scope = scope.parent or scope
    while expr and expr[TAG] in (APPLY, FROM_IMPORT):
        _, expr, *_ = expr
    return Lookup(expr, scope, role)


def leads_nowhere(meaning: MaybeValue) -> bool:
    """Whether no declaration stands behind it. A library may still have it."""
    return all(
        one is None
        or one is LIBRARY_RESULT
        or isinstance(one, Foreign | ForeignMember)
        or (isinstance(one, Variable) and not one.name)
        for one in alternatives(meaning)
    )


def definition_for(state: CodeState, lookup: Lookup) -> Symbol | None:
    """The project's definition that the look-up finds."""
    meaning = state.meaning(*lookup)
    for one in alternatives(meaning):
        symbol = one.symbols[0] if isinstance(one, Named) else one.symbol if isinstance(one, Module) else None
        if symbol and not symbol.file.is_library:
            return symbol
    # A lowering binds a function's own functions itself, so no look-up finds them.
    is_bare = lookup.expr is not None and lookup.expr[TAG] == NAME and leads_nowhere(meaning)
    functions = (scope for scope in enclosing(lookup.scope) if is_bare and scope.kind in CALLABLE_KINDS)
    return next(
        (one for scope in functions for one in scope.members.get(lookup.name, ()) if one.kind == "function"), None
    )


def behind_imports(state: CodeState, lookup: Lookup) -> Lookup:
    """The look-up that fails, where the name itself is bound by an import or a re-export."""
    for _ in range(_MAX_ALIASES):
        receiver = receiver_of(state, lookup)
        is_bare = lookup.expr is not None and lookup.expr[TAG] == NAME
        scopes = enclosing(lookup.scope) if is_bare else [receiver.symbol] if isinstance(receiver, Module) else []
        bound = (one for scope in scopes for one in scope.members.get(lookup.name, ()) if one.kind == ALIAS)
        alias = next((one for one in bound if one.value != lookup.expr), None)
        if alias is None or alias.parent is None:
            break
        lookup = Lookup(alias.value, alias.parent, lookup.role)
    return lookup


def receiver_of(state: CodeState, lookup: Lookup) -> MaybeValue:
    expr = lookup.expr
    if expr is None or expr[TAG] not in (MEMBER, SCOPED):
        return None
    role = TYPE if expr[TAG] == SCOPED or lookup.role == TYPE else VALUE
    return state.resolver.evaluate(expr[RECEIVER], lookup.scope, role)


def type_behind(value: MaybeValue) -> Symbol | None:
    """The project's type whose members the value has."""
    while isinstance(value, Type | Super | Variable):
        value = value.bound if isinstance(value, Variable) else value.of
    return value.symbol if is_own(value) else None


def has_member(state: CodeState, type_symbol: Symbol, lookup: Lookup) -> bool:
    members = state.resolver.members
    return not leads_nowhere(members.of(Instance(type_symbol), lookup.name, lookup.role, lookup.scope, extended=False))


def types_searched(state: CodeState, lookup: Lookup) -> list[Symbol]:
    """The project's types in which the name is looked for."""
    if lookup.expr and lookup.expr[TAG] == NAME:
        has_implicit = lookup.scope.file.dialect.implicit_members
        owners = [scope for scope in enclosing(lookup.scope) if scope.kind in OWNER_KINDS and has_implicit]
        return list(filter(None, (type_behind(state.resolver.types.self_value(owner)) for owner in owners)))
    return list(filter(None, [type_behind(receiver_of(state, lookup))]))


def extent_of(state: CodeState, lookup: Lookup, meaning: MaybeValue) -> Extent:
    expr, file = lookup.expr, lookup.scope.file
    certainty = state.certainty(file)
    if not lookup.name or expr is None:
        return Extent.NONE
    if expr[TAG] == NAME:
        if lookup.name in certainty.predeclared:
            return Extent.NONE
        if (certainty.knows_all_names and meaning is not None) or state.is_open_file(file.path):
            return Extent.PART
        if certainty.knows_all_names:
            return Extent.WHOLE
        # Only a method is sure not to be a library's type or namespace.
        is_method = lookup.role == CALLEE and (types := types_searched(state, lookup))
        return _extent_of_types(state, lookup, types) if is_method else Extent.PART
    receiver = receiver_of(state, lookup)
    if isinstance(receiver, Module):
        module = receiver.symbol.file
        theirs = state.certainty(module)
        if theirs.universal_members.search(lookup.name) or module.is_library:
            return Extent.NONE
        is_whole = theirs.knows_members and meaning is None and not state.is_open_file(module.path)
        return Extent.WHOLE if is_whole else Extent.PART
    if isinstance(receiver, Foreign):
        return Extent.WHOLE if certainty.is_own_namespace(receiver) else Extent.PART if receiver.others else Extent.NONE
    if (type_symbol := type_behind(receiver)) is None:
        return Extent.NONE
    extent = _extent_of_types(state, lookup, [type_symbol])
    is_static = isinstance(receiver, Type) and not file.dialect.has_extensions
    may_be_extended = certainty.libraries_extend_types and lookup.role & CALLEE and not is_static
    return Extent.PART if extent is Extent.WHOLE and may_be_extended else extent


def _extent_of_types(state: CodeState, lookup: Lookup, types: list[Symbol]) -> Extent:
    certainty = state.certainty(types[0].file)
    if certainty.universal_members.search(lookup.name):
        return Extent.NONE
    is_whole = certainty.knows_members and not any(map(state.has_unseen_members, types))
    return Extent.WHOLE if is_whole else Extent.PART
