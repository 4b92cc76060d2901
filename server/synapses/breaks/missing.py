"""Names, members and modules that do not exist, and did not before the change either."""

import posixpath
import re
from itertools import chain

from synapses.breaks.difference import Difference
from synapses.breaks.lookup import (
    Extent,
    Lookup,
    behind_imports,
    definition_for,
    extent_of,
    has_member,
    leads_nowhere,
    lookup_of,
    receiver_of,
    types_searched,
)
from synapses.breaks.spelling import misspelt_word, nearest_names
from synapses.breaks.state import CodeState, Use, enclosing
from synapses.breaks.use import Breakage
from synapses.extract.search_terms import terms
from synapses.languages.catalog import language_named
from synapses.model.forms import CALL, CALLED, IMPORT, MEMBER, NAME, NEW, OPERAND, RECEIVER, SCOPED, TAG, Expr
from synapses.model.graph import OUTLINE_KINDS, WRITE, EdgeKind, Node, unpack_place
from synapses.query.text_index import TextIndex
from synapses.query.text_lines import line_around, lines_with_word, word_pattern
from synapses.resolve.symbols import OWNER_KINDS, Symbol
from synapses.resolve.values import Foreign, MaybeValue, Module, Type

# A line counts for each function around it, and a slip is easily copied.
_MOST_WRITERS_OF_A_SLIP = 20
_PATH_PARTS = re.compile(r"[\w-]+")
_NOT_CODE = re.compile("comment|string_(content|fragment)")


def missing_target(difference: Difference, use: Use, lookup: Lookup, meaning: MaybeValue) -> Breakage | None:
    """`meaning` is what the look-up gives, which leads nowhere."""
    after, name = difference.after, lookup.name
    if use.kind == EdgeKind.IMPORTS and (breakage := _missing_module(difference, use, lookup)):
        return breakage
    certainty = after.certainty(use.scope.file)
    if not name or not certainty.knows_members or (use.place & WRITE and certainty.is_dynamic):
        return None
    if after.written(use)[-1:] in "\"'" and use.kind != EdgeKind.IMPORTS:
        return None  # a string that was read as a type may be prose
    # What is wrong with an imported name is reported at its import.
    origin = behind_imports(after, lookup)
    is_imported = origin is not lookup and use.kind != EdgeKind.IMPORTS
    extent = Extent.NONE if is_imported or origin.name != name else extent_of(after, origin, meaning)
    if extent is Extent.NONE or (extent is Extent.WHOLE and _was_missing_before(difference, use, name)):
        return None
    if extent is Extent.WHOLE and not _may_be_defined_unseen(difference, origin):
        nearest = next(iter(_real_names_near(after, lookup)), "")
    elif not (nearest := _name_that_was_meant(difference, lookup)):
        return None
    if _was_missing_before(difference, use, name) or _may_be_in_an_unindexed_file(difference, origin):
        return None
    site = after.syntax_at(use) if certainty.binding_contexts else None
    if site and site.parent and site.parent.type in certainty.binding_contexts and use.kind != EdgeKind.CALLS:
        return None
    owner = _owner(after, origin)
    receiver = receiver_of(after, origin)
    namespace = re.split(r"[./]", receiver.name)[-1] if isinstance(receiver, Foreign) else ""
    place = after.name_of(owner) if owner else namespace
    reason = f"{place} has no {name}" if place else f"{name} is not defined"
    return Breakage(
        "missing", name, reason + f"; did you mean {nearest}?" * bool(nearest), owner.file.path if owner else ""
    )


def _missing_module(difference: Difference, use: Use, lookup: Lookup) -> Breakage | None:
    after, module = difference.after, lookup.expr
    while module and module[TAG] in (MEMBER, SCOPED):
        module = module[RECEIVER]
    if module is None or module[TAG] != IMPORT or after.meaning(module, lookup.scope, lookup.role) is not None:
        return None
    name = use.scope.file.dialect.import_name(module[OPERAND], lookup.scope)
    parts = _PATH_PARTS.findall(name)
    earlier = difference.before.nearest_counterpart(lookup.scope)
    if earlier and module[OPERAND] in difference.before.text(use.path):
        if difference.before.meaning(module, earlier, lookup.role) is None:
            return None
    elif not earlier and _was_missing_before(difference, use, lookup.name):
        return None
    if not parts or _is_generated(difference, use.path, parts):
        return None
    return Breakage("missing", parts[-1], f"{name} is not in the project")


