"""Overrides that no longer match, and abstract or interface methods that a type leaves without an implementation."""

from collections.abc import Iterator

from synapses.breaks.arguments import invocation_at, slots_for
from synapses.breaks.difference import Difference
from synapses.breaks.lookup import type_behind
from synapses.breaks.spelling import nearest_names
from synapses.breaks.state import CodeState, Use
from synapses.breaks.use import Breakage
from synapses.model.facts import EXTENSION, PRIVATE, PROPERTY, STRUCTURAL
from synapses.model.forms import ARGUMENTS, CALL, NEW, TAG
from synapses.model.graph import ABSTRACT, CONSTRUCTOR, STATIC
from synapses.resolve.symbols import CONSTRUCTORS, OWNER_KINDS, Symbol
from synapses.resolve.values import Instance, MaybeValue, is_own

_MOST_NAMES = 4


def mismatched_override(difference: Difference, method: Symbol) -> Breakage | None:
    before, after, owner = difference.before, difference.after, method.parent
    certainty = after.certainty(method.file)
    if not certainty.knows_members or owner is None or owner.kind not in OWNER_KINDS:
        return None
    if method.flags & (CONSTRUCTOR | PRIVATE | PROPERTY | STATIC) or certainty.universal_members.search(method.name):
        return None
    # Two computed names that read alike may differ.
    bases = [] if method.name.startswith("[") else _bases(after, owner)
    namesakes = _namesakes(after, method, bases)
    if not bases or _matches(after, method, namesakes):
        return None
    earlier = before.counterpart(method)
    were = _namesakes(before, earlier, _bases(before, earlier.parent)) if earlier and earlier.parent else []
    did_match = earlier is not None and _matches(before, earlier, were)
    is_bound = certainty.must_override(method, after.head_of(method))
    if earlier and not did_match and (not is_bound or certainty.must_override(earlier, before.head_of(earlier))):
        return None
    is_whole = not any(after.is_unseen(base, owner) for base in bases)
    if not is_whole and not (did_match and (namesakes or any(map(difference.successor, were)))):
        return None
    if namesakes and not method.file.dialect.has_overloads and not is_bound:
        # Where nothing checks an override, only the base's change makes it certain that callers will not fit.
        base_changed = did_match and earlier is not None and earlier.parameters == method.parameters
        is_certain = certainty.checks_implementations or base_changed
        if not is_certain or any(map(after.is_transformed, (method, *namesakes))):
            return None
    elif not is_bound or (not did_match and any(len(one.parameters) == len(method.parameters) for one in namesakes)):
        return None
    name = after.name_of(method)
    if namesakes:
        theirs = after.signature(namesakes[0]).partition(method.name)[2]
        message = f"{name} no longer matches {after.name_of(namesakes[0])}{theirs}"
        return Breakage("override", method.name, message, namesakes[0].file.path, after.name_of(namesakes[0]))
    names = [member for base in bases if is_own(base) for member in base.symbol.members]
    hint = "".join(f"; did you mean {nearest}?" for nearest in nearest_names(method.name, names)[:1])
    lost = (were[0].file.path, before.name_of(were[0])) if were else ("", "")
    return Breakage("override", method.name, f"{name} overrides nothing{hint}", *lost)


def unimplemented_by(difference: Difference, owner: Symbol) -> Breakage | None:
    """`owner` is a type, or a block that implements a trait."""
    before, after = difference.before, difference.after
    is_concrete = owner.kind in ("class", "struct", "enum", "record", EXTENSION) and not owner.flags & ABSTRACT
    is_promised_in_blocks = not owner.file.dialect.methods_override_bases and owner.kind != EXTENSION
    if not is_concrete or is_promised_in_blocks or not (lacking := _lacking(after, owner)):
        return None
    earlier = before.counterpart(owner)
    lacked = {(one.name, len(one.parameters)) for one in _lacking(before, earlier)} if earlier else set()
    lacking = [method for method in lacking if (method.name, len(method.parameters)) not in lacked]
    if after.is_open(owner):
        return None
    if any(after.is_unseen(base, owner) for base in _bases(after, owner)):
        # A library's base may implement an interface's method, though hardly one that is new.
        lacking = [one for one in lacking if _is_of_a_class(one) or (earlier and not _was_there(before, one))]
    if not lacking:
        return None
    names = list(dict.fromkeys(map(after.name_of, lacking)))
    listed = ", ".join(names[:_MOST_NAMES]) + f" and {len(names) - _MOST_NAMES} more" * (len(names) > _MOST_NAMES)
    message = f"{owner.name or 'the class'} does not implement {listed}"
    return Breakage("unimplemented", lacking[0].name, message, lacking[0].file.path, names[0])


