"""Which definitions are tests, as a runner sees it. Helpers, fakes and set-up code are not."""

import re

from synapses.graph.graph import Graph
from synapses.languages.catalog import language_named
from synapses.model.graph import CALLABLE_KINDS, CONSTRUCTOR, TYPE_KINDS, Node
from synapses.query.decorators import decorators_of

_GO_TEST = re.compile(r"(Test|Example|Fuzz)(?![a-z]|Main$)")
_MARKS_A_TEST = re.compile(
    r"(?:Test|Fact|Theory|TestCase|TestCaseSource|TestMethod|TestFactory|\btest|rstest|test_case)\b"
)
_HELPER_FILE = re.compile(r"(^|/)conftest\.py$")
# A test of these is a call with a title, whose node has the call for its signature.
_TITLED = re.compile(
    r"""(?:\w+\.)*?(?:[fx]?it|x?test|specify|example|scenario|its|Run)\b[\w.]*(?:[(`]| ["'{]| do\b|$)"""
)
_TITLED_FAMILIES = ("typescript", "ruby", "go")


def is_test_case(graph: Graph, node: Node) -> bool:
    if not node.is_test or node.kind not in CALLABLE_KINDS or node.flags & CONSTRUCTOR:
        return False
    family, owner = language_named(node.language).family, graph.node(node.parent)
    if family in _TITLED_FAMILIES and node.kind == "function" and is_titled(node):
        return True
    if family == "typescript" or owner.kind in CALLABLE_KINDS:
        return False
    if family == "go":
        return bool(_GO_TEST.match(node.name)) and node.file.endswith("_test.go")
    is_named_so = node.name.lower().startswith("test")
    if family == "python":
        is_fixture = node.start_line < node.line and any("fixture" in each for each in decorators_of(graph, node))
        is_collected = owner.kind not in TYPE_KINDS or graph.node(owner.parent).kind not in CALLABLE_KINDS
        return node.name.startswith("test") and is_collected and not is_fixture and not _HELPER_FILE.search(node.file)
    if is_named_so and family not in ("rust", "csharp"):
        return True
    head = [*graph.lines(node.file)[node.start_line - 1 : node.line - 1], *decorators_of(graph, node)]
    marks = (line for line in map(str.strip, head) if line.startswith(("@", "#[", "[", "* @", "/** @")))
    return any(map(_MARKS_A_TEST.search, marks)) or bool(re.match(r"\w*(TEST|SCENARIO)\w*\(", node.signature))


def is_titled(node: Node) -> bool:
    """Whether it is an `it`, an example or a subtest, and not a definition that has a name."""
    return bool(_TITLED.match(node.signature)) and not node.signature.startswith(f"{node.name}(")


def tests_in(graph: Graph, path: str) -> list[Node]:
    return [node for node in graph.nodes_in(path) if is_test_case(graph, node)]


def ancestors_of(graph: Graph, node: Node) -> list[Node]:
    """Innermost first, down to the file."""
    found = []
    while node.parent:
        found.append(node := graph.node(node.parent))
    return found