def _is_generated(difference: Difference, importer: str, parts: list[str]) -> bool:
    """Whether a module of that name may be built, or be on disk without being indexed."""
    graph = difference.after.graph
    stems = {posixpath.basename(path.rstrip("/")).partition(".")[0] for path in difference.unindexed}
    if not stems.isdisjoint(parts):
        return True
    family = language_named(graph.files[importer].language).family
    for path in lines_with_word(graph, parts[-1]).files:
        language = language_named(graph.files[path].language) if path in graph.files else None
        if language is None or (language.family != family and not path.endswith((".md", ".rst"))):
            return True
    stem = re.compile(rf"(^|/){re.escape(parts[-1])}\.")
    return any(
        stem.search(path) and language_named(file.language).family != family for path, file in graph.files.items()
    )


def _owner(state: CodeState, lookup: Lookup) -> Symbol | None:
    receiver = receiver_of(state, lookup)
    return receiver.symbol if isinstance(receiver, Module) else next(iter(types_searched(state, lookup)), None)


def _real_names_near(state: CodeState, lookup: Lookup) -> list[str]:
    """Those that would resolve in its place."""
    owner = _owner(state, lookup)
    names = chain(state.graph.names, *(scope.members for scope in (*enclosing(lookup.scope), *enclosing(owner))))
    near = nearest_names(lookup.name, names)
    return [name for name in near if definition_for(state, lookup.renamed(name))]


def _name_that_was_meant(difference: Difference, lookup: Lookup) -> str:
    """Where a library may have the name, only a slip is certain: next to a real name, and a word that nobody uses."""
    after, name = difference.after, lookup.name
    if name in difference.before.text(lookup.scope.file.path) or after.graph.nodes_named(name):
        return ""
    index = after.graph.derived(TextIndex)

    def is_unheard_of(word: str) -> bool:
        holders = {after.graph.path_of(node_id) for node_id in index.holders(word)}
        return index.count(word) <= _MOST_WRITERS_OF_A_SLIP and holders <= difference.interfaces.keys()

    if not any(map(is_unheard_of, [word for word in terms(name).split() if not word.endswith("_")])):
        return ""
    slips = ((real, misspelt_word(name, real)) for real in _real_names_near(after, lookup))
    meant = next((real for real, word in slips if word and is_unheard_of(word)), "")
    return "" if not meant or _is_bound_by_text(after, name) else meant


def _may_be_defined_unseen(difference: Difference, lookup: Lookup) -> bool:
    """Lowerings miss some ways to bind a name, and an inferred type can be too narrow."""
    after, name, expr = difference.after, lookup.name, lookup.expr
    assert expr
    receiver = receiver_of(after, lookup)
    if isinstance(receiver, Module):
        is_dynamic = after.certainty(receiver.symbol.file).is_dynamic
        is_written = _is_written_apart_from_uses(after, receiver.symbol.file.path, name)
        return is_written or (is_dynamic and _is_bound_by_text(after, name))
    types = types_searched(after, lookup)
    if expr[TAG] == NAME:
        return _is_written_apart_from_uses(after, lookup.scope.file.path, name) or _is_used_elsewhere(difference, name)
    if not types:
        return _is_used_elsewhere(difference, name)
    origin = expr[RECEIVER] if expr[TAG] in (MEMBER, SCOPED) else None
    is_exact = _constructs(after, lookup, origin)
    namesakes = [node for node in after.graph.nodes_named(name) if _is_member(after, node)]
    if not after.certainty(types[0].file).is_dynamic:
        subtypes = after.subtypes(types[0]) if namesakes and not is_exact else []
        return subtypes is None or any(has_member(after, subtype, lookup) for subtype in subtypes)
    if is_exact:
        return _is_bound_by_text(after, name)
    if namesakes or (subtypes := after.subtypes(types[0])) is None:
        return True
    is_for_others = types[0].name.endswith("Mixin") and not subtypes
    return is_for_others or any(map(after.has_unseen_members, subtypes)) or _is_bound_by_text(after, name)


