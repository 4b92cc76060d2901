"""The modes of get_context that follow calls: `path` and `flow`."""

from itertools import chain

from synapses.graph.graph import Graph
from synapses.model.errors import UserError
from synapses.model.graph import EdgeKind, Node
from synapses.query.flow import code_in, functions_in, is_function
from synapses.query.routes import find_routes
from synapses.render.allowance import Allowance
from synapses.render.entities import located, node_data
from synapses.render.flow import dispatch_notes, inherited_handler_notes, render_flow
from synapses.render.route import render_routes
from synapses.workspace.asked_targets import Asked
from synapses.workspace.operation import Answer

# Whoever names more functions than this has chosen what to read.
_MOST_WITH_HELPERS = 2


def path_answer(graph: Graph, start: Node, end: Node, allowance: Allowance) -> Answer:
    routes = find_routes(graph, start, end)
    backwards = None if routes.found else find_routes(graph, end, start)
    if backwards:
        routes = backwards._replace(exhaustive=routes.exhaustive and backwards.exhaustive)
    found = [
        [
            node_data(node)
            | ({"edge": edge.kind.name, "site": edge.line, "possible": edge.possible} if edge else {})
            | ({"passed_at": passed_at} if passed_at else {})
            for node, edge, passed_at in hops
        ]
        for hops in routes.found
    ]
    is_reversed = bool(backwards and found)
    data = {"hops": found[0] if found else [], "other_routes": found[1:], "reversed": is_reversed}
    return Answer(render_routes(graph, start, end, routes, is_reversed, allowance), data)


def flow_answer(graph: Graph, asked: Asked, end: Node | None, allowance: Allowance) -> Answer:
    notes, wanted = list(asked.failures), list[Node]()
    for target in asked.targets:
        own = list(chain.from_iterable(code_in(graph, node) for node in (target.node, *target.overloads)))
        inherited = inherited_handler_notes(graph, target.node)
        notes += inherited if own or inherited or end else [f"{located(target.node)} has no code."]
        wanted += own
    helped = wanted if sum(map(is_function, wanted)) <= _MOST_WITH_HELPERS else []
    if end:
        start = asked.targets[0].node
        if not (routes := find_routes(graph, start, end).found):
            return path_answer(graph, start, end, allowance)
        on_the_way = [hop.node for hop in routes[0] if not hop.edge or hop.edge.kind != EdgeKind.OVERRIDES]
        on_the_way = [each for node in on_the_way if node.parent for each in functions_in(graph, node)]
        wanted, helped = on_the_way + wanted * (len(asked.targets) > 1), on_the_way[-1:]
        notes += dispatch_notes(graph, routes[0])
        notes += ["There are other ways than this one: mode `path` gives them."] * (len(routes) > 1)
        notes += ["Some of its calls are only possible: mode `path` says which."] * any(
            hop.edge and hop.edge.possible for hop in routes[0]
        )
    if not wanted:
        raise UserError("\n".join([*notes, "Mode `flow` shows code: leave it out for anything else."]))
    markdown, shown = render_flow(graph, list(dict.fromkeys(wanted)), helped, notes, allowance)
    return Answer(markdown, {"functions": list(map(node_data, shown)), "failures": list(asked.failures)})
