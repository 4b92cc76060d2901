"""Whether a library or the language may run a definition that no code names. In doubt, it may."""

import re
from collections import defaultdict

from synapses.graph.graph import Graph
from synapses.graph.possible import is_private
from synapses.languages.catalog import language_named
from synapses.model.graph import CONSTRUCTOR, TYPE_KINDS, Node
from synapses.query import unseen_callers
from synapses.query.members import with_bases
from synapses.query.unused.public_exports import is_public
from synapses.query.unused.uses import ProjectUses
from synapses.query.unused.written_names import NamePattern, WrittenNames

# Bases whose library calls only these of a subtype's methods, apart from the special ones.
_FEW_HOOKS = re.compile(r"(?:\w+\.)*(?:\w*(?:Exception|Error|Warning)|NamedTuple|TypedDict|\w*Enum|models\.Model)")
_THEIR_HOOKS = re.compile(
    r"(save|delete|clean|full_clean|validate|refresh_from|from_db|check|natural_key|get_absolute_url|get_\w+_display"
    r"|get(Message|Cause|LocalizedMessage)|message|_missing_|_generate_next_value_)(_\w+)?"
)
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
        self._is_open: dict[int, bool] = {}
        self._bases: dict[int, list[str]] = {}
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
        if is_private(member):
            return False
        if family == "go":
            # A library calls such a method through its own interface, which no type names.
            return is_public(member)
        if family != "python" and (member.kind == "property" or _ACCESSOR.match(member.name)):
            return family != "typescript" or self._is_open_type(owner)
        if family == "python" and member.name.startswith("_") and not member.name.endswith("_"):
            # A library's private method is overridden seldom, and hardly ever replaced outright.
            return f"super().{member.name}(" in "".join(self._graph.lines(member.file)[member.line : member.end_line])
        bases = self._library_bases(owner)
        if bases and (not all(map(_FEW_HOOKS.fullmatch, bases)) or _THEIR_HOOKS.fullmatch(member.name)):
            return True
        if (family == "python" and member.name in _DUCK_TYPED) or unseen_callers.overrides_a_library(
            self._graph, member
        ):
            return True
        return self._is_open_type(owner)

    def _is_open_type(self, owner: Node) -> bool:
        """Whether code that is not seen has the type or a subtype, and may call any of its public methods."""
        if owner.id not in self._is_open:
            self._is_open[owner.id] = False
            subtypes = [self._uses.nodes[each] for each in self._uses.subtypes.get(owner.id, ())]
            is_model = bool(bases := self._library_bases(owner)) and all(map(_FEW_HOOKS.fullmatch, bases))
            self._is_open[owner.id] = bool(
                owner.id in self._public
                or (owner.parent in self._public and is_public(owner))
                or any(
                    self._is_open_type(each) or (not bases and self._library_bases(each))
                    for each in subtypes
                    if not each.is_test
                )
                or (not is_model and self._is_handed_over(owner))
            )
        return self._is_open[owner.id]

    def _is_handed_over(self, owner: Node) -> bool:
        return bool(
            owner.name in self._written.in_text
            or _FOUND_BY_PATH.search(owner.file)
            # A proxy stands in for some library's object.
            or any(member.name == "__getattr__" for member in self._graph.children(owner))
            or (owner.language == "python" and unseen_callers.active_decorators(self._graph, owner))
            or unseen_callers.where_passed_as_a_value(self._graph, owner)
        )

    def _registers_itself(self, type_node: Node) -> bool:
        """A library can find the subtypes of its types, and so can a base with a metaclass or a hook for them."""
        if not all(_FEW_HOOKS.fullmatch(base) and "Model" not in base for base in self._library_bases(type_node)):
            return True
        bases = self._graph.nodes(with_bases(self._graph, [type_node])[1:]).values()
        return any(
            re.search(r"metaclass=(?!(abc\.)?ABCMeta)", base.signature)
            or any(child.name in ("__init_subclass__", "inherited") for child in self._graph.children(base))
            for base in bases
        )

    def _library_bases(self, type_node: Node) -> list[str]:
        if type_node.id not in self._bases:
            self._bases[type_node.id] = unseen_callers.library_bases(self._graph, type_node)
        return self._bases[type_node.id]

    def _has_a_computed_name(self, node: Node, owner: Node) -> bool:
        paths = {"", node.file, *map(self._graph.path_of, with_bases(self._graph, [owner]))}
        return any(
            node.name.startswith(prefix) and node.name.endswith(suffix)
            for path in paths
            for prefix, suffix, _, _ in self._patterns.get(path, ())
        )