def abstract_instance(difference: Difference, use: Use) -> Breakage | None:
    """Where a class is abstract by what it lacks, it is making one that fails."""
    after, call = difference.after, use.expr
    if call is None or call[TAG] not in (CALL, NEW):
        return None
    for callee in after.resolver.calls.callees(call, use.scope)[:1]:
        made = type_behind(callee.constructed)
        if made and made.name == after.written(use) and after.certainty(made.file).refuses_abstract_instances(made):
            return unimplemented_by(difference, made)
    return None


def unsatisfied_interface(difference: Difference, use: Use) -> Breakage | None:
    """Where a type implements an interface without naming it, it is passing one that fails."""
    before, after = difference.before, difference.after
    invocation = invocation_at(after, use) if after.certainty(use.scope.file).checks_passed_interfaces else None
    if invocation is None or len(invocation.functions) != 1:
        return None
    (function,), resolver = invocation.functions, after.resolver
    for slot, argument in zip(slots_for(after, invocation, function) or (), invocation.call[ARGUMENTS], strict=False):
        wanted = resolver.parameter_values(function)[slot]
        if not is_own(wanted) or not wanted.symbol.flags & STRUCTURAL:
            continue
        given = resolver.evaluate(argument, use.scope)
        if is_own(given) and not after.has_unseen_members(given.symbol):
            lacking = _unsatisfied(after, given.symbol, wanted.symbol)
            old_type, old_interface = before.counterpart(given.symbol), before.counterpart(wanted.symbol)
            # Only a pair that did fit shows that the argument's type was inferred rightly.
            if lacking and old_type and old_interface and not _unsatisfied(before, old_type, old_interface):
                name = after.name_of(lacking[0])
                message = f"{given.symbol.name} does not implement {name}, which {function.name} needs"
                return Breakage("unimplemented", lacking[0].name, message, lacking[0].file.path, name)
    return None


def _unsatisfied(state: CodeState, type_symbol: Symbol, interface: Symbol) -> list[Symbol]:
    own = state.resolver.types.methods(type_symbol)
    return [
        method
        for name, method in state.resolver.types.methods(interface).items()
        if name not in own or len(own[name].parameters) != len(method.parameters)
    ]


def _bases(state: CodeState, owner: Symbol) -> list[MaybeValue]:
    types = state.resolver.types
    if owner.kind != EXTENSION:
        return types.ancestry(types.canonical(owner))[1:]
    return [types.instance_of(base, owner) for base in owner.bases]


def _members(state: CodeState, bases: list[MaybeValue], name: str) -> Iterator[Symbol]:
    for base in bases:
        for part in state.resolver.types.parts(base.symbol) if isinstance(base, Instance) else ():
            yield from part.members.get(name, ())


def _namesakes(state: CodeState, method: Symbol, bases: list[MaybeValue]) -> list[Symbol]:
    return [one for one in _members(state, bases, method.name) if not one.flags & PRIVATE]


def _matches(state: CodeState, method: Symbol, namesakes: list[Symbol]) -> bool:
    dialect, certainty = method.file.dialect, state.certainty(method.file)
    return any(
        other.kind != "method"
        or other.file.is_library
        or other.flags & STATIC
        or (dialect.satisfies(method, other) and certainty.can_stand_in(method, other))
        for other in namesakes
    )


def _lacking(state: CodeState, owner: Symbol) -> list[Symbol]:
    bases, types = _bases(state, owner), state.resolver.types
    certainty, has_overloads = state.certainty(owner.file), owner.file.dialect.has_overloads
    parts = [owner] if owner.kind == EXTENSION else types.parts(types.canonical(owner))

    def is_required(method: Symbol) -> bool:
        in_interface = method.parent is not None and method.parent.kind == "interface"
        may_be = method.kind == "method" and (method.flags & ABSTRACT or in_interface)
        return bool(may_be) and certainty.is_required(method, state.signature(method))

    def is_implemented(method: Symbol) -> bool:
        own = [one for part in parts for one in part.members.get(method.name, ())]
        inherited = [one for one in _members(state, bases, method.name) if not is_required(one)]
        return any(
            not has_overloads or one.kind != "method" or len(one.parameters) == len(method.parameters)
            for one in (*own, *inherited)
        )

    return [
        method
        for base in bases
        if is_own(base)
        for name, members in base.symbol.members.items()
        if name != CONSTRUCTORS and not certainty.universal_members.search(name)
        for method in members
        if is_required(method) and not is_implemented(method)
    ]


def _is_of_a_class(method: Symbol) -> bool:
    return method.parent is not None and method.parent.kind == "class" and method.file.dialect.has_overloads


def _was_there(before: CodeState, method: Symbol) -> bool:
    earlier = before.counterpart(method)
    return earlier is not None and len(earlier.parameters) == len(method.parameters)
