"""What code outside the project may use."""

import re
from collections.abc import Iterator, Mapping
from posixpath import basename, dirname

from synapses.graph.graph import Graph
from synapses.languages.catalog import language_named
from synapses.model.graph import DEFERRED, EdgeKind, Node
from synapses.query.direct_uses import is_own_export
from synapses.query.unused.uses import ProjectUses

# Bundlers and frameworks load these by their paths.
_LOADED_BY_PATH = re.compile(
    r"(^|/)(pages|routes|api|middleware|plugins|layouts|composables|bin|public|static|\.\w+)/"
    r"|(^|/)(index|main|mod|page|layout|route|loading|error|not-found|template|middleware|instrumentation|\+[\w.]+)\.\w+$"
    r"|\.(config|stories|d|server|client|worker)\.\w+$"
)
_STEM = re.compile(r"""["/]([\w.-]+?)(?:\.d)?\.[cm]?[jt]sx?["\s]""")
_EXPORTS_ANY_PATH = re.compile(r'"\./[^"]*\*[^"]*"\s*:')
_EXPORTS_ALL = re.compile(r"\s*(export\s+(type\s+)?\*|module\.exports\b|exports\.)")
_IS_A_GO_PROGRAM = re.compile(r"^package main\b", re.MULTILINE)
_ALL_IS_PUBLIC = ("jvm", "csharp", "php", "rust", "ruby")


def public_exports(graph: Graph, uses: ProjectUses, texts: Mapping[str, str]) -> set[int]:
    """Only what is outside any type or function. The public members of a type that is among them are public too."""
    is_application = any(node.kind == "route" and not node.is_test for node in graph.wired_nodes)
    is_gem = any(path.endswith(".gemspec") for path in texts)
    open_files, found = set(_open_script_files(graph, texts)), set[int]()
    for path, file in graph.files.items():
        family = language_named(file.language).family
        if family == "go":
            is_open = "/internal/" not in f"/{path}" and not _IS_A_GO_PROGRAM.search(texts.get(path, ""))
        else:
            is_open = family not in ("python", "typescript") and (family != "ruby" or is_gem)
            is_open = is_open and not (is_application and family in _ALL_IS_PUBLIC)
        if is_open:
            open_files.add(path)
        elif path in open_files or path.endswith("__init__.py"):
            found.update(uses.imported_by.get(graph.file_node(path).id, ()))
            found.update(_python_star_exports(graph, path) if "import *" in texts.get(path, "") else ())
    listings = {node.file: _text_of(graph, node) for node in graph.nodes_named("__all__")}
    for node in uses.nodes.values():
        if node.parent and uses.nodes[node.parent].kind in ("file", "module") and node.kind != "method":
            is_open = node.file in open_files or (node.file.endswith("__init__.py") and not is_application)
            is_default = language_named(node.language).family == "typescript" and _is_default_export(graph, node)
            if (is_open and is_public(node)) or is_default or node.name in listings.get(node.file, ()):
                found.add(node.id)
    return found


def is_public(node: Node) -> bool:
    if node.language == "python":
        return not node.name.startswith("_")
    return node.name[:1].isupper() if node.language == "go" else node.exported


def _open_script_files(graph: Graph, texts: Mapping[str, str]) -> Iterator[str]:
    """The JavaScript and TypeScript files all of whose exports may be used unseen."""
    paths = [path for path, file in graph.files.items() if language_named(file.language).family == "typescript"]
    if not paths:
        return
    manifests = {dirname(path): text for path, text in texts.items() if basename(path) == "package.json"}
    # A manifest names built files, so only their names are compared.
    stems = {folder: set(_STEM.findall(text)) for folder, text in manifests.items()}
    wholly_open = {folder for folder, text in manifests.items() if _EXPORTS_ANY_PATH.search(text)}
    imports = graph.edges_of_kind(EdgeKind.IMPORTS)
    importers = graph.nodes(edge.source for edge in imports)
    imported = {graph.path_of(edge.target) for edge in imports if not importers[edge.source].is_test}
    found = []
    for path in paths:
        package = dirname(path)
        while package and package not in manifests:
            package = dirname(package)
        is_named = basename(path).rpartition(".")[0] in stems.get(package, ())
        if package in wholly_open or is_named or (path not in imported and _LOADED_BY_PATH.search(path)):
            found.append(path)
    scripts = set(paths)
    found += (
        graph.path_of(edge.target)
        for edge in imports
        if edge.flags & DEFERRED and graph.path_of(edge.target) in scripts
    )
    seen = set(found)
    for path in found:
        yield path
        for edge in graph.outgoing(graph.file_node(path).id):
            if edge.kind == EdgeKind.IMPORTS and _EXPORTS_ALL.match(graph.lines(path)[edge.line - 1]):
                found += {graph.path_of(edge.target)} - seen
                seen.add(graph.path_of(edge.target))


def _is_default_export(graph: Graph, node: Node) -> bool:
    """Of a file that nothing imports, as a tool's settings, a page or a handler has."""
    lines = [node.line, *(edge.line for edge in graph.incoming(node.id) if is_own_export(graph, edge))]
    if node.name != "default" and not any("export default" in graph.lines(node.file)[line - 1] for line in lines):
        return False
    return not any(edge.kind == EdgeKind.IMPORTS for edge in graph.incoming(graph.file_node(node.file).id))


def _python_star_exports(graph: Graph, path: str) -> Iterator[int]:
    for edge in graph.outgoing(graph.file_node(path).id):
        if edge.kind == EdgeKind.IMPORTS and "import *" in graph.lines(path)[edge.line - 1]:
            yield from (node.id for node in graph.children(graph.node(edge.target)) if is_public(node))


def _text_of(graph: Graph, node: Node) -> set[str]:
    return set(re.findall(r"\w+", " ".join(graph.lines(node.file)[node.line - 1 : node.end_line])))
