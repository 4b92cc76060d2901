"""Finds the node that a TARGET names. One that is absent or ambiguous is never swapped for a guess."""

import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import unquote

from synapses.graph.graph import Graph
from synapses.model.errors import UserError
from synapses.model.graph import (
    ABSTRACT,
    CALLABLE_KINDS,
    CONSTRUCTOR,
    DATA_KINDS,
    GENERATED,
    OUTLINE_KINDS,
    TEST,
    TYPE_KINDS,
    WIRED_KINDS,
    EdgeKind,
    Node,
)
from synapses.model.paths import folded
from synapses.query.dependants import overridden_by
from synapses.query.folders import ROOT, all_folders, files_under, package_node
from synapses.query.members import with_bases
from synapses.query.overload_choice import PARAMETERS
from synapses.query.wired_targets import similar_routes, surely_wired, wired_named

MAX_TARGET_LENGTH = 2000
_CANDIDATES_SHOWN = 20
_SUGGESTIONS_SHOWN = 6
_FORMS = "A target is name, Class.method, path/file.py::Class.method, path/file.py:120, a file, a folder or GET /url."

_WITH_LINE = re.compile(r"(.+?)(?::|#L)(\d{1,9})(?:[:-]L?\d+)?")
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_SEPARATORS = re.compile(r"::|(?<=\w)#|[./\\]")
_GO_RECEIVER = re.compile(r"\(\*?(\w+)\)(?=\.)")
# `Cache<K, V>.get` is `Cache.get`, and Rust's `crate::db::open` is `db::open`.
_NOT_IN_NAMES = re.compile(r"^crate::|(?<=\w)<[\w\s,']+>(?=$|[.:])")
_NAMESPACE = re.compile(r"\s*(?:namespace|package)\s+([\w.\\]+)")
_PHP_GLOBAL_PREFIX = re.compile(r"^\\(?=[A-Z][\w\\:]*(?:\(|$))")
_AFTER_PATH = re.compile(r"::.*|(?::|#L)\d{1,9}(?:[:-]L?\d+)?$")
# As an answer prints a definition.
_FILE_AND_NAME = re.compile(r"([^:]+\.\w+) +([^\s/]+?)(?:-\d+)?")
_OWNER_AND_MEMBER = re.compile(r"(.*\w)(?:\.|::|#)([\w$]+[?!=]?)")
_DOUBLES = re.compile(r"(?:^|/)(?:dist|mocks?|__mocks__|fakes?)/|(?:^|/)mock_\w+\.\w+$|[._]mock\.\w+$")
_NUMBERED_ID = re.compile(r"(.+)#([1-9]\d{0,5})")
# Files that stand for their folder.
_INDEX_FILES = ("__init__", "index", "mod", "lib")


class TargetNotFound(UserError):
    pass


def find_target(graph: Graph, text: str) -> Node:
    """Raises UserError with the candidates if there are several, and with suggestions if there is none."""
    text, candidates = _read(graph, text)
    if len(candidates) > 1:
        raise _ambiguous(text, candidates)
    return candidates[0]


def find_target_among_doubles(graph: Graph, text: str) -> tuple[Node, list[Node]]:
    """As `find_target`, but the one candidate in product code wins. Its doubles and built copies are given too.

    An interface's method yields to its only implementation, whose callers include its own.
    """
    text, candidates = _read(graph, text)
    real = [node for node in candidates if is_product_code(node)]
    with_body = [node for node in real if not _only_declares(graph, node)] if real[1:] else []
    if len(with_body) == 1 and {with_body[0].id, *overridden_by(graph, with_body[0])} >= {node.id for node in real}:
        candidates, real = [node for node in candidates if node not in real or node in with_body], with_body
    if len(candidates) > 1 and len(real) != 1:
        raise _ambiguous(text, candidates)
    meant = (real or candidates)[0]
    return meant, [node for node in candidates if node is not meant]


def _only_declares(graph: Graph, node: Node) -> bool:
    return node.kind == "method" and bool(node.flags & ABSTRACT or graph.node(node.parent).kind == "interface")


def is_product_code(node: Node) -> bool:
    return not node.flags & (TEST | GENERATED) and not _DOUBLES.search(node.file)


def folder_named(graph: Graph, text: str) -> Node | None:
    """The folder at that path, or the only one whose path ends with it, whatever else has the name."""
    path = posixpath.normpath(text.strip().replace("\\", "/"))
    folders = [folder for folder in graph.derived(all_folders) if f"/{folder}".endswith(f"/{path}")]
    return package_node(path if path in folders else folders[0]) if path in folders or len(folders) == 1 else None


