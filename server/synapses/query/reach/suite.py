"""Which definitions are tests, as a runner sees it. Helpers, fakes and set-up code are not."""

import re
from itertools import chain

from synapses.graph.graph import Graph
from synapses.languages.catalog import language_named
from synapses.model.graph import CALLABLE_KINDS, CONSTRUCTOR, TYPE_KINDS, Node
from synapses.model.titled_tests import is_titled_test
from synapses.query.decorators import decorators_of
from synapses.store.whole_graph import count_of_functions, count_of_test_functions, ids_of_test_code

_GO_TEST = re.compile(r"(Test|Example|Fuzz)(?![a-z]|Main$)")
_MARKS_A_TEST = re.compile(
    r"(?:Test|Fact|Theory|TestCase|TestCaseSource|TestMethod|TestFactory|\btest|rstest|test_case)\b"
)
_SET_UP_NAME = re.compile(
    r"(?i:_*(async)?(set_?up|tear_?down)\w*|(before|after)_?(each|all|test|class|suite|setup)?)"
    r"|TestMain|init|Dispose(Async)?|InitializeAsync"
)
_SET_UP_MARK = re.compile(r"autouse\s*=\s*True|\b(Before|After|(OneTime)?(SetUp|TearDown)|\w+(Initialize|Cleanup))")
_NAMED_AS_A_TEST = re.compile(
    r"(?:(?:^|/)(?:test[_-][^/]*|tests|__tests__/[^/]+)|[._-](?:tests?|specs?|cy)"
    r"|[a-z0-9](?:[TC]ests?|Specs?|Suite|IT))\.\w+$|\.(t|bats)$|(?:^|/)tests/[^/]+\.rs$"
)
_FIXTURE = re.compile(r"@[\w.]*\bfixture\b")
_MOST_HELPERS = 2000
_HELPER_FILE = re.compile(r"(^|/)conftest\.py$")


def is_test_case(graph: Graph, node: Node) -> bool:
    if not node.is_test or node.kind not in CALLABLE_KINDS or node.flags & CONSTRUCTOR:
        return False
    known = graph.derived(_none_judged_yet)
    if node.id not in known:
        known[node.id] = _is_run_by_a_runner(graph, node)
    return known[node.id]


def _none_judged_yet(graph: Graph) -> dict[int, bool]:
    return {}


def _is_run_by_a_runner(graph: Graph, node: Node) -> bool:
    family, owner = language_named(node.language).family, graph.node(node.parent)
    if is_titled_test(family, node.signature):
        return True
    if family == "typescript" or owner.kind in CALLABLE_KINDS:
        return False
    if family == "go":
        return bool(_GO_TEST.match(node.name)) and node.file.endswith("_test.go")
    is_named_so = node.name.lower().startswith("test")
    if family == "python":
        is_fixture = node.start_line < node.line and any(map(_FIXTURE.match, decorators_of(graph, node)))
        is_collected = owner.kind not in TYPE_KINDS or graph.node(owner.parent).kind not in CALLABLE_KINDS
        return node.name.startswith("test") and is_collected and not is_fixture and not _HELPER_FILE.search(node.file)
    if is_named_so and family not in ("rust", "csharp"):
        return True
    head = [*graph.lines(node.file)[node.start_line - 1 : node.line - 1], *decorators_of(graph, node)]
    marks = (line for line in map(str.strip, head) if line.startswith(("@", "#[", "[", "* @", "/** @")))
    return any(map(_MARKS_A_TEST.search, marks)) or bool(re.match(r"\w*(TEST|SCENARIO)\w*\(", node.signature))


def is_set_up(graph: Graph, node: Node) -> bool:
    """Whether a runner calls it before or after each test around it."""
    return bool(_SET_UP_NAME.fullmatch(node.name)) or any(map(_SET_UP_MARK.search, decorators_of(graph, node)))


def is_named_as_a_test(path: str) -> bool:
    """Whether some runner would load the file, even if no single test can be told apart in it."""
    return path.endswith("_test.go") if path.endswith(".go") else bool(_NAMED_AS_A_TEST.search(path))


def suite_size(graph: Graph) -> int:
    """Roughly how many tests there are. Get it with `graph.derived`."""
    return count_of_test_functions(graph.reader.connection)


def share_of_test_functions(graph: Graph) -> float:
    """Among all functions. Get it with `graph.derived`."""
    return graph.derived(suite_size) / max(count_of_functions(graph.reader.connection), 1)


def may_have_tests(graph: Graph) -> bool:
    """A folder named `test` may hold only helpers. Get it with `graph.derived`."""
    ids = ids_of_test_code(graph.reader.connection, _MOST_HELPERS)
    if len(ids) == _MOST_HELPERS:
        return True
    # One by one, since the first is mostly enough. Unsaved text may have added some, or taken some away.
    saved = (node for node_id in ids for node in graph.nodes([node_id]).values())
    nodes = chain(saved, graph.nodes(row[0] for row in graph.overlay.nodes).values())
    return any(node.is_test and (is_test_case(graph, node) or is_named_as_a_test(node.file)) for node in nodes)


def tests_in(graph: Graph, path: str) -> list[Node]:
    return [node for node in graph.nodes_in(path) if is_test_case(graph, node)]


def ancestors_of(graph: Graph, node: Node) -> list[Node]:
    """Innermost first, down to the file."""
    found = []
    while node.parent:
        found.append(node := graph.node(node.parent))
    return found
