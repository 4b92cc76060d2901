"""Why a definition may run although nothing in the project calls it."""

import re
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.graph.possible import is_private
from synapses.languages.catalog import language_named
from synapses.model.edge_kinds import EdgeFamily
from synapses.model.graph import CALLABLE_KINDS, CONSTRUCTOR, STATIC, TYPE_KINDS, Edge, EdgeKind, Node
from synapses.query.decorators import decorators_of
from synapses.query.dependants import overridden_by
from synapses.query.library_bases import library_bases
from synapses.query.line_sorts import LineSort
from synapses.query.members import with_bases
from synapses.query.mentions import account_for


class Cause(StrEnum):
    TEST = "test"
    ENTRY_POINT = "entry_point"
    SPECIAL_METHOD = "special_method"
    DECORATED = "decorated"
    OVERRIDES_LIBRARY = "overrides_library"
    """The code says that it overrides or implements something, and that is not in the project."""
    LIBRARY_BASE = "library_base"
    """It is, or is a member of, a type with a base outside the project, whose methods are not known."""
    DECORATED_OWNER = "decorated_owner"
    OWNER_HANDED_OVER = "owner_handed_over"
    """Its class is passed as a value or named in a string, so a library may call it by convention."""
    COMPUTED_NAME = "computed_name"
    EXPORTED = "exported"


class Reason(NamedTuple):
    cause: Cause
    detail: str = ""
    """As the code has it: the decorator, the library's types, a place, or the string from which names are made."""


# They change how a definition is called or checked, but hand it to nobody.
_INERT_DECORATOR = re.compile(
    r"\W+(?:\w+\.)*(staticmethod|classmethod|property|setter|getter|deleter|cached_property|abstractmethod|overload"
    r"|final|override|Override|cache|lru_cache|wraps|contextmanager|asynccontextmanager|dataclass|Deprecated|Obsolete"
    r"|SuppressWarnings|SafeVarargs|Nullable|NotNull|NonNull|inline|allow|must_use|cfg|cfg_attr|doc|deprecated|cold)\b"
)
_ENTRY_POINTS = frozenset({"main", "Main", "TestMain", "WinMain", "wmain", "DllMain", "lambda_handler"})
_SPECIAL_NAME = re.compile(r"__\w+__$|operator\b|~|\[Symbol\.")
_SPECIAL_METHODS = {
    "typescript": {"toString", "toJSON", "valueOf", "then", "next", "return", "throw", "handleEvent"},
    "jvm": {"toString", "equals", "hashCode", "finalize", "clone", "readObject", "writeObject", "readResolve"},
    "csharp": {"Dispose", "DisposeAsync", "GetEnumerator", "GetAwaiter", "Deconstruct", "this"},
    "go": {"String", "Error", "Unwrap", "ServeHTTP", "MarshalJSON", "UnmarshalJSON", "MarshalText", "UnmarshalText"},
    "ruby": {
        "to_s",
        "to_str",
        "to_proc",
        "inspect",
        "each",
        "hash",
        "eql?",
        "method_missing",
        "included",
        "inherited",
        "extended",
        "prepended",
        "respond_to_missing?",
        "coerce",
    },
    "php": {"__toString", "__get", "__set", "__isset", "__unset", "__call", "__callStatic", "__invoke", "__destruct"},
}
# Everything is public in these unless it says otherwise, so being public tells nothing.
_PUBLIC_BY_DEFAULT = frozenset({"python", "ruby", "bash", "lua", "perl", "r"})
_DUCK_TYPED = frozenset({"python", "ruby", "typescript", "php"})
_MOST_SUBTYPES = 6
_AFTER_A_VALUE = re.compile(rb"\s*(?:[,)\]}]|::class|$)")
_BEFORE_A_TYPE = re.compile(
    rb"\b(?:import|isinstance|issubclass|instanceof|except)\b|(?:\w:|->|\||\bcast\()\s*(?:[\w.]+\[)*(?:\w+\.)*$"
)
_SAYS_OVERRIDE = re.compile(r"\boverride\b", re.IGNORECASE)
_TRAIT_IMPLEMENTATION = re.compile(r"\s*(?:unsafe )?impl\b(?:<.*?>(?= ))?\s*(?:([\w:]+).* for )?")
_STARTS_A_COMPUTED_NAME = re.compile(r"""["'`](_*[a-z]+_?)(?=["'`]\s*[+.]|%s|[$#]?\{)""")
_NAME_PREFIX = re.compile(r"_*[a-z]+(?:_|(?=[A-Z]))")


