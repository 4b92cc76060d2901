"""Finds what nothing can reach, by walking forwards from all that may run, so dead chains and cycles are found."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from posixpath import dirname
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.languages.catalog import language_named
from synapses.model.cancellation import stop_if_cancelled
from synapses.model.errors import UserError
from synapses.model.graph import CALLABLE_KINDS, GENERATED, STATIC, TEST, TYPE_KINDS, Node
from synapses.model.paths import project_of
from synapses.query.path_filter import paths_matching
from synapses.query.unused.hooks import Hooks
from synapses.query.unused.public_exports import is_public, public_exports
from synapses.query.unused.uses import ProjectUses, project_uses, word_of
from synapses.query.unused.written_names import add_code_like_comments, written_names

_JUDGED_KINDS = CALLABLE_KINDS | TYPE_KINDS | {"property"}
_LINKED_BY_NAME = ("c", "cpp", "ruby")
_MEMBER_KINDS = ("method", "property")
# In these a variable of a file is as likely to be a setting that a library reads.
_WITH_SETTINGS_IN_CODE = ("python", "ruby", "php")
_DESCRIBES_A_PACKAGE = re.compile(r"(?:declare )?module [\"']")
_IS_COUNTED = re.compile(r"^\w+$|\biota\b")


class Unused(NamedTuple):
    """A definition stands for all that is inside it."""

    unreached: list[Node]
    only_tested: list[Node]
    gaps: list[str]
    """A sentence for each thing that was not looked at."""


def find_unused(graph: Graph, entry_points: Sequence[str] = ()) -> Unused:
    """Each entry point is a pattern of files, with `::` and a pattern of qualified names if it means only some."""
    uses = project_uses(graph)
    texts, unsearched, _ = graph.texts_holding("", graph.files)
    judged = {node.id: node for node in uses.nodes.values() if _is_judged(node, uses)}
    public = public_exports(graph, uses, texts)
    named, unmatched = _named_entry_points(graph, judged.values(), entry_points)
    walk = _Walk(uses, judged)
    walk.reach([0, *(node.id for node in uses.nodes.values() if not node.parent and not node.is_test)])
    walk.reach(each for each in public | named if not uses.nodes[each].is_test)
    written = written_names(graph, uses, texts, {word_of(node.name) for node in walk.waiting()}, walk.reached)
    hooks = Hooks(graph, uses, written, public | named)
    walk.follow_names(written.by_holder)
    walk.follow_hooks(hooks)
    add_code_like_comments(graph, written, texts, {word_of(node.name) for node in walk.waiting()})
    walk.follow_names(written.by_holder)
    walk.follow_hooks(hooks)
    not_in_product = {node.id for node in walk.waiting()}
    walk.reach(node.id for node in uses.nodes.values() if node.is_test)
    walk.follow_hooks(hooks)
    unreached = {node.id for node in walk.waiting()}
    gaps = [f'The entry point "{pattern}" matches nothing.' for pattern in unmatched]
    gaps += (f"{path} was not searched for uses: {reason}." for path, reason in unsearched.items())
    return Unused(_outermost(uses, unreached), _outermost(uses, not_in_product - unreached), gaps)


class _Walk:
    def __init__(self, uses: ProjectUses, judged: dict[int, Node]) -> None:
        self._uses = uses
        self._judged = judged
        self.reached: set[int] = set()
        self._asked: set[int] = set()
        self._named_members: set[int] = set()
        self._written: dict[int, set[str]] = {}
        self._by_word: dict[str, list[int]] = defaultdict(list)
        # What is not judged by itself, such as a field or a closure, is reached with what it is in.
        self._parts: dict[int, list[int]] = defaultdict(list)
        for node in uses.nodes.values():
            if node.id not in judged and not node.is_test:
                self._parts[node.parent].append(node.id)
        self._parts.pop(0, None)
        for twins in _twins(uses):
            for each, following in zip(twins, [*twins[1:], twins[0]], strict=True):
                self._parts[each].append(following)

    def waiting(self) -> Iterator[Node]:
        return (node for node in self._judged.values() if node.id not in self.reached)

    def reach(self, ids: Iterable[int]) -> None:
        uses, reached, waiting = self._uses, self.reached, list(ids)
        while waiting:
            if (each := waiting.pop()) in reached:
                continue
            reached.add(each)
            waiting += uses.used_by.get(each, ())
            waiting += self._parts.get(each, ())
            for word in self._written.get(each, ()):
                waiting += self._named(word)
            if (node := uses.nodes.get(each)) and node.parent:
                waiting.append(self._owner(node))

    def follow_names(self, written: dict[int, set[str]]) -> None:
        """From now on, code that writes a name reaches all that have it."""
        self._written = written
        for node in self.waiting():
            self._by_word[word_of(node.name)].append(node.id)
        words = {word for holder in written.keys() & self.reached for word in written[holder]}
        self.reach(each for word in words | {""} for each in self._named(word))

    def follow_hooks(self, hooks: Hooks) -> None:
        """Also overrides, which are reached once their type is and what they override is."""
        nodes, reached, count = self._uses.nodes, self.reached, 0
        while count < (count := len(reached)):
            stop_if_cancelled()
            for node in self.waiting():
                if (owner := self._owner(node)) not in reached:
                    continue
                is_dispatched_to = not reached.isdisjoint(self._uses.overrides.get(node.id, ()))
                if (
                    is_dispatched_to
                    or node.id in self._named_members
                    or (node.id not in self._asked and hooks.may_run(node, nodes[owner]))
                ):
                    self.reach([node.id])
                self._asked.add(node.id)

    def _named(self, word: str) -> Iterator[int]:
        """A method's name is no use of its type, so the method waits for the type to be reached."""
        for each in self._by_word.pop(word, ()):
            node = self._judged[each]
            if node.kind in _MEMBER_KINDS and not node.flags & STATIC and self._owner(node) not in self.reached:
                self._named_members.add(each)
            else:
                yield each

    def _owner(self, node: Node) -> int:
        return self._uses.owners.get(node.id, node.parent)


