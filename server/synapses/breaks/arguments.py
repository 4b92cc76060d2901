"""Calls whose arguments no longer fit: too few, too many, or an unknown keyword."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from synapses.breaks.difference import Difference
from synapses.breaks.gone import may_have_overridden_a_library
from synapses.breaks.lookup import lookup_of, type_behind
from synapses.breaks.spelling import nearest_names
from synapses.breaks.state import CodeState, Use
from synapses.breaks.use import Breakage
from synapses.extract.expressions import last_name
from synapses.model.facts import KEYWORD_ONLY, LAST_PARAMETER, OPTIONAL, OVERLOAD, RECEIVER_FIRST, VARIADIC, Parameter
from synapses.model.forms import ARGUMENTS, CALL, CALLED, KEYWORDS, MEMBER, NEW, RECEIVER, TAG, Call
from synapses.model.graph import CALLABLE_KINDS, CONSTRUCTOR, EdgeKind
from synapses.resolve.overloads import matched_slots
from synapses.resolve.symbols import Symbol
from synapses.resolve.values import Instance, Named, Type

_LONGEST_SIGNATURE = 100
_LEVELS_TO_THE_CALL = 5
_NO_ID = -1


class Invocation(NamedTuple):
    """A call of functions that the project defines."""

    call: Call
    callee: Named
    functions: Sequence[Symbol]
    """Any of which may be meant."""
    constructed: Symbol | None


def invocation_at(state: CodeState, use: Use) -> Invocation | None:
    call, resolver = use.expr, state.resolver
    if use.kind != EdgeKind.CALLS or call is None or call[TAG] not in (CALL, NEW):
        return None
    callees = resolver.calls.callees(call, use.scope)
    if len(callees) != 1 or callees[0].holder:
        return None
    made = type_behind(callees[0].constructed)
    is_declared = any(not constructor.file.is_library for constructor in callees[0].chosen)
    if made and (implied := _implied_constructor(state, made, is_declared=is_declared)):
        return Invocation(call, Named([implied], Instance(made)), [implied], made)
    callee = callees[0].value if callees[0].chosen else state.meaning(*lookup_of(use))
    if not isinstance(callee, Named):
        return None
    functions = list(dict.fromkeys([*callee.symbols, *callees[0].chosen]))
    if any(function.kind not in CALLABLE_KINDS or function.file.is_library for function in functions):
        return None
    return Invocation(call, callee, functions, made)


def _implied_constructor(state: CodeState, made: Symbol, *, is_declared: bool) -> Symbol | None:
    certainty = state.certainty(made.file)
    parameters = certainty.implied_constructor(made, state.text_of)
    if parameters is None:
        has_default = certainty.has_default_constructors and made.kind == "class" and not is_declared
        if not has_default or state.has_unseen_members(made):
            return None
    definition = (_NO_ID, made.id, "method", made.name, CONSTRUCTOR, None, parameters or (), (), (), None)
    return Symbol(made.file, definition, {made.id: made})


def slots_for(state: CodeState, invocation: Invocation, function: Symbol) -> list[int] | None:
    """The parameter that takes each argument; None if they do not match up."""
    parameters = state.certainty(function.file).parameters(function, invocation.functions)
    slots = matched_slots(parameters, _first_parameter(invocation, function), keywords_of(invocation.call))
    given_twice = slots and any(slots.count(slot) > 1 and not parameters[slot][2] & VARIADIC for slot in slots)
    takes_any_keyword = any(flags == VARIADIC | KEYWORD_ONLY for _, _, flags in parameters)
    return None if given_twice and not takes_any_keyword else slots


def fits(state: CodeState, invocation: Invocation) -> bool:
    return any(slots_for(state, invocation, function) is not None for function in invocation.functions)


def misfit(difference: Difference, use: Use) -> Breakage | None:
    after = difference.after
    invocation = invocation_at(after, use) if after.certainty(use.scope.file).checks_arguments else None
    if invocation is None or fits(after, invocation) or not is_counted(after, use, invocation):
        return None
    function = invocation.functions[-1]
    has_stopped_fitting = _fitted_its_own_function(difference, use, invocation)
    if not has_stopped_fitting and (
        _may_mean_another(after, invocation) or _was_a_misfit_before(difference, use, invocation)
    ):
        return None
    is_dynamic = not after.certainty(use.scope.file).enforces_types(use.scope.file)
    if is_dynamic and (_an_override_fits(after, invocation) or _may_be_bound_otherwise(after, invocation)):
        return None
    if has_spread(after, use, invocation.call) and not _unknown_keywords(function.parameters, invocation.call):
        return None
    name = invocation.constructed.name if invocation.constructed else function.name
    definition = after.name_of(function.parent if function.id == _NO_ID and function.parent else function)
    reason = _reason(after, invocation, _earlier_invocation(difference, use))
    return Breakage("arguments", name, reason, function.file.path, definition)


def _earlier_invocation(difference: Difference, use: Use) -> Invocation | None:
    """What the same call meant before the change."""
    before = difference.before
    return difference.in_earlier_scope(use.scope, lambda scope: invocation_at(before, use._replace(scope=scope)))


def is_counted(state: CodeState, use: Use, invocation: Invocation) -> bool:
    """Whether the functions' parameters say what the call must give."""
    name = lookup_of(use).name
    # A variable that holds a function may hold others too.
    if name and name not in state.written(use) and not invocation.constructed:
        return False
    certainty = state.certainty(use.scope.file)
    if not name and not invocation.constructed and invocation.functions[0].name != state.written(use):
        return False
    made = state.resolver.types.ancestry(invocation.constructed) if invocation.constructed else []
    for ancestor in made if certainty.is_dynamic else ():
        if isinstance(ancestor, Instance) and state.is_transformed(ancestor.symbol):
            return False
    return all(
        not state.is_transformed(one) and certainty.is_counted(invocation.call, use.scope, one, state.signature(one))
        for one in invocation.functions
    )