def reasons_to_run(graph: Graph, node: Node) -> list[Reason]:
    """The likeliest first. With none, no user and no mention (query/mentions.py), the definition is unused."""
    return list(_reasons(graph, node)) if node.parent else []


def active_decorators(graph: Graph, node: Node) -> list[str]:
    """Those that may hand the definition to a library."""
    return [each for each in decorators_of(graph, node) if not _INERT_DECORATOR.match(each)]


def is_entry_point(node: Node) -> bool:
    return node.kind in CALLABLE_KINDS and (node.name in _ENTRY_POINTS or (_family(node), node.name) == ("go", "init"))


def overrides_a_library(graph: Graph, method: Node) -> bool:
    """Whether the code says that it overrides or implements something that is not in the project."""
    is_of_a_trait = not overridden_by(graph, method) and _implemented_trait(graph, method)
    return bool(is_of_a_trait) or _overrides_something_outside(graph, method)


def sites_passing_as_a_value(graph: Graph, type_node: Node) -> Iterator[Edge]:
    """In a language where whoever gets it can call any of its methods."""
    for edge in graph.incoming(type_node.id) if _family(type_node) in _DUCK_TYPED else ():
        if edge.kind == EdgeKind.REFERENCES and not (edge.is_import or edge.manual):
            line = graph.lines(graph.path_of(edge.source))[edge.line - 1].encode()
            before, after = line[: edge.column], line[edge.column + edge.length :]
            is_in_a_dotted_path = before.endswith(b".") and after.startswith((b'"', b"'"))
            if (is_in_a_dotted_path or _AFTER_A_VALUE.match(after)) and not _BEFORE_A_TYPE.search(before):
                yield edge


def is_special(node: Node) -> bool:
    """Whether syntax or the standard library calls it: an operator, iteration, `with`, conversion to text."""
    is_listed = node.kind == "method" and node.name in _SPECIAL_METHODS.get(_family(node), ())
    return is_listed or bool(_SPECIAL_NAME.match(node.name))


def is_called_by_convention(graph: Graph, method: Node, owner: Node, *, is_used: bool) -> bool:
    """Whether whoever has an object of the type may call it unseen. One that code names must show it more plainly."""
    if _prefix_of_computed_names(graph, method, owner):
        return True
    if not is_used:
        return not is_private(method)
    if overridden_by(graph, method) or not (library_bases(graph, owner) or _implemented_trait(graph, method)):
        return False
    body = "\n".join(graph.lines(method.file)[method.line : method.end_line])
    calls_base = re.search(rf"\b(?:super(?:\([^()]*\))?\.|parent::){re.escape(method.name)}\b", body)
    return bool(calls_base) or overrides_a_library(graph, method)


def _reasons(graph: Graph, node: Node) -> Iterator[Reason]:
    owner, family = graph.node(node.parent), _family(node)
    is_member = owner.kind in TYPE_KINDS and node.kind not in TYPE_KINDS
    if node.is_test and node.name.lower().startswith(("test", "benchmark", "example", "fuzz")):
        yield Reason(Cause.TEST)
        return
    if is_entry_point(node):
        yield Reason(Cause.ENTRY_POINT)
    if is_special(node) or node.flags & CONSTRUCTOR:
        yield Reason(Cause.SPECIAL_METHOD)
    yield from (Reason(Cause.DECORATED, each) for each in active_decorators(graph, node))
    is_open_member = is_member and not is_private(node)
    bases = library_bases(graph, owner) if is_open_member else library_bases(graph, node)
    if node.kind == "method" and not overridden_by(graph, node) and (trait := _implemented_trait(graph, node)):
        yield Reason(Cause.OVERRIDES_LIBRARY, trait)
    elif node.kind == "method" and _overrides_something_outside(graph, node):
        yield Reason(Cause.OVERRIDES_LIBRARY, ", ".join(bases))
    elif bases and not (node.flags & STATIC and family not in _PUBLIC_BY_DEFAULT):
        yield Reason(Cause.LIBRARY_BASE, ", ".join(bases))
    if is_open_member or (is_member and node.kind not in CALLABLE_KINDS):
        yield from (Reason(Cause.DECORATED_OWNER, each) for each in active_decorators(graph, owner))
    if node.kind == "method" and not bases and not is_private(node) and (place := _where_handed_over(graph, owner)):
        yield Reason(Cause.OWNER_HANDED_OVER, place)
    if node.kind in CALLABLE_KINDS and (prefix := _prefix_of_computed_names(graph, node, owner)):
        yield Reason(Cause.COMPUTED_NAME, prefix)
    if _is_exported(graph, node, owner):
        yield Reason(Cause.EXPORTED)


