"""The map of a project or a folder: its packages, what each depends on, and their key symbols."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from math import sqrt
from typing import NamedTuple

from synapses.graph.algorithms import page_rank
from synapses.graph.graph import Graph
from synapses.model.cancellation import stop_if_cancelled
from synapses.model.graph import CALLABLE_KINDS, GENERATED, TEST, TYPE_KINDS, Node, file_node_id
from synapses.query.endpoints import handlers_of
from synapses.query.folders import ROOT, files_under, folder_of
from synapses.store.use_counts import using_file_counts

_FILES_SEARCHED_FOR_SYMBOLS = 5
_LARGEST_SHARE = 0.45
_LARGEST_BACK_END = 0.15
_FILES_OF_A_SMALL_BACK_END = 60


class Package(NamedTuple):
    name: str
    """`folder/` with all that is under it, `folder/*` for only its own files, or a file."""
    files: list[str]
    """The most central first."""
    uses: list[tuple[str, int]]
    """Other packages, with the number of edges to each; most first."""
    used_by: list[tuple[str, int]]


def packages_of(graph: Graph, folder: str = ROOT, wanted: int = 20) -> list[Package]:
    """The folder cut into about `wanted` packages, the most central first."""
    known = graph.derived(_Known).packages
    if (folder, wanted) not in known:
        known[folder, wanted] = _packages_of(graph, folder, wanted)
    return list(known[folder, wanted])


def key_symbols(graph: Graph, package: Package, limit: int) -> list[Node]:
    """The types and functions that most other files use, from the package's most central files."""
    known = graph.derived(_Known).symbols
    paths = package.files[:_FILES_SEARCHED_FOR_SYMBOLS]
    known.update({path: _weighted_symbols(graph, path) for path in paths if path not in known})
    found = sorted((item for path in paths for item in known[path]), key=lambda item: -item[0])
    return list({node.key: node for _, node in found}.values())[:limit]


def file_ranks(graph: Graph) -> dict[str, float]:
    """PageRank over the files. Get it with `graph.derived`."""
    files, dependencies = graph.files, graph.file_dependencies
    stop_if_cancelled()
    return page_rank(
        files,
        {pair: count**0.5 for pair, count in dependencies.items() if pair[0] in files and pair[1] in files},
    )


class _Known:
    """What has been worked out for one state of the code."""

    def __init__(self, graph: Graph) -> None:
        self.packages: dict[tuple[str, int], list[Package]] = {}
        self.symbols: dict[str, list[tuple[float, Node]]] = {}


def _packages_of(graph: Graph, folder: str, wanted: int) -> list[Package]:
    ranks = graph.derived(file_ranks)

    def centrality(paths: Sequence[str]) -> float:
        """The 1 that every file has says only that it exists, which would put translations and documents first."""
        stop_if_cancelled()
        return sum(ranks[path] - 0.99 for path in paths)

    def weight(paths: Sequence[str]) -> float:
        return sqrt(len(paths) * centrality(paths))

    groups = _grouped(
        "" if folder == ROOT else f"{folder}/", files_under(graph, folder), wanted, weight, _serving_files(graph)
    )
    owners = {path: name for name, files in groups.items() for path in files}
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    used_by: dict[str, Counter[str]] = defaultdict(Counter)
    for (source, target), count in graph.file_dependencies.items():
        stop_if_cancelled()
        user, used = owners.get(source), owners.get(target)
        if user != used:
            user, used = user or f"{folder_of(source)}/", used or f"{folder_of(target)}/"
            uses[user][used] += count
            used_by[used][user] += count
    packages = [
        Package(
            name, sorted(files, key=lambda path: -ranks[path]), uses[name].most_common(), used_by[name].most_common()
        )
        for name, files in groups.items()
    ]
    return sorted(packages, key=lambda package: (-centrality(package.files), package.name))


def _weighted_symbols(graph: Graph, path: str) -> list[tuple[float, Node]]:
    file_id, found = graph.files[path].id, []
    users = using_file_counts(graph.reader.connection, file_id)
    for node in graph.nodes_in(path)[1:]:
        outermost = node.parent == file_node_id(file_id) or graph.node(node.parent).kind == "module"
        if outermost and node.kind in TYPE_KINDS | CALLABLE_KINDS and not node.flags & (TEST | GENERATED):
            weight = (users.get(node.id, 0) + 0.5 * node.exported) * (2 + node.end_line - node.line) ** 0.3
            found.append((weight, node))
    return found


def _grouped(
    prefix: str, files: Sequence[str], wanted: int, weigh: Callable[[Sequence[str]], float], serving: set[str]
) -> dict[str, list[str]]:
    """Splits the weightiest folder again and again, for as long as the parts are not too many.

    One that has much of the weight is split even so, or a few small folders beside `src/` would keep it whole.
    """
    groups = _split(prefix, files)
    while len(groups) == 1 and (only := next(iter(groups))).endswith("/"):
        groups = _split(only, files)
    if len(groups) == 1 or len(files) <= wanted:
        return {path: [path] for path in files}
    # Nothing imports a back end, which gives it little weight however much it does.
    while back_end := next(
        (name for name, paths in groups.items() if _is_large_back_end(name, paths, files, serving)), ""
    ):
        groups |= _split(back_end, groups.pop(back_end))
    unsplit = {name for name in groups if name.endswith("/")}
    while unsplit:
        largest = max(sorted(unsplit), key=lambda name: weigh(groups[name]))
        unsplit.remove(largest)
        parts = _split(largest, groups[largest])
        beside = 0 if weigh(groups[largest]) > _LARGEST_SHARE * weigh(files) else len(groups)
        if beside >= wanted:
            break
        if list(parts) != [f"{largest}*"] and beside + len(parts) <= 2 * wanted:
            del groups[largest]
            groups |= parts
            unsplit |= {name for name in parts if name.endswith("/")}
    return groups


def _is_large_back_end(name: str, paths: Sequence[str], files: Sequence[str], serving: set[str]) -> bool:
    is_large = len(paths) > max(_LARGEST_BACK_END * len(files), _FILES_OF_A_SMALL_BACK_END)
    return name.endswith("/") and is_large and not serving.isdisjoint(paths)


def _serving_files(graph: Graph) -> set[str]:
    routes = [node for node in graph.wired_nodes if node.kind == "route" and not node.is_test]
    return {one.file for route in routes for one in handlers_of(graph, route) or [route]}


def _split(prefix: str, files: Sequence[str]) -> dict[str, list[str]]:
    stop_if_cancelled()
    groups = defaultdict(list)
    for path in files:
        child, slash, _ = path.removeprefix(prefix).partition("/")
        groups[f"{prefix}{child}/" if slash else f"{prefix}*"].append(path)
    return dict(groups)
