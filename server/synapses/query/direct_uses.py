"""Every site that uses some definitions, sorted by how it does."""

from collections.abc import Sequence
from typing import NamedTuple

from synapses.function_values.calls import ValueCall, value_calls_of
from synapses.graph.graph import Graph
from synapses.graph.possible import possible_callers
from synapses.model.graph import CALLABLE_KINDS, CONSTRUCTOR, Edge, Node
from synapses.query.dependants import uses_of


class DirectUses(NamedTuple):
    of_target: list[Edge]
    """Recursion included."""
    of_members: list[Edge]
    dispatched: list[Edge]
    """Uses of a method that the target overrides, which may end up in it."""
    possible: list[Edge]
    imports: list[Edge]
    through_values: list[ValueCall]
    """Possible calls of a function that was passed, returned or stored."""

    @property
    def proven(self) -> list[Edge]:
        return self.of_target + self.of_members + self.dispatched

    def apart_from_tests(self, graph: Graph) -> tuple["DirectUses", list[Edge]]:
        """The uses outside tests, and the sites in tests."""
        sites = [*self.proven, *self.possible, *(call.edge for call in self.through_values)]
        tests = {node.id for node in graph.nodes(edge.source for edge in sites).values() if node.is_test}

        def outside(edges: Sequence[Edge]) -> list[Edge]:
            return [edge for edge in edges if edge.source not in tests]

        rest = self._replace(
            of_target=outside(self.of_target),
            of_members=outside(self.of_members),
            dispatched=outside(self.dispatched),
            possible=outside(self.possible),
            through_values=[call for call in self.through_values if call.edge.source not in tests],
        )
        return rest, [edge for edge in sites if edge.source in tests]


def direct_uses(
    graph: Graph, meant: Sequence[Node], inside: Sequence[Node], further_guesses: Sequence[Edge] = ()
) -> DirectUses:
    """`meant` is one definition with its overloads, or nothing for a file or a diff. `inside` adds their members."""
    uses = DirectUses([], [], [], [], [], [])
    named, own = {node.id for node in meant}, {node.id for node in inside}
    for node in inside:
        is_target = not meant or node.id in named or (node.flags & CONSTRUCTOR and node.parent in named)
        for edge in uses_of(graph, node):
            if edge.source in own and node.id not in named:
                continue
            if edge.is_import:
                uses.imports.append(edge)
            elif edge.possible:
                uses.possible.append(edge)
            elif edge.target != node.id:
                uses.dispatched.append(edge)
            else:
                (uses.of_target if is_target else uses.of_members).append(edge)
    # A call that only shares its name with something local to a function is no caller of that function.
    callable_by_name = meant if meant and meant[0].kind in CALLABLE_KINDS else inside
    for node in {node.name: node for node in callable_by_name if node.kind in CALLABLE_KINDS}.values():
        guesses = possible_callers(graph, node)
        uses.possible.extend(edge for edge in guesses if edge.source not in own or node.id in named)
    uses.possible.extend(further_guesses)
    passed = value_calls_of(graph, callable_by_name)
    uses.through_values.extend(call for call in passed if call.edge.source not in own or call.edge.target in named)
    return uses


def is_own_export(graph: Graph, edge: Edge) -> bool:
    """Whether it is the statement by which a file hands on its own definition, as `export default name` does."""
    path = graph.path_of(edge.source)
    return edge.is_import and path == graph.path_of(edge.target) and "export " in graph.lines(path)[edge.line - 1]
