"""Finds the code that a record is about, wherever it has gone, and tells whether it is still what it was.

Staleness is never stored. It is worked out for each state of the code, so one branch cannot mark another's records.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from posixpath import basename
from zlib import crc32

from synapses.extract.search_terms import terms
from synapses.graph.graph import Graph
from synapses.knowledge.store.model import CodeState, Place
from synapses.knowledge.wording import files_that_may_hold, nameless_hash, wording_of
from synapses.model.graph import CALLABLE_KINDS, Node
from synapses.query.folders import ROOT, all_folders, files_under, package_node

_SKETCH_SIZE = 24
_PARTS_SAMPLED = 5
_SAME_CODE = 0.5
"""The share of word pairs in common from which code under a new name counts as the old code, edited."""
_RELATED_CODE = 0.25
_DISTINCTIVE_SKETCH = 5
_MAX_LOOKALIKES = 40
_TOO_MANY = "*"
"""Among the lookalikes: there were too many in other files to list."""
_COMMON_IN_NAMES = {"error", "exception", "default", "max", "min", "base"}
_COMMON_VALUE = re.compile(r"\W*(\d{0,2}|10*|true|false|none|null|nil|\w+\(\))\W*")
_WORD = re.compile(r"\w+")


def follow(graph: Graph, target: str, states: Sequence[CodeState]) -> Place:
    known = graph.derived(_places)
    question = (target, *states)
    if question not in known:
        node = _in_place(graph, states) or _elsewhere(graph, states)
        known[question] = Place(
            target, node.key if node else target, node, not (node and _is_vouched(graph, node, states))
        )
    return known[question]


def code_state_of(graph: Graph, node: Node, *, vouched: bool = True) -> CodeState:
    """What must be remembered of the node to find it again."""
    sketch = _sketch(graph, node)
    twins = graph.nodes_with_fingerprint(node.fingerprint) if node.fingerprint else []
    if node.parent:
        similar = _namesakes(graph, anchor_name(node)) + _similar_in(graph, node.file, node.kind, sketch, _RELATED_CODE)
    else:
        similar = _holders_of(graph, node.kind, sketch)
    others = sorted({other.key for other in twins + similar} - {node.key})
    if len(others) > _MAX_LOOKALIKES:
        others = [_TOO_MANY, *(key for key in others if key.startswith(f"{node.file}::"))]
    state = CodeState(node.key, node.file, anchor_name(node), node.kind, node.fingerprint, sketch, (*others,), vouched)
    return state._replace(wordings=(wording,)) if (wording := wording_of(graph, node)) else state


def nodes_at(graph: Graph, key: str, file: str, kind: str) -> list[Node]:
    """Several, for overloads."""
    if kind == "package":
        return [package_node(key)] if key == ROOT or files_under(graph, key) else []
    if file not in graph.files:
        return []
    by_key = graph.derived(_nodes_by_file_and_key)
    if file not in by_key:
        by_key[file] = {}
        for node in graph.nodes_in(file):
            by_key[file].setdefault(node.key, []).append(node)
    return by_key[file].get(key, [])


def anchor_name(node: Node) -> str:
    return node.qualified_name if node.parent else basename(node.file)


def _is_vouched(graph: Graph, node: Node, states: Sequence[CodeState]) -> bool:
    for seen in states:
        if seen.vouched and (node.fingerprint == seen.fingerprint or _is_only_renamed(graph, node, seen)):
            wording = wording_of(graph, node) if seen.wordings else None
            if wording is None or any(wording.spacing_hash == earlier.spacing_hash for earlier in seen.wordings):
                return True
    return False


def _is_only_renamed(graph: Graph, node: Node, seen: CodeState) -> bool:
    """For code that mentions its own name, such as a recursive function."""
    hashes = {wording.nameless_hash for wording in seen.wordings} - {0}
    if not hashes or not node.parent or node.qualified_name == seen.name:
        return False
    return any(nameless_hash(graph, node, former) in hashes for former in ("", seen.name))


def _in_place(graph: Graph, states: Sequence[CodeState]) -> Node | None:
    found = [(node, seen) for seen in states for node in nodes_at(graph, seen.key, seen.file, seen.kind)]
    if unchanged := [node for node, _ in found if _is_vouched(graph, node, states)]:
        return unchanged[0]
    if len(found) > 1:
        found.sort(key=lambda pair: -_similarity(_sketch(graph, pair[0]), pair[1].sketch))
    return found[0][0] if found else None


def _elsewhere(graph: Graph, states: Sequence[CodeState]) -> Node | None:
    """A guess between two candidates would put the record on the wrong code, so it is not made."""
    for search in (_same_code, _renamed_throughout, _edited_code):
        for seen in states:
            for candidates in search(graph, seen):
                new = {node.key: node for node in candidates if _could_be(graph, node, seen)}
                if len(new) == 1:
                    return new.popitem()[1]
    return None


def _same_code(graph: Graph, seen: CodeState) -> list[list[Node]]:
    """Nodes with the same fingerprint, in groups from the likeliest to the least."""
    twins = graph.nodes_with_fingerprint(seen.fingerprint) if seen.fingerprint else []
    owner, _, name = seen.name.rpartition(".")
    tests: list[Callable[[Node], bool]] = [
        lambda node: anchor_name(node) == seen.name,
        lambda node: node.file == seen.file and node.name == name,
        lambda node: node.file == seen.file and node.qualified_name.rpartition(".")[0] == owner,
        lambda node: node.name == name,
        lambda node: seen.kind == "file" or _is_distinctive(seen) or _is_no_coincidence(graph, node, name),
    ]
    return [list(filter(test, twins)) for test in tests]


def _is_distinctive(seen: CodeState) -> bool:
    return seen.sketch.count("\n") + 1 >= _DISTINCTIVE_SKETCH


def _is_no_coincidence(graph: Graph, node: Node, former_name: str) -> bool:
    """Many short definitions are the same by chance. A related name, a member or an uncommon value says otherwise."""
    if node.kind in CALLABLE_KINDS:
        return False
    if set(terms(node.name).split()).intersection(terms(former_name).split()) - _COMMON_IN_NAMES:
        return True
    value = graph.lines(node.file)[node.line - 1].partition("=")[2]
    return bool(graph.children(node)) or not _COMMON_VALUE.fullmatch(value.lower())


def _renamed_throughout(graph: Graph, seen: CodeState) -> list[list[Node]]:
    wording = next((wording for wording in seen.wordings if wording.nameless_hash), None)
    paths = files_that_may_hold(graph, wording) if wording else []
    nodes = (node for path in paths for node in graph.nodes_in(path) if _same_sort(node.kind, seen.kind))
    return [[node for node in nodes if _is_only_renamed(graph, node, seen)]]


def _edited_code(graph: Graph, seen: CodeState) -> list[list[Node]]:
    if seen.kind in ("file", "package"):
        return [_holders_of(graph, seen.kind, seen.sketch)]
    name = seen.name.rpartition(".")[2]
    renamed = _similar_in(graph, seen.file, seen.kind, seen.sketch, _SAME_CODE) if seen.file in graph.files else []
    moved = [
        node
        for node in _namesakes(graph, seen.name)
        if _could_be(graph, node, seen) and _similarity(_sketch(graph, node), seen.sketch) >= _RELATED_CODE
    ]
    return [[node for node in renamed if node.name == name], moved, renamed if _is_distinctive(seen) else []]


def _could_be(graph: Graph, node: Node, seen: CodeState) -> bool:
    if node.key in seen.lookalikes or not _same_sort(node.kind, seen.kind):
        return False
    if _TOO_MANY in seen.lookalikes and node.file != seen.file:
        return bool(node.parent) and seen.file not in graph.files and basename(node.file) == basename(seen.file)
    return True


def _same_sort(kind: str, other: str) -> bool:
    return kind == other or (kind in CALLABLE_KINDS and other in CALLABLE_KINDS)


def _namesakes(graph: Graph, name: str) -> list[Node]:
    return [node for node in graph.nodes_named(name.rpartition(".")[2]) if node.qualified_name == name]


def _similar_in(graph: Graph, file: str, kind: str, sketch: str, threshold: float) -> list[Node]:
    alike = (node for node in graph.nodes_in(file)[1:] if _same_sort(node.kind, kind))
    return [node for node in alike if _similarity(_sketch(graph, node), sketch) >= threshold]


def _holders_of(graph: Graph, kind: str, sketch: str) -> list[Node]:
    """The files that define most of the sampled names, or the folders that hold most of the sampled files."""
    parts = sketch.split("\n") if sketch else []
    if kind == "package":
        folders = graph.derived(all_folders)
        held = Counter(folder for folder in folders for part in parts if f"{folder}/{part}" in graph.files)
    else:
        held = Counter(file for part in parts for file in {node.file for node in _namesakes(graph, part)})
    most = [path for path, count in held.items() if 2 * count > len(parts)]
    return [package_node(path) if kind == "package" else graph.file_node(path) for path in most]


def _sketch(graph: Graph, node: Node) -> str:
    """Of a folder, some of its files; of a file, some of its definitions; else the lowest hashes of its word pairs."""
    if node.kind == "package":
        inside = [path[len(node.file) + 1 :] for path in files_under(graph, node.file) if node.file != ROOT]
        return "\n".join(sorted(inside, key=lambda path: (path.count("/"), -len(path)))[:_PARTS_SAMPLED])
    if not node.parent:
        largest = sorted(graph.children(node), key=lambda child: child.line - child.end_line)
        return "\n".join(child.qualified_name for child in largest[:_PARTS_SAMPLED])
    known = graph.derived(_sketches)
    if node.id not in known:
        text = "\n".join(graph.lines(node.file)[node.line - 1 : node.end_line])
        words = [word for word in _WORD.findall(text) if word != node.name]
        hashes = sorted({crc32(f"{first} {second}".encode()) >> 8 for first, second in pairwise(words)})
        known[node.id] = "\n".join(f"{value:06x}" for value in hashes[:_SKETCH_SIZE])
    return known[node.id]


def _similarity(sketch: str, other: str) -> float:
    """An estimate of the share of word pairs that two pieces of code have in common."""
    ours, theirs = set(sketch.split()), set(other.split())
    lowest = sorted(ours | theirs)[:_SKETCH_SIZE]
    return len(ours.intersection(lowest, theirs)) / len(lowest) if lowest else 0


def _places(_: Graph) -> dict[tuple[object, ...], Place]:
    return {}


def _sketches(_: Graph) -> dict[int, str]:
    return {}


def _nodes_by_file_and_key(_: Graph) -> dict[str, dict[str, list[Node]]]:
    return {}