def definitions_named(graph: Graph, name: str) -> list[Node]:
    """The definitions that a plain or qualified name could mean."""
    found = [node for node in graph.nodes_named(name) if node.parent]
    parts = _parts(name)
    if not parts or (len(parts) == 1 and not _NOT_IN_NAMES.search(name)):
        return found
    namesakes = [node for node in graph.nodes_named(parts[-1]) if node.parent]
    return (
        found
        or [node for node in namesakes if _parts(node.qualified_name) == parts]
        or [node for node in namesakes if (_module(node.file) + _parts(node.qualified_name))[-len(parts) :] == parts]
        or [node for node in namesakes if _is_under_package(node, parts)]
        or [node for node in namesakes if _is_in_declared_namespace(graph, node, parts)]
    )


def other_overloads(graph: Graph, node: Node, text: str) -> list[Node]:
    """The other definitions that the target `text` stands for: those that share the key, unless a line picks one."""
    if not node.parent or node.kind in WIRED_KINDS or line_named(text):
        return []
    return [
        other
        for other in graph.nodes_in(node.file)[1:]
        if other.qualified_name == node.qualified_name and other.id != node.id
    ]


def line_named(text: str) -> int:
    """The line that a target gives; 0 if it gives none."""
    match = _WITH_LINE.fullmatch(text.strip())
    return int(match[2]) if match else 0


def project_path(graph: Graph, text: str) -> str:
    """A path as the graph spells it, from a relative or absolute one with either slash, or a `file:` URI."""
    path = text.replace("\\", "/")
    if path.startswith("file://"):
        path = re.sub(r"^/(?=[A-Za-z]:)", "", unquote(path.removeprefix("file://")))
    if _ABSOLUTE.match(path):
        inside = graph.path_for(Path(path)) if "\0" not in path and Path(path).is_absolute() else None
    else:
        inside = posixpath.normpath(path)
    if inside is None or inside.split("/")[0] == "..":
        raise UserError(f"{text} is outside the project. Give a path inside it, relative to its root.")
    return inside or ROOT


def _read(graph: Graph, text: str) -> tuple[str, list[Node]]:
    """The text without what surrounds a name, and what it could mean: at least one thing."""
    if len(text) > MAX_TARGET_LENGTH:
        raise UserError(f"The target is longer than {MAX_TARGET_LENGTH} characters. {_FORMS}")
    text = text.encode(errors="replace").decode().strip().strip("\"'").replace("`", "").removesuffix("()")
    text = text.removeprefix("…/")
    text = text if text in graph.files else _PHP_GLOBAL_PREFIX.sub("", " ".join(text.splitlines()))
    if not text:
        raise UserError(f"The target is empty. {_FORMS}")
    if wired := surely_wired(graph, text):
        return text, wired
    if (routes := similar_routes(graph, text)) is not None and not os.path.lexists(text):
        advice = f"Did you mean:\n{_listed(routes)}" if routes else "`synapses routes` lists those that were found."
        raise TargetNotFound(f"No route was found for `{text}`. {advice}")
    text = _from_another_machine(graph, text) or text
    candidates = _candidates(graph, text)
    if not any(map(is_product_code, candidates)):
        candidates += _inherited(graph, text)
    candidates = _one_per_key(_without_prototypes(graph, candidates))
    if sum(node.kind not in OUTLINE_KINDS for node in candidates) != 1:
        # A setting's name is often that of several constants and keys, and it is what they have in common.
        is_code = any(node.kind not in DATA_KINDS | OUTLINE_KINDS for node in candidates)
        candidates = candidates if is_code else wired_named(graph, text) or candidates
    if not candidates and (printed := _FILE_AND_NAME.fullmatch(text)) and _files(graph, printed[1]):
        return _read(graph, f"{printed[1]}::{printed[2]}")
    if not candidates and PARAMETERS.search(text):
        return _read(graph, PARAMETERS.sub("", text))
    if not candidates:
        raise _absent(graph, text)
    return text, candidates


def _ambiguous(text: str, candidates: list[Node]) -> UserError:
    ordered = sorted(candidates, key=lambda node: node.flags & (TEST | GENERATED))
    return UserError(f"`{text}` is ambiguous. Pass one of these {len(ordered)}:\n{_listed(ordered)}")


def _from_another_machine(graph: Graph, text: str) -> str:
    """The target with the project's own path, if it has an absolute one that is not on this machine; else empty."""
    rest = found[0] if (found := _AFTER_PATH.search(text)) else ""
    written = text.removesuffix(rest)
    path = written.replace("\\", "/")
    if not _ABSOLUTE.match(path) or "\0" in path or os.path.lexists(written):
        return ""
    if Path(path).is_absolute() and graph.path_for(Path(path)) is not None:
        return ""
    from synapses.query.stack_traces import files_ending_like

    files, shared = files_ending_like(graph, path)
    # A file's name alone could be a library's.
    files = [file for file in files if shared > 1 or "/" not in file]
    whole = [file for file in files if path.endswith(f"/{file}")] or files
    return whole[0] + rest if len(whole) == 1 else ""


