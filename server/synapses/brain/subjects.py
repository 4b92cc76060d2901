"""Which code a model may be shown, and the keys under which its notes are cached.

A key comes from content that the graph already holds, so making one reads no file.
"""

from hashlib import blake2b

from synapses.graph.graph import Graph
from synapses.knowledge.phase import fan_of
from synapses.languages.catalog import language_named
from synapses.model.graph import CALLABLE_KINDS, GENERATED, TYPE_KINDS, Node, SourceFile

SYMBOL_KINDS = CALLABLE_KINDS | TYPE_KINDS
EMBEDDED_KINDS = SYMBOL_KINDS | {"section"}
COMPLEX_SCORE = 10
COMPLEX_LINES = 30


def key_of(*parts: object) -> bytes:
    return blake2b(ascii(parts).encode(), digest_size=16).digest()


def symbol_key(node: Node, *purpose: str) -> bytes:
    # The fingerprint starts after the name. Before it may stand a return type and a doc comment.
    before = "".join(f"{node.signature}{node.summary}".split())
    return key_of(*purpose, node.language, node.kind, node.qualified_name, before, node.fingerprint)


def package_key(graph: Graph, folder: str, model: str) -> bytes:
    digests = graph.derived(_folder_digests)
    if folder not in digests:
        digests[folder] = key_of([(file.path, file.digest) for file in files_under(graph, folder)])
    return key_of("package", model, folder, digests[folder])


def is_symbol(node: Node, kinds: frozenset[str] = SYMBOL_KINDS) -> bool:
    return node.kind in kinds and not node.flags & GENERATED and may_show(node.language)


def may_show(language: str) -> bool:
    return not language_named(language).holds_secrets


def files_under(graph: Graph, folder: str) -> list[SourceFile]:
    prefix = f"{folder}/" if folder else ""
    return [file for path, file in graph.files.items() if path.startswith(prefix) and may_show(file.language)]


def is_complex(graph: Graph, node: Node) -> bool:
    """Long, or well connected."""
    return node.end_line - node.line + 1 >= COMPLEX_LINES or fan_of(graph, node).complexity >= COMPLEX_SCORE


def _folder_digests(graph: Graph) -> dict[str, bytes]:
    """Filled as folders are asked about."""
    return {}
