"""Whether a library or the language may run a definition that no code names. In doubt, it may."""

import re
from collections import defaultdict
from functools import cache

from synapses.graph.graph import Graph
from synapses.graph.possible import is_private
from synapses.languages.catalog import language_named
from synapses.model.graph import CONSTRUCTOR, TYPE_KINDS, Edge, EdgeKind, Node
from synapses.query import unseen_callers
from synapses.query.members import with_bases
from synapses.query.unused.library_hooks import LibraryHooks
from synapses.query.unused.public_exports import is_public
from synapses.query.unused.uses import ProjectUses
from synapses.query.unused.written_names import NamePattern, WrittenNames, holds_settings

# Serializers and templates read these by their property's name.
_ACCESSOR = re.compile(r"(get|set|is|has)[A-Z]|scope[A-Z]")
# Frameworks find the types in these by their paths.
_FOUND_BY_PATH = re.compile(
    r"(?i)(^|/)(migrations?|migrate|seeders|factories|commands|policies|helpers|controllers|channels|initializers)/|(^|/)config/.*\.rb$"
)
# What Python's standard library calls on any object that it is given.
_DUCK_TYPED = frozenset(
    {"read", "readline", "readinto", "write", "flush", "close", "seek", "tell", "fileno", "isatty", "keys"}
    | {
        "read1",
        "readlines",
        "writelines",
        "readable",
        "writable",
        "seekable",
        "find_spec",
        "create_module",
        "exec_module",
        "filter",
    }
)
_CALLED_BY_DOTNET = re.compile(r"Invoke(Async)?|Configure\w*|On[A-Z]\w+|Awake|Start|(Fixed|Late)?Update")
_HOOK_FUNCTION = re.compile(r"pytest_\w+|setup|load_tests|upgrade|downgrade|handler")