def _inherited(graph: Graph, text: str) -> list[Node]:
    """`User.full_name` for a method that `User` has from a base: that of the nearest base which has one."""
    match = _OWNER_AND_MEMBER.fullmatch(text)
    members = graph.nodes_named(match[2]) if match else []
    found = []
    for owner in _candidates(graph, match[1])[:_CANDIDATES_SHOWN] if match and members else ():
        of_bases = ([node for node in members if node.parent == base] for base in with_bases(graph, [owner]))
        found += next(filter(None, of_bases), [])
    return found


def _candidates(graph: Graph, text: str) -> list[Node]:
    if text in graph.files:
        return [graph.file_node(text)]
    place, separator, name = text.partition("::")
    if separator and (files := _files(graph, place)):
        return [node for path in files for node in _defined_in(graph, path, name)]
    if match := _WITH_LINE.fullmatch(text):
        return _at_line(graph, match[1], int(match[2])) or definitions_named(graph, text)
    place, _, name = text.rpartition(":")
    if "." in place and name.replace(".", "").isidentifier() and (files := _files(graph, place)):
        return [node for path in files for node in _defined_in(graph, path, name)]
    path = project_path(graph, text)
    if path in graph.files:
        return [graph.file_node(path)]
    folder = [package_node(path)] if path == ROOT or files_under(graph, path) else []
    named = [] if "/" in text or (folder and "\\" in text) else _likeliest(graph, definitions_named(graph, text))
    if folder:
        return folder + [node for node in named if node.kind not in OUTLINE_KINDS]
    if named and named[0].kind not in OUTLINE_KINDS:
        return named
    return [graph.file_node(file) for file in _files(graph, text)] or _modules(graph, path) or named


def _files(graph: Graph, text: str) -> list[str]:
    """The file at that path; else those whose path ends with it; else those that differ only in spelling."""
    path = project_path(graph, text)
    if path in graph.files:
        return [path]
    if _ABSOLUTE.match(text.replace("\\", "/")) or text.startswith(("./", "file://")):
        return [file for file in graph.files if folded(file) == folded(path)]
    ending = f"/{path}"
    return [file for file in graph.files if file.endswith(ending)] or [
        file for file in graph.files if "." in path and folded(file) == folded(path)
    ]


def _modules(graph: Graph, text: str) -> list[Node]:
    """The folders and files that a dotted module name, or the end of a folder's path, could mean."""
    ending = "/" + "/".join(_parts(text))
    folders = [package_node(folder) for folder in graph.derived(all_folders) if f"/{folder}".endswith(ending)]
    return folders + [graph.file_node(path) for path in graph.files if f"/{path}".rpartition(".")[0].endswith(ending)]


def _defined_in(graph: Graph, path: str, name: str) -> list[Node]:
    nodes, parts = graph.nodes_in(path)[1:], _parts(name)
    if exact := [node for node in nodes if node.qualified_name == name]:
        return exact
    if match := _NUMBERED_ID.fullmatch(name):
        return [node for node in nodes if node.qualified_name == match[1]][int(match[2]) - 1 :][:1]
    if match := _WITH_LINE.fullmatch(name):
        line = int(match[2])
        return [node for node in _defined_in(graph, path, match[1]) if node.start_line <= line <= node.end_line]
    return _likeliest(graph, [node for node in nodes if _parts(node.qualified_name)[-len(parts) :] == parts])


def _at_line(graph: Graph, place: str, line: int) -> list[Node]:
    files = _files(graph, place)
    if not files:
        return [node for node in definitions_named(graph, place) if node.start_line <= line <= node.end_line]
    long_enough = [path for path in files if 1 <= line <= graph.file_node(path).end_line]
    if not long_enough:
        raise UserError(f"{files[0]} has no line {line}: its lines are 1 to {graph.file_node(files[0]).end_line}.")
    return [graph.node_at(path, line) for path in long_enough]


def _likeliest(graph: Graph, nodes: list[Node]) -> list[Node]:
    """Code wins over a heading or key, a top-level definition over a field or local, a class over its constructor."""
    nodes = [node for node in nodes if node.kind not in OUTLINE_KINDS] or nodes
    top_level = [node for node in nodes if node.qualified_name == node.name and node.kind not in DATA_KINDS]
    if top_level:
        nodes = [node for node in nodes if node.qualified_name == node.name or node.kind not in DATA_KINDS]
    if any(map(is_product_code, top_level)):
        nodes = [node for node in nodes if graph.node(node.parent or node.id).kind not in CALLABLE_KINDS]
    types = {node.id for node in nodes if node.kind in TYPE_KINDS}
    return [node for node in nodes if not node.flags & CONSTRUCTOR or node.parent not in types]


