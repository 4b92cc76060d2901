"""The calls that reach a function as a value. All are possible ones, worked out when asked for and within bounds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from synapses.function_values.starts import is_mention_as_value, is_value
from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, POSSIBLE, Edge, EdgeKind, Node

if TYPE_CHECKING:
    from synapses.function_values.code import Spot
    from synapses.function_values.flow import Flow

_MOST_FUNCTIONS_OF_A_QUESTION = 40
_MOST_CALLERS_READ = 20


class ValueCall(NamedTuple):
    edge: Edge
    passed_in: str
    passed_on_line: int

    @property
    def passed_at(self) -> str:
        return f"{self.passed_in}:{self.passed_on_line}"


class FoundCalls(NamedTuple):
    calls: list[ValueCall]
    cut_short: list[Node]
    """The functions whose search met a bound, so that more calls may reach them."""


def value_calls_of(graph: Graph, nodes: Iterable[Node]) -> list[ValueCall]:
    """Quick enough for every answer about these definitions."""
    candidates = [node for node in nodes if node.kind in CALLABLE_KINDS][:_MOST_FUNCTIONS_OF_A_QUESTION]
    functions = tuple(node for node in candidates if is_value(graph, node))
    known = graph.derived(_no_answers_yet)
    if functions and functions not in known:
        flow = _flow(graph, characters=200_000, steps=2_000, for_each=1_000, finds_callees=False)
        known[functions] = _followed(flow, functions).calls
    return known.get(functions, [])


def all_value_calls(graph: Graph) -> FoundCalls:
    """Get it with `graph.derived`. Product code comes first, so that a large project's bounds leave out tests."""
    named = {edge.target for edge in graph.edges_of_kind(EdgeKind.REFERENCES) if is_mention_as_value(edge)}
    callables = {node.id: node for node in graph.all_nodes() if node.kind in CALLABLE_KINDS}
    # Only one that is decorated or local can be a value with no edge to show it.
    unnamed = (node for node in callables.values() if node.start_line < node.line or node.parent in callables)
    named.update(node.id for node in unnamed if not node.is_test and is_value(graph, node))
    functions = [node for node in callables.values() if node.id in named]
    flow = _flow(graph, characters=8_000_000, steps=60_000, for_each=200, finds_callees=False)
    return _followed(flow, sorted(functions, key=lambda node: node.is_test))


class ValueCallSearch:
    """For a walk backwards from some code. It also follows the functions without a name that call that code."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._flow = _flow(graph, characters=1_500_000, steps=30_000, for_each=1_000, finds_callees=True)
        self._unnamed: dict[Spot, set[Node]] = defaultdict(set)

    def add(self, node: Node) -> None:
        if node.kind not in CALLABLE_KINDS:
            return
        self._flow.follow(node)
        calls = [edge for edge in self._graph.incoming(node.id) if edge.kind == EdgeKind.CALLS]
        for edge in calls[:_MOST_CALLERS_READ]:
            if not self._graph.node(edge.source).is_test and (written := self._flow.unnamed_function_around(edge)):
                self._unnamed[written].add(node)
                self._flow.follow(written)
        self._flow.run()

    def found(self) -> Iterator[ValueCall]:
        for function, calls in list(self._flow.calls.items()):
            targets = [function] if isinstance(function, Node) else sorted(self._unnamed.get(function, ()))
            for target in targets:
                yield from _value_calls(target, calls)


def _flow(graph: Graph, *, characters: int, steps: int, for_each: int, finds_callees: bool) -> "Flow":
    from synapses.function_values.flow import Bounds, Flow  # it loads the parser

    return Flow(graph, Bounds(characters, steps, for_each, finds_callees))


def _followed(flow: "Flow", functions: Iterable[Node]) -> FoundCalls:
    functions, cut_short = list(functions), []
    for function in functions:
        before = flow.times_bounded
        flow.follow(function)
        flow.run()
        if flow.times_bounded > before:
            cut_short.append(function)
    calls = [call for function in functions for call in _value_calls(function, flow.calls.get(function, {}))]
    return FoundCalls(calls, cut_short)


def _value_calls(function: Node, calls: "dict[Spot, Spot]") -> Iterator[ValueCall]:
    """Without those that the resolver has found itself."""
    for (file, call), passed in calls.items():
        callee = file.syntax.part(call, "callee") or call
        name = file.syntax.last_name(callee) or callee
        row, column = name.start_point
        if all(edge.target != function.id or edge.kind != EdgeKind.CALLS for edge in file.edges_on_line(row + 1)):
            length = name.end_byte - name.start_byte if name.end_point[0] == row else 0
            edge = Edge(file.owner(call).id, EdgeKind.CALLS, function.id, row + 1, column, length, POSSIBLE)
            yield ValueCall(edge, passed.file.path, passed.line)


def _no_answers_yet(graph: Graph) -> dict[tuple[Node, ...], list[ValueCall]]:
    return {}