def _family(node: Node) -> str:
    return language_named(node.language).family


def _overrides_something_outside(graph: Graph, method: Node) -> bool:
    """Whether the topmost of the methods that it overrides, or itself, says that it overrides one more."""
    tops = [
        each for each in (method, *graph.nodes(overridden_by(graph, method)).values()) if not overridden_by(graph, each)
    ]
    return any(
        _SAYS_OVERRIDE.search(" ".join([top.signature.partition(f"{top.name}(")[0], *decorators_of(graph, top)]))
        for top in tops
    )


def _implemented_trait(graph: Graph, method: Node) -> str:
    if _family(method) != "rust":
        return ""
    above = reversed(graph.lines(method.file)[: method.line])
    block = next(filter(None, map(_TRAIT_IMPLEMENTATION.match, above)), None)
    return (block[1] or "") if block and graph.node(method.parent).kind != "trait" else ""


def _where_handed_over(graph: Graph, owner: Node) -> str:
    """The first `file:line` that passes the type, or one that extends it, as a value or by its name."""
    if not owner.parent or _family(owner) not in _DUCK_TYPED:
        return ""
    types = [owner]
    for each in types:
        for edge in graph.incoming(each.id):
            if edge.kind.family == EdgeFamily.INHERITANCE and len(types) < _MOST_SUBTYPES:
                types.append(graph.node(edge.source))
        for site in sites_passing_as_a_value(graph, each):
            return f"{graph.path_of(site.source)}:{site.line}"
    mentions = (mention for each in types for mention in account_for(graph, [each]).mentions)
    named = (each for each in mentions if each.sort in (LineSort.STRING, LineSort.CONFIGURATION))
    return next((f"{each.path}:{each.line}" for each in named), "")


def _prefix_of_computed_names(graph: Graph, node: Node, owner: Node) -> str:
    """As in `getattr(self, "visit_" + kind)`, in the definition's file or in those of its bases."""
    prefix = _NAME_PREFIX.match(node.name)
    if not prefix or prefix[0] == node.name:
        return ""
    paths = {node.file, *map(graph.path_of, with_bases(graph, [owner]))}
    return prefix[0] if any(prefix[0] in graph.derived(_computed_prefixes)(path) for path in paths) else ""


def _computed_prefixes(graph: Graph) -> Callable[[str], set[str]]:
    return cache(lambda path: set(_STARTS_A_COMPUTED_NAME.findall("\n".join(graph.lines(path)))))


def _is_exported(graph: Graph, node: Node, owner: Node) -> bool:
    is_public = node.name[:1].isupper() if _family(node) == "go" else node.exported
    if not is_public or node.is_test or owner.kind in CALLABLE_KINDS:
        return False
    if _family(node) not in _PUBLIC_BY_DEFAULT:
        # In Go a library calls such a method through its own interface, which no type names.
        return owner.exported or _family(node) == "go"
    listing = next((each for each in graph.nodes_in(node.file) if each.name == "__all__"), None)
    lines = graph.lines(node.file)[listing.line - 1 : listing.end_line] if listing and not owner.parent else []
    offering = (graph.path_of(edge.source) for edge in graph.incoming(node.id) if not graph.node(edge.source).parent)
    return any(re.search(rf"\b{re.escape(node.name)}\b", line) for line in lines) or any(
        path.endswith("__init__.py") and path != node.file for path in offering
    )