def _twins(uses: ProjectUses) -> Iterator[list[int]]:
    """Overloads, and definitions of one name for different platforms. A use resolves to one, and may mean any."""
    by_name: dict[tuple[str, str], list[int]] = defaultdict(list)
    definitions = {each: node for each, node in uses.nodes.items() if node.parent and not node.is_test}
    for node in definitions.values():
        # Go's files for different platforms share a folder, and C's share a program.
        scope = dirname(node.file) if node.language == "go" else "" if node.language in _LINKED_BY_NAME else node.file
        by_name[scope, node.qualified_name].append(node.id)
    for file, imported in uses.imported_by.items():
        for node in (definitions[each] for each in imported if each in definitions):
            by_name.get((uses.nodes[file].file, node.qualified_name), []).append(node.id)
    return (ids for ids in by_name.values() if len(ids) > 1)


def _is_judged(node: Node, uses: ProjectUses) -> bool:
    """Outside tier 0, too little is known of what a language's libraries call."""
    if node.flags & (TEST | GENERATED) or not node.parent:
        return False
    # It describes a package, or adds to its types, and so is used outside the project.
    if uses.nodes[node.parent].kind == "module" and _DESCRIBES_A_PACKAGE.match(uses.nodes[node.parent].signature):
        return False
    if node.kind in ("variable", "constant"):
        is_setting = node.language in _WITH_SETTINGS_IN_CODE and (is_public(node) or node.name.startswith("__"))
        # Without one of Go's counted constants, those after it would have other values.
        if node.language == "go" and node.kind == "constant" and _IS_COUNTED.search(node.signature):
            return False
        # What a call sets may be there for the call's sake.
        if (
            is_setting
            or "(" in node.signature
            or node.name == "_"
            or uses.nodes[node.parent].parent
            or node.end_line > node.line
        ):
            return False
    elif node.kind not in _JUDGED_KINDS or uses.nodes[node.parent].kind not in TYPE_KINDS | {"file", "module"}:
        return False
    language = language_named(node.language)
    return not language.tier and not language.is_template and not project_of(node.file)


def _named_entry_points(graph: Graph, judged: Iterable[Node], patterns: Sequence[str]) -> tuple[set[int], list[str]]:
    found, unmatched, nodes = set[int](), [], list(judged)
    for pattern in patterns:
        files, _, names = pattern.partition("::")
        try:
            paths = set(paths_matching(graph, files, graph.files))
        except UserError:
            paths = set()
        matched = [node.id for node in nodes if node.file in paths and fnmatchcase(node.qualified_name, names or "*")]
        found.update(matched)
        unmatched += [pattern] * (not matched)
    return found, unmatched


def _outermost(uses: ProjectUses, ids: set[int]) -> list[Node]:
    nodes = (uses.nodes[each] for each in ids)
    return sorted(
        (node for node in nodes if node.parent not in ids), key=lambda node: (node.file, node.line, node.column)
    )