def _fitted_its_own_function(difference: Difference, use: Use, invocation: Invocation) -> bool:
    """Whether the same call fitted before the change, and no library can have a function for it to fall back on."""
    before = difference.before
    earlier = _earlier_invocation(difference, use)
    fitting = [one for one in earlier.functions if slots_for(before, earlier, one) is not None] if earlier else []
    if not fitting or not _may_mean_another(difference.after, invocation):
        return bool(fitting)
    same_place = {(one.file.path, one.name) for one in invocation.functions}
    return any(
        (one.file.path, one.name) in same_place and not may_have_overridden_a_library(before, one, is_renamed=True)
        for one in fitting
    )


def _may_mean_another(state: CodeState, invocation: Invocation) -> bool:
    """Whether a base from a library may have an overload, or a method that comes first."""
    function, receiver = invocation.functions[0], invocation.callee.receiver
    dialect, certainty = function.file.dialect, state.certainty(function.file)
    if (
        receiver is None
        or function.id == _NO_ID
        or (function.flags & CONSTRUCTOR and not dialect.inherits_constructors)
    ):
        return False
    if (owner := type_behind(receiver)) is None or (
        certainty.universal_members.search(function.name) and not (function.flags & CONSTRUCTOR)
    ):
        return True
    for ancestor in state.resolver.types.ancestry(owner):
        is_declarer = isinstance(ancestor, Instance) and function.parent in state.resolver.types.parts(ancestor.symbol)
        if is_declarer and not dialect.inherits_overloads:
            return certainty.must_override(function, "") or bool(invocation.constructed and state.is_open(owner))
        if state.is_unseen(ancestor, owner):
            return True
    return not dialect.inherits_overloads


def _was_a_misfit_before(difference: Difference, use: Use, invocation: Invocation) -> bool:
    before, name, keywords = difference.before, lookup_of(use).name, keywords_of(invocation.call)
    earlier = (invocation_at(before, one) for one in difference.earlier_uses(use, name))
    return any(found and keywords_of(found.call) == keywords and not fits(before, found) for found in earlier)


def _may_be_bound_otherwise(state: CodeState, invocation: Invocation) -> bool:
    """An assignment can wrap a function, and a value that was inferred to be a class may be one of its instances."""
    function, receiver, called = invocation.functions[-1], invocation.callee.receiver, invocation.call[CALLED]
    name = re.escape(function.name)
    if re.search(rf"^\s*(\w+\.)?{name} = [\w.]+\(\s*(\w+\.)?{name}\b", state.text(function.file.path), re.MULTILINE):
        return True
    owner = type_behind(receiver)
    if not (owner and isinstance(receiver, Type) and function.flags & RECEIVER_FIRST) or invocation.constructed:
        return False
    return not (called and called[TAG] == MEMBER and last_name(called[RECEIVER]) == owner.name)