class Hooks:
    def __init__(self, graph: Graph, uses: ProjectUses, written: WrittenNames, public: set[int]) -> None:
        self._graph = graph
        self._uses = uses
        self._written = written
        self._public = public
        self._library = LibraryHooks(graph)
        self._with_subtypes = cache(self._find_subtypes)
        self._is_open_itself = cache(self._find_if_open)
        self._patterns: dict[str, set[NamePattern]] = defaultdict(set)
        for pattern in written.patterns:
            self._patterns["" if pattern.is_looked_up else pattern.path].add(pattern)

    def may_run(self, node: Node, owner: Node) -> bool:
        """Given that its owner, a file or a type, is in use."""
        if node.flags & CONSTRUCTOR or unseen_callers.is_special(node) or unseen_callers.is_entry_point(node):
            return True
        if node.kind in TYPE_KINDS and (_FOUND_BY_PATH.search(node.file) or self._registers_itself(node)):
            return True
        if owner.kind in TYPE_KINDS:
            if self._member_may_run(node, owner):
                return True
        elif node.kind == "method" or _HOOK_FUNCTION.fullmatch(node.name):
            return True
        return self._has_a_computed_name(node, owner) or bool(unseen_callers.active_decorators(self._graph, node))

    def _member_may_run(self, member: Node, owner: Node) -> bool:
        family = language_named(member.language).family
        if (member.kind in TYPE_KINDS and family == "python") or "@interface" in owner.signature:
            return True
        if family == "csharp" and _CALLED_BY_DOTNET.fullmatch(member.name):
            return True
        if self._replaces_a_field(member, owner):
            return True
        if is_private(member):
            # In Ruby a base can call what its subclass keeps private.
            return family == "ruby" and self._may_override_a_library(member, owner)
        if family == "go":
            # A library calls such a method through its own interface, which no type names.
            return is_public(member) or self._only_marks_its_type(member)
        if family != "python" and (member.kind == "property" or _ACCESSOR.match(member.name)):
            return family != "typescript" or self._is_open_type(owner)
        if self._may_override_a_library(member, owner):
            return True
        if family == "python" and member.name.startswith("_") and not member.name.endswith("_"):
            return f"super().{member.name}(" in "".join(self._graph.lines(member.file)[member.line : member.end_line])
        if (family == "python" and member.name in _DUCK_TYPED) or unseen_callers.overrides_a_library(
            self._graph, member
        ):
            return True
        return self._is_open_type(owner)

    def _may_override_a_library(self, member: Node, owner: Node) -> bool:
        return any(self._library.bases_of(each).may_call(member.name) for each in self._with_subtypes(owner))

    def _only_marks_its_type(self, method: Node) -> bool:
        """Nothing calls `func (*Call) isExpr() {}`, but without it a `Call` would not be an `Expr`."""
        is_empty = self._graph.lines(method.file)[method.line - 1].partition("//")[0].replace(" ", "").endswith("(){}")
        return is_empty and method.id in self._uses.overrides

    def _replaces_a_field(self, member: Node, owner: Node) -> bool:
        """As a property can. What reads the base's field runs it."""
        holders = {each.parent for each in self._graph.nodes_named(member.name) if each.kind == "field"}
        return bool(holders) and not holders.isdisjoint(with_bases(self._graph, [owner])[1:])

    def _is_open_type(self, owner: Node) -> bool:
        """Whether code that is not seen has the type or a subtype, and may call any of its public methods."""
        return any(map(self._is_open_itself, self._with_subtypes(owner)))

    def _find_subtypes(self, owner: Node) -> list[Node]:
        """With the owner, and without those of tests."""
        found = [owner]
        for each in found:
            subtypes = (self._uses.nodes[subtype] for subtype in self._uses.subtypes.get(each.id, ()))
            found += [subtype for subtype in subtypes if not subtype.is_test and subtype not in found]
        return found

    def _find_if_open(self, owner: Node) -> bool:
        if owner.id in self._public or (owner.parent in self._public and is_public(owner)):
            return True
        if self._library.bases_of(owner).are_known:
            return False
        return bool(
            _FOUND_BY_PATH.search(owner.file)
            # A proxy stands in for some library's object.
            or any(member.name == "__getattr__" for member in self._graph.children(owner))
            or (owner.language == "python" and unseen_callers.active_decorators(self._graph, owner))
            or self._is_handed_over(owner)
        )

    def _is_handed_over(self, owner: Node) -> bool:
        """A class in a table or a string is for the project's own use, if the project calls its methods."""
        graph, sites = self._graph, list(unseen_callers.sites_passing_as_a_value(self._graph, owner))
        if not sites and owner.name not in self._written.in_text:
            return False
        return (
            owner.name in self._written.in_settings
            or bool(unseen_callers.active_decorators(graph, owner))
            or any(holds_settings(graph.path_of(site.source)) or self._is_given_to_a_library(site) for site in sites)
            or not self._is_called_by_the_project(owner)
        )

    def _is_given_to_a_library(self, site: Edge) -> bool:
        """In a statement that calls one, or in the body of a subtype of one of its types."""
        user = self._graph.node(site.source)
        if user.is_test:
            return False
        if user.kind == "field" and self._library.bases_of(self._graph.node(user.parent)).names:
            return True
        lines, first = self._graph.lines(user.file), site.line
        while first > user.line and lines[first - 2].rstrip().endswith((",", "(", "[", "{")):
            first -= 1
        calls = (end for end in self._graph.loose_ends(user.id) if end.kind == EdgeKind.CALLS)
        return any((first, 0) <= (call.line, call.column) < (site.line, site.column) for call in calls)

    def _is_called_by_the_project(self, owner: Node) -> bool:
        """Whether product code outside the type and its relatives calls a method that it has or inherits."""
        graph, bases = self._graph, with_bases(self._graph, [owner])
        relatives = {each.id for base in bases for each in self._with_subtypes(graph.node(base))}
        members = (member for base in bases for member in graph.children(graph.node(base)))
        methods = (member for member in members if member.kind == "method" and not member.flags & CONSTRUCTOR)
        calls = (edge for method in methods for edge in graph.incoming(method.id) if edge.kind == EdgeKind.CALLS)
        callers = (graph.node(call.source) for call in calls)
        return any(not caller.is_test and caller.parent not in relatives for caller in callers)

    def _registers_itself(self, type_node: Node) -> bool:
        """A library can find the subtypes of its types, and so can a base with a metaclass or a hook for them."""
        if self._library.bases_of(type_node).may_find_subtypes:
            return True
        bases = self._graph.nodes(with_bases(self._graph, [type_node])[1:]).values()
        return any(
            re.search(r"metaclass=(?!(abc\.)?ABCMeta)", base.signature)
            or any(child.name in ("__init_subclass__", "inherited") for child in self._graph.children(base))
            for base in bases
        )

    def _has_a_computed_name(self, node: Node, owner: Node) -> bool:
        paths = {"", node.file, *map(self._graph.path_of, with_bases(self._graph, [owner]))}
        return any(
            node.name.startswith(prefix) and node.name.endswith(suffix)
            for path in paths
            for prefix, suffix, _, _ in self._patterns.get(path, ())
        )
