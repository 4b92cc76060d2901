"""The map of a folder: its packages, with entry points first and what they rest on below."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise
from posixpath import basename, commonpath, dirname

from synapses.editor.drawings import LABEL_LENGTH, TESTS, Drawing, DrawnEdge, DrawnNode
from synapses.editor.symbols import Spot
from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, EdgeKind
from synapses.query.folders import ROOT, files_of_tests, files_under
from synapses.query.overview import file_ranks, packages_of
from synapses.render.text import counted, shorten
from synapses.rules.cycles import cyclic_components
from synapses.rules.violation import Violation
from synapses.workspace.workspace import Workspace

MAX_PACKAGES = 20
_PACKAGES_WANTED = 12
_PARTS_OF_A_BACK_END = 6
# A real project's packages nearly all touch each other. Past this many arrows, each keeps its heaviest in and out.
_MAIN_ARROWS = 16

Ends = tuple[str, str]


def package_map(workspace: Workspace, graph: Graph, folder: str) -> Drawing:
    """`folder/*` stands for only the folder's own files."""
    packages = _packages(graph, folder)
    owner = _owners(packages)
    weights = _weights(graph, owner)
    edges: dict[Ends, DrawnEdge] = {}
    for found in workspace.rules.report(graph).violations:
        for site, target in _broken_links(graph, found):
            ends = owner.get(site.file, ""), owner.get(target, "")
            if ends in weights:
                edges.setdefault(ends, DrawnEdge(*ends, f"{found.rule}: {found.message}", site, violation=True))

    joined = {name for ends in weights for name in ends}
    central = [name for name in packages if name != TESTS and (name in joined or not joined)][:MAX_PACKAGES]
    shown = {*central, *(name for ends in edges for name in ends), *({TESTS} & packages.keys())}
    weights = Counter({ends: weight for ends, weight in weights.items() if shown.issuperset(ends)})
    entries = {owner[path] for path in _files_with_entry_points(graph) if path in owner} - {TESTS}
    # An arrow that breaks a rule must not decide the order: it should be seen to run against it.
    order = _top_down(shown, entries, {ends: weight for ends, weight in weights.items() if ends not in edges})
    edges = _arrows(weights, len(edges)) | edges

    top = commonpath([dirname(name.rstrip("/")) for name in shown - {TESTS}] or [folder])
    nodes = [_drawn_package(name, packages[name], top, name in entries) for name in order]
    note = f"{_what_is_shown(len(shown), packages.keys() - shown, joined)} Click to open, double-click to go inside."
    return Drawing(top or workspace.name, note, nodes, list(edges.values()), dirname(folder))


def _what_is_shown(shown: int, left_out: set[str], joined: set[str]) -> str:
    if left_out & joined:
        return f"The {shown} most central of {shown + len(left_out)} parts."
    return f"{counted(shown, 'part')}{f', without {len(left_out)} that nothing joins' * bool(left_out)}."


def _packages(graph: Graph, folder: str) -> dict[str, list[str]]:
    """The files of each, the most central package first. All tests are one, unless there is nothing else."""
    if basename(folder) == "*":
        own = [path for path in files_under(graph, dirname(folder) or ROOT) if dirname(path) == dirname(folder)]
        ranks = graph.derived(file_ranks)
        packages = {path: [path] for path in sorted(own, key=lambda path: -ranks[path])}
    else:
        packages = _with_back_ends_opened(graph, _files_by_package(graph, folder or ROOT, _PACKAGES_WANTED))
    tests = files_of_tests(graph, (path for files in packages.values() for path in files))
    rest = {name: own for name, files in packages.items() if (own := [path for path in files if path not in tests])}
    return rest | {TESTS: sorted(tests)} if rest and tests else packages


def _files_by_package(graph: Graph, folder: str, wanted: int) -> dict[str, list[str]]:
    return {package.name: package.files for package in packages_of(graph, folder, wanted)}


def _with_back_ends_opened(graph: Graph, packages: dict[str, list[str]]) -> dict[str, list[str]]:
    """Nothing imports a back end, so it would be one box under the many of a front end that sends it requests."""
    owner = _owners(packages)
    requests = [edge for edge in graph.edges_of_kind(EdgeKind.SENDS) if not graph.node(edge.source).is_test]
    ends = {(owner.get(graph.path_of(edge.source)), owner.get(graph.path_of(edge.target))) for edge in requests}
    back_ends = [target for source, target in ends if source and target and source != target and target.endswith("/")]
    opened: dict[str, list[str]] = {}
    for name, files in packages.items():
        opened |= _files_by_package(graph, name[:-1], _PARTS_OF_A_BACK_END) if name in back_ends else {name: files}
    drawn = {name for pair in _weights(graph, _owners(opened)) for name in pair} if back_ends else set()
    return opened if len(drawn) <= MAX_PACKAGES else packages