def _an_override_fits(state: CodeState, invocation: Invocation) -> bool:
    function, owner = invocation.functions[-1], type_behind(invocation.callee.receiver)
    if owner is None or (invocation.constructed and last_name(invocation.call[CALLED]) == owner.name):
        return False
    subtypes = state.subtypes(owner)
    overrides = [one for subtype in subtypes or () for one in subtype.members.get(function.name, ())]
    return subtypes is None or any(
        one.kind not in CALLABLE_KINDS or slots_for(state, invocation, one) is not None for one in overrides
    )


def has_spread(state: CodeState, use: Use, call: Call) -> bool:
    """Also true where the arguments are not written as a list, as in a decorator or a tag."""
    certainty, node = state.certainty(use.scope.file), state.syntax_at(use)
    if certainty.omits_empty_lists and not call[ARGUMENTS]:
        return False
    for _ in range(_LEVELS_TO_THE_CALL):
        if node is None:
            break
        following = node.next_sibling
        while following and (following.type.endswith(("type_arguments", "comment")) or following.type in ("?.", "!")):
            following = following.next_sibling
        if following and following.type in certainty.argument_lists:
            return following.has_error or certainty.may_spread(following, call, use.scope)
        if following and "argument" not in following.type and following.type != "::":
            break
        node = node.parent
    return True


def _reason(state: CodeState, invocation: Invocation, earlier: Invocation | None) -> str:
    functions, count = invocation.functions, len(invocation.call[ARGUMENTS])
    function = functions[-1]
    name = state.name_of(invocation.constructed or function)
    given = f"{count} argument{'s' * (count != 1)}"
    if len(functions) > 1 and (function.file.dialect.has_overloads or functions[0].flags & OVERLOAD):
        return f"no overload of {name} takes {given}"
    parameters = state.certainty(function.file).parameters(function, functions)
    parameters = parameters[_first_parameter(invocation, function) :]
    last = parameters[-1][0] if parameters else None
    keywords = tuple(last if keyword == LAST_PARAMETER else keyword for keyword in keywords_of(invocation.call))
    if unknown := _unknown_keywords(parameters, invocation.call):
        nearest = nearest_names(unknown[0], [own for own, _, _ in parameters if own not in keywords])
        return f"{name} has no parameter {unknown[0]}" + (f"; did you mean {nearest[0]}?" if nearest else "")
    by_position = keywords.count(None)
    positional = [own for own, _, flags in parameters if not flags & KEYWORD_ONLY]
    if by_position > len(positional) and not any(flags == VARIADIC for _, _, flags in parameters):
        sort = "positional " * (len(positional) < len(parameters) or by_position < count)
        return f"{name} takes {len(positional)} {sort}argument{'s' * (len(positional) != 1)}, not {by_position}"
    if twice := [own for own in positional[:by_position] if own in keywords]:
        return f"{name} is given {twice[0]} twice"
    lacking = [
        own
        for position, (own, _, flags) in enumerate(parameters)
        if not flags & (OPTIONAL | VARIADIC) and own not in keywords and (position >= by_position or flags)
    ]
    # A new parameter in front pushes the last one out of the call, but it is the new one that the call lacks.
    known = {own for own, _, _ in earlier.functions[-1].parameters} if earlier else set(positional)
    inserted = [own for own in positional[:by_position] if own not in known]
    if inserted and len(inserted) == len(pushed_out := known.intersection(lacking)):
        lacking = [*inserted, *(own for own in lacking if own not in pushed_out)]
    if lacking and all(lacking):
        return f"{name} needs {', '.join(lacking)}"
    signature = state.signature(function).partition(function.name)[2][:_LONGEST_SIGNATURE]
    return f"{name}{signature} needs {len(lacking)} more argument{'s' * (len(lacking) != 1)}"


def _unknown_keywords(parameters: Sequence[Parameter], call: Call) -> list[str]:
    if any(flags == VARIADIC | KEYWORD_ONLY for _, _, flags in parameters):
        return []
    known = {LAST_PARAMETER, *(own for own, _, _ in parameters)}
    return [keyword for keyword in call[KEYWORDS] or () if keyword and keyword not in known]


def keywords_of(call: Call) -> tuple[str | None, ...]:
    return call[KEYWORDS] or (None,) * len(call[ARGUMENTS])


def _first_parameter(invocation: Invocation, function: Symbol) -> int:
    receiver = invocation.callee.receiver
    is_bound = function.flags & RECEIVER_FIRST and receiver is not None and not isinstance(receiver, Type)
    return 1 if is_bound and not any(flags & VARIADIC for _, _, flags in function.parameters[:1]) else 0