def _constructs(state: CodeState, lookup: Lookup, expr: Expr) -> bool:
    if expr is None or expr[TAG] not in (CALL, NEW):
        return False
    return isinstance(receiver_of(state, lookup._replace(expr=(MEMBER, expr[CALLED], ""))), Type)


def _is_member(state: CodeState, node: Node) -> bool:
    return (
        node.kind not in OUTLINE_KINDS
        and node.parent != 0
        and ("." in node.qualified_name or state.graph.node(node.parent).kind in OWNER_KINDS or node.kind == "method")
    )


def _is_bound_by_text(state: CodeState, name: str) -> bool:
    """Whether some code assigns to the name, declares it, or quotes it as `setattr` and `hasattr` would."""
    escaped = re.escape(name)
    binding = re.compile(
        rf"""["'`:]{escaped}["'`]|(?<!\w){escaped}(\s*,[\w.,\s]*)?\s*(\??:(?!:)|=(?!=))|as [\w.]*{escaped}"""
    )
    files = lines_with_word(state.graph, name).files.values()
    return any(binding.search(line_around(text, match.offset)[0]) for text, matches in files for match in matches)


def _is_written_apart_from_uses(state: CodeState, path: str, name: str) -> bool:
    if path not in state.graph.files:
        return True
    pattern = word_pattern(name)
    sites = {unpack_place(place)[:2] for _, _, _, place in state.sites(path) if not place & WRITE}
    for row, line in enumerate(state.graph.lines(path)):
        for found in pattern.finditer(line) if name in line else ():
            column = len(line[: found.start()].encode())
            if (row + 1, column) not in sites and not line.endswith(".", 0, found.start()):
                node = state.syntax(path).descendant_for_point_range((row, column), (row, column + 1))
                if node and not _NOT_CODE.search(node.type):
                    return True
    return False


def _is_used_elsewhere(difference: Difference, name: str) -> bool:
    """What untouched code calls in vain is defined where Synapses does not look."""
    graph = difference.after.graph
    if graph.nodes_named(name):
        return False
    return any(graph.path_of(end.source) not in difference.interfaces for end in graph.loose_ends_named(name))


def _was_missing_before(difference: Difference, use: Use, name: str) -> bool:
    before, after = difference.before, difference.after
    for earlier in difference.earlier_uses(use, name):
        if leads_nowhere(before.meaning(*(lookup := lookup_of(earlier)))):
            owner, earlier_owner = _owner(after, lookup_of(use)), _owner(before, lookup)
            is_same_owner = (earlier_owner and earlier_owner.name) == (owner and owner.name)
            if is_same_owner or before.code_at(earlier) == after.code_at(use):
                return True
    return False


def _may_be_in_an_unindexed_file(difference: Difference, lookup: Lookup) -> bool:
    after, file = difference.after, lookup.scope.file
    receiver, owner = receiver_of(after, lookup), _owner(after, lookup)
    if isinstance(receiver, Module) and receiver.symbol.parent is None:
        is_package = posixpath.basename(receiver.symbol.file.path).startswith(("__init__.", "mod.", "lib."))
        return is_package and _is_generated(difference, file.path, [lookup.name])
    if not file.dialect.has_namespaces:
        return False
    # Any file of a namespace's folder can add to it.
    folders = {owner.file.folder if owner else file.folder}
    if isinstance(receiver, Foreign):
        folders = {other[1:].rpartition("#")[0] for other in receiver.others}
    extension = posixpath.splitext(file.path)[1]
    return any(path.endswith(extension) and posixpath.dirname(path) in folders for path in difference.unindexed)