def _without_prototypes(graph: Graph, nodes: Iterable[Node]) -> list[Node]:
    """A function and the prototype that it implements are one thing."""
    found = list(nodes)
    functions = [node for node in found if node.kind in CALLABLE_KINDS and node.language in ("c", "cpp")]
    edges = (edge for node in functions for edge in graph.outgoing(node.id)) if len(functions) > 1 else ()
    prototypes = {edge.target for edge in edges if edge.kind == EdgeKind.IMPLEMENTS}
    return [node for node in found if node.id not in prototypes]


def _one_per_key(nodes: Iterable[Node]) -> list[Node]:
    """Of overloads, the longest: where only one has a body, that one."""
    longest: dict[str, Node] = {}
    for node in nodes:
        other = longest.setdefault(node.key, node)
        if node.end_line - node.line >= other.end_line - other.line:
            longest[node.key] = node
    return list(longest.values())


def _parts(name: str) -> list[str]:
    plain = _NOT_IN_NAMES.sub("", _GO_RECEIVER.sub(r"\1", name))
    return [part for part in _SEPARATORS.split(plain) if part]


def _module(path: str) -> list[str]:
    parts = _parts(posixpath.splitext(path)[0])
    return parts[:-1] if parts and parts[-1] in _INDEX_FILES else parts


def _is_under_package(node: Node, parts: list[str]) -> bool:
    """Whether the name is the node's as its package offers it, without the file: `db.QuerySet` in `db/query.py`."""
    own = _parts(node.qualified_name)
    package = parts[: -len(own)]
    return bool(package) and parts[-len(own) :] == own and f"/{'/'.join(package)}/" in f"/{node.file}"


def _is_in_declared_namespace(graph: Graph, node: Node, parts: list[str]) -> bool:
    """In C#, Kotlin and the like, the namespace that a file declares need not be spelled by its folders."""
    own = _parts(node.qualified_name)
    if len(parts) <= len(own) or parts[-len(own) :] != own:
        return False
    declarations = filter(None, map(_NAMESPACE.match, graph.lines(node.file)[: node.line]))
    return any((_parts(found[1]) + own)[-len(parts) :] == parts for found in declarations)


def _absent(graph: Graph, text: str) -> UserError:
    place, separator, name = text.partition("::")
    if match := _WITH_LINE.fullmatch(place):
        place = match[1]
    path = project_path(graph, place)
    if path in graph.skipped:
        return UserError(f"{path} is not in the graph. It was skipped: {graph.skipped[path]}.")
    parts = _parts(name if separator else place) or [text]
    similar = [] if "/" in path and not separator else _similar_definitions(graph, parts)
    if not similar or "/" in path:
        by_name = {posixpath.basename(file) for file in graph.files}
        close = get_close_matches(posixpath.basename(path), sorted(by_name), 3, 0.8)
        files = [file for file in graph.files if posixpath.basename(file) in close]
        similar += map(graph.file_node, get_close_matches(path, files[:500], 3, 0))
    # An import path before a name, as in Go's `example.com/shop/cart.Total`.
    similar = similar or _one_per_key(node for node in graph.nodes_named(parts[-1]) if node.parent)
    if not similar:
        return TargetNotFound(f"`{text}` was not found. Use search to find its name. {_FORMS}")
    return TargetNotFound(f"`{text}` was not found. Did you mean:\n{_listed(similar[:_SUGGESTIONS_SHOWN])}")


def _similar_definitions(graph: Graph, parts: list[str]) -> list[Node]:
    wanted = parts[-1].lower()
    letters = set(wanted)
    # difflib is slow, so it sees only names that are about as long and have about the same letters.
    near = {
        name.lower(): name
        for name in graph.names
        if abs(len(name) - len(wanted)) <= 3 and len(letters.symmetric_difference(name.lower())) <= 3
    }
    names = [parts[-1], *(near[name] for name in get_close_matches(wanted, near, 4, 0.7))]
    names += sorted((name for name in graph.names if wanted in name.lower()), key=len)[:4]
    nodes = [node for name in dict.fromkeys(names) for node in graph.nodes_named(name) if node.parent]
    owners = with_bases(graph, graph.nodes_named(parts[-2])[:_CANDIDATES_SHOWN]) if len(parts) > 1 else []
    return _one_per_key(sorted(nodes, key=lambda node: (node.parent not in owners, node.is_test)))


def _listed(nodes: Sequence[Node]) -> str:
    lines = [
        f"- `{node.key}/` (folder)" if node.kind == "package" else f"- `{node.key}` ({node.kind}, line {node.line})"
        for node in nodes[:_CANDIDATES_SHOWN]
    ]
    if len(nodes) > _CANDIDATES_SHOWN:
        lines.append(f"… and {len(nodes) - _CANDIDATES_SHOWN} more. Add the class or the file to narrow it down.")
    return "\n".join(lines)
