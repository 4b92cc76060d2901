"""Uses of what the change renamed, moved or removed: the same expression led to a definition before."""

import re
from typing import NamedTuple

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
from synapses.model.graph import DATA_KINDS, Node
from synapses.query.text_lines import lines_with_text, lines_with_word
from synapses.resolve.symbols import OWNER_KINDS, Symbol
from synapses.resolve.values import Foreign, MaybeValue, Module


class _Loss(NamedTuple):
    was: Symbol
    is_removed: bool
    """False if it is still where it was, and only the way to it is lost."""
    is_renamed: bool

    @property
    def is_member(self) -> bool:
        return self.was.parent is not None and self.was.parent.kind in OWNER_KINDS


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
    if not _is_certain(difference, origin, meaning, _Loss(was, after.counterpart(was) is None, is_renamed)):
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
    return not (certainty.marks_all_overrides or is_renamed or certainty.is_surely_its_own(method))


def _lost_package(difference: Difference, lookup: Lookup, meaning: MaybeValue) -> Breakage | None:
    """An import of one of the project's namespaces, which would now have to be a dependency."""
    if not (lookup.expr and lookup.expr[TAG] == IMPORT and isinstance(meaning, Foreign)):
        return None
    certainty = difference.after.certainty(lookup.scope.file)
    earlier = difference.in_earlier_scope(
        lookup.scope, lambda scope: difference.before.meaning(*lookup._replace(scope=scope))
    )
    was_own = isinstance(earlier, Foreign) and certainty.is_own_namespace(earlier)
    if not was_own or certainty.is_own_namespace(meaning) or _is_a_dependency(difference.after, lookup, meaning):
        return None
    return Breakage("gone", meaning.name.rpartition("/")[2], f"{meaning.name} is no longer in the project")


def _is_a_dependency(state: CodeState, lookup: Lookup, namespace: Foreign) -> bool:
    declarations = state.certainty(lookup.scope.file).dependency_declarations(namespace)
    return any(lines_with_text(state.graph, text).files for text in declarations)


def _is_certain(difference: Difference, lookup: Lookup, meaning: MaybeValue, loss: _Loss) -> bool:
    after, expr = difference.after, lookup.expr
    assert expr
    if expr[TAG] == IMPORT:
        return loss.is_removed
    receiver, types = receiver_of(after, lookup), types_searched(after, lookup)
    if types and (loss.is_member or expr[TAG] != NAME):
        return _is_lost_to_a_type(difference, lookup, meaning, loss, types[0])
    if not leads_nowhere(meaning):
        return False
    if expr[TAG] == NAME:
        return _is_lost_to_a_scope(difference, lookup, meaning, loss)
    if isinstance(receiver, Module):
        return meaning is None and (loss.is_renamed or not after.is_open_file(receiver.symbol.file.path))
    if isinstance(receiver, Foreign) and not loss.is_member:
        is_own = after.certainty(lookup.scope.file).is_own_namespace(receiver)
        return is_own or (loss.is_removed and not _is_a_dependency(after, lookup, receiver))
    # The receiver was lost too, or is a library's type that the member extended, or the form is the language's own.
    if loss.is_renamed or not loss.is_removed:
        return loss.is_removed
    if expr[TAG] in (MEMBER, SCOPED):
        return not loss.is_member and receiver is None
    if not loss.is_member:
        return not difference.has_opened_a_library(lookup.scope.file.path)
    owner = after.counterpart(loss.was.parent) if loss.was.parent and meaning is None else None
    return owner is not None and not after.has_unseen_members(owner)


def _is_lost_to_a_scope(difference: Difference, lookup: Lookup, meaning: MaybeValue, loss: _Loss) -> bool:
    after, path = difference.after, lookup.scope.file.path
    certainty = after.certainty(lookup.scope.file)
    if lookup.name in certainty.predeclared:
        return False
    if certainty.knows_all_names and meaning is None:
        return loss.is_removed or not after.is_open_file(path)
    if certainty.knows_all_names:
        is_from_a_wildcard = isinstance(meaning, Foreign) and "." in meaning.name
        return loss.is_renamed and is_from_a_wildcard
    if loss.is_removed:
        return loss.is_renamed or not difference.has_opened_a_library(path)
    # One that is still there has lost its import, unless a wildcard now stands in.
    return certainty.knows_members and not any("*" in scope.members for scope in enclosing(lookup.scope))


def _is_lost_to_a_type(difference: Difference, lookup: Lookup, meaning: MaybeValue, loss: _Loss, owner: Symbol) -> bool:
    after, file = difference.after, lookup.scope.file
    certainty = after.certainty(file)
    if certainty.is_built_in(lookup.name, owner):
        return False
    if not certainty.enforces_types(file):
        # A mixin may use what only its subtypes have, and any code can give a value a field.
        if any(has_member(after, subtype, lookup) for subtype in after.subtypes(owner) or ()):
            return False
        if loss.was.kind in DATA_KINDS and _is_assigned(after, lookup.name):
            return False
    if not leads_nowhere(meaning):
        # The library file may describe a newer library than the project's. Either way, other code would run.
        if not (loss.is_renamed and certainty.marks_all_overrides):
            return False
    elif extent_of(after, lookup, meaning) is Extent.WHOLE:
        return True
    if certainty.libraries_extend_types and not loss.is_renamed and difference.has_opened_a_library(file.path):
        return False
    return loss.is_removed and not may_have_overridden_a_library(difference.before, loss.was, loss.is_renamed)


def _is_assigned(state: CodeState, member: str) -> bool:
    assignment = re.compile(rf"\.{re.escape(member)} *=(?!=)")
    return any(assignment.search(text) for text, _ in lines_with_word(state.graph, member).files.values())


def what_became_of(difference: Difference, was: Symbol, successor: Node | None) -> str:
    name = difference.before.name_of(was)
    if difference.after.counterpart(was):
        return f"{name} can no longer be reached by this name"
    if successor is None:
        return f"{name} was removed" + (f" from {was.file.path}" if was.parent else "")
    if successor.name != was.name and was.parent:
        return f"{name} was renamed to {successor.name}" + f" in {successor.file}" * (successor.file != was.file.path)
    return f"{name} was moved to {successor.qualified_name if successor.file == was.file.path else successor.file}"