def _owners(packages: Mapping[str, list[str]]) -> dict[str, str]:
    return {path: name for name, files in packages.items() for path in files}


def _weights(graph: Graph, owner: Mapping[str, str]) -> Counter[Ends]:
    """A request counts too: it is all that joins a front end to its server."""
    by_file = Counter(graph.file_dependencies)
    by_file.update((graph.path_of(e.source), graph.path_of(e.target)) for e in graph.edges_of_kind(EdgeKind.SENDS))
    weights: Counter[Ends] = Counter()
    for (source, target), count in by_file.items():
        if source in owner and target in owner and owner[source] != owner[target]:
            weights[owner[source], owner[target]] += count
    return weights


def _files_with_entry_points(graph: Graph) -> set[str]:
    mains = [node for name in ("main", "Main") for node in graph.nodes_named(name) if node.kind in CALLABLE_KINDS]
    # Elsewhere than in C#, `Main` is mostly a component.
    mains = [node for node in mains if node.name == "main" or node.language == "csharp"]
    return {node.file for node in (*mains, *(node for node in graph.wired_nodes if node.kind == "route"))}


def _top_down(names: Iterable[str], entries: set[str], weights: Mapping[Ends, int]) -> list[str]:
    """Again and again, the one that the rest use least for what it uses of them. An arrow points up only in a cycle."""
    rest, order = set(names), []
    cycles = cyclic_components({name: [used for user, used in weights if user == name] for name in rest})

    def cycle_of(name: str) -> str:
        return cycles.get(name, name)

    between_cycles = [(user, cycle_of(used)) for user, used in weights if cycle_of(user) != cycle_of(used)]

    def standing(name: str) -> tuple[bool, float, bool, str]:
        must_wait = any(user in rest and used == cycle_of(name) for user, used in between_cycles)
        used = sum(weights.get((other, name), 0) for other in rest)
        uses = sum(weights.get((name, other), 0) for other in rest)
        return must_wait, used / (uses + 1), name not in entries, name

    while rest:
        order.append(min(rest, key=standing))
        rest.remove(order[-1])
    return order


def _arrows(weights: Counter[Ends], drawn: int) -> dict[Ends, DrawnEdge]:
    arrows, left, reached = {}, set(), set()
    joined_by_code = {name for ends in weights if TESTS not in ends for name in ends}
    for (source, target), weight in weights.most_common():
        if source == TESTS:
            # Tests use everything, which says nothing of the design.
            minor = TESTS in left and target in joined_by_code
        else:
            is_first = source not in left or target not in reached
            minor = drawn >= _MAIN_ARROWS and (not is_first or weights[target, source] > weight)
            reached |= set() if minor else {target}
        if not minor:
            left.add(source)
            drawn += 1
        label = f"{_spoken(source)} uses {_spoken(target)} {counted(weight, 'time')}"
        arrows[source, target] = DrawnEdge(source, target, label, weight=weight, minor=minor)
    return arrows


def _spoken(name: str) -> str:
    return "Test code" if name == TESTS else name.replace("/*", "/ files") if name != "*" else "top-level files"


def _drawn_package(name: str, files: list[str], top: str, is_entry: bool) -> DrawnNode:
    detail = f"{_spoken(name)}: {counted(len(files), 'file')}" + ", with routes or a main function" * is_entry
    if name == TESTS:
        return DrawnNode(name, "Tests", detail, "test", Spot(commonpath(files)))
    label = _spoken(f"{basename(top)}/*" if top and name == f"{top}/*" else name.removeprefix(f"{top}/"))
    if not name.endswith(("/", "*")):
        return DrawnNode(
            name, shorten(label, LABEL_LENGTH), name, "entry" if is_entry else "code", Spot(name), "", name
        )
    role = "entry" if is_entry else "package"
    return DrawnNode(name, shorten(label, LABEL_LENGTH), detail, role, Spot(name.rstrip("/*")), folder=name.rstrip("/"))


def _broken_links(graph: Graph, violation: Violation) -> list[tuple[Spot, str]]:
    """Each site of a violation, with the file that it depends on."""
    sites = [Spot(*step[:4]) for step in violation.chain] or [Spot(violation.file, violation.line, violation.column)]
    links = [(site, following.file) for site, following in pairwise(sites)]
    last = sites[-1]
    edges = graph.edges_on_line(last.file, last.line) if last.file in graph.files else []
    if at_line := [edge for edge in edges if edge.kind != EdgeKind.DATA_FLOWS]:
        nearest = min(at_line, key=lambda edge: abs(edge.column - last.column))
        links.append((last, graph.path_of(nearest.target)))
    return links
