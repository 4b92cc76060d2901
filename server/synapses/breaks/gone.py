"""Uses of what the change renamed, moved or removed: the same expression led to a definition before."""

import re

from synapses.breaks.difference import Difference
from synapses.breaks.lookup import (
    Extent,
    Lookup,
    behind_imports,
    definition_for,
    extent_of,
    has_member,
    leads_nowhere,
    receiver_of,
    types_searched,
)
from synapses.breaks.state import CodeState, enclosing
from synapses.breaks.use import Breakage
from synapses.model.forms import IMPORT, MEMBER, NAME, SCOPED, TAG
from synapses.model.graph import Node
from synapses.query.text_lines import lines_with_text
from synapses.resolve.symbols import OWNER_KINDS, Symbol
from synapses.resolve.values import Foreign, MaybeValue, Module, Variable


def lost_target(difference: Difference, lookup: Lookup, meaning: MaybeValue) -> Breakage | None:
    """`meaning` is what the look-up gives now, which is nothing of the project's."""
    after = difference.after
    origin = behind_imports(after, lookup)
    was = difference.in_earlier_scope(
        origin.scope, lambda scope: definition_for(difference.before, origin._replace(scope=scope))
    )
    if was is None:
        return _lost_package(difference, lookup, meaning)
    meaning = meaning if origin is lookup else after.meaning(*origin)
    successor = difference.successor(was)
    is_renamed = successor is not None and successor.name != was.name
    if not _is_certain(difference, origin, meaning, was, is_renamed):
        return None
    name = was.name if was.parent else was.file.path.rpartition("/")[2]
    return Breakage(
        "gone",
        name,
        what_became_of(difference, was, successor),
        was.file.path,
        difference.before.name_of(was),
        is_renamed,
    )


def may_have_overridden_a_library(state: CodeState, method: Symbol, is_renamed: bool = False) -> bool:
    """Whether a library's base may have a member of that name, which its uses would fall back on."""
    certainty = state.certainty(method.file)
    if certainty.must_override(method, state.head_of(method)):
        return True
    calls_base = re.compile(rf"\b(super|base|parent)\b[^\n]{{0,80}}?[.:]{re.escape(method.name)}\b")
    if calls_base.search(state.text_of(method)):
        return True
    # Nobody renames an override and keeps its body.
    return not (certainty.marks_all_overrides or is_renamed)


def _lost_package(difference: Difference, lookup: Lookup, meaning: MaybeValue) -> Breakage | None:
    """An import of one of the project's namespaces, which would now have to be a dependency."""
    if not (lookup.expr and lookup.expr[TAG] == IMPORT and isinstance(meaning, Foreign)):
        return None
    certainty, scope = (
        difference.after.certainty(lookup.scope.file),
        difference.before.nearest_counterpart(lookup.scope),
    )
    earlier = difference.before.meaning(lookup.expr, scope, lookup.role) if scope else None
    was_own = isinstance(earlier, Foreign) and certainty.is_own_namespace(earlier)
    if not was_own or certainty.is_own_namespace(meaning) or _is_a_dependency(difference.after, lookup, meaning):
        return None
    return Breakage("gone", meaning.name.rpartition("/")[2], f"{meaning.name} is no longer in the project")


def _is_a_dependency(state: CodeState, lookup: Lookup, namespace: Foreign) -> bool:
    declarations = state.certainty(lookup.scope.file).dependency_declarations(namespace)
    return any(lines_with_text(state.graph, text).files for text in declarations)


def _is_certain(difference: Difference, lookup: Lookup, meaning: MaybeValue, was: Symbol, is_renamed: bool) -> bool:
    before, after, expr = difference.before, difference.after, lookup.expr
    assert expr
    certainty, is_removed = after.certainty(lookup.scope.file), after.counterpart(was) is None
    is_member = was.parent is not None and was.parent.kind in OWNER_KINDS
    if expr[TAG] == IMPORT:
        return is_removed
    if not leads_nowhere(meaning) and not (is_member and types_searched(after, lookup)):
        return False
    if expr[TAG] not in (NAME, MEMBER, SCOPED):
        owner = after.counterpart(was.parent) if was.parent and is_member and meaning is None else None
        return is_removed and (is_renamed or not is_member or bool(owner and not after.has_unseen_members(owner)))
    receiver = receiver_of(after, lookup)
    if isinstance(receiver, Module):
        return meaning is None and (is_renamed or not after.is_open_file(receiver.symbol.file.path))
    types = types_searched(after, lookup)
    if expr[TAG] == NAME and not (types and is_member):
        if lookup.name in certainty.predeclared:
            return False
        if certainty.knows_all_names:
            if meaning is None:
                return is_removed or not after.is_open_file(lookup.scope.file.path)
            return is_renamed and _is_from_a_wildcard(meaning)
        if is_removed:
            return is_renamed or not difference.has_opened_a_library(lookup.scope.file.path)
        # One that is still there has lost its import, unless a wildcard now stands in.
        return certainty.knows_members and not any("*" in scope.members for scope in enclosing(lookup.scope))
    if not types:
        is_unknown = receiver is None or (isinstance(receiver, Variable) and receiver.bound is None)
        if is_member:
            # The receiver was lost with it, or is a library's type that the member extended.
            return is_removed and is_renamed
        if isinstance(receiver, Foreign) and certainty.is_own_namespace(receiver):
            return True
        if isinstance(receiver, Foreign):
            return is_removed and not _is_a_dependency(after, lookup, receiver)
        return is_removed and is_unknown
    if certainty.is_built_in(lookup.name, types[0]):
        return False
    # A mixin may use what only its subtypes have, even through their other bases.
    if certainty.is_dynamic and any(has_member(after, one, lookup) for one in after.subtypes(types[0]) or ()):
        return False
    if not leads_nowhere(meaning):
        # The library file may describe a newer library than the project's. Either way, other code would run.
        return (
            is_renamed and certainty.marks_all_overrides and not may_have_overridden_a_library(before, was, is_renamed)
        )
    if extent_of(after, lookup, meaning) is Extent.WHOLE:
        return True
    if certainty.libraries_extend_types and not is_renamed and difference.has_opened_a_library(lookup.scope.file.path):
        return False
    return is_removed and not may_have_overridden_a_library(before, was, is_renamed)


def _is_from_a_wildcard(meaning: MaybeValue) -> bool:
    return isinstance(meaning, Foreign) and "." in meaning.name


def what_became_of(difference: Difference, was: Symbol, successor: Node | None) -> str:
    name = difference.before.name_of(was)
    if difference.after.counterpart(was):
        return f"{name} can no longer be reached by this name"
    if successor is None:
        return f"{name} was removed" + (f" from {was.file.path}" if was.parent else "")
    if successor.name != was.name and was.parent:
        return f"{name} was renamed to {successor.name}" + f" in {successor.file}" * (successor.file != was.file.path)
    return f"{name} was moved to {successor.qualified_name if successor.file == was.file.path else successor.file}"
