"""Finds the route, the event or the setting that a target names."""

import re
from difflib import get_close_matches

from synapses.graph.graph import Graph
from synapses.model.graph import Node

_REQUEST = re.compile(
    r"(?:(?P<method>GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|TRACE|ANY)\s+)?(?:https?://[^/\s]*|(?=/))(?P<path>[^\s?#]*)\S*",
    re.IGNORECASE,
)
_WITH_KIND = re.compile(r"(route|event|setting):\s*(.+)")
_SUGGESTIONS = 5


def surely_wired(graph: Graph, text: str) -> list[Node]:
    """For the forms that no definition has: a request, a node's key, and `setting:NAME`."""
    if match := _WITH_KIND.fullmatch(text):
        return [node for node in wired_named(graph, match[2]) or surely_wired(graph, match[2]) if node.kind == match[1]]
    if "::" in text:
        is_defined = any(node.key == text for node in _definitions_in(graph, text.partition("::")[0]))
        return [] if is_defined else [node for node in graph.wired_nodes if node.key == text]
    request = _REQUEST.fullmatch(text)
    return _routes_for(graph, (request["method"] or "").upper(), request["path"]) if request else []


def wired_named(graph: Graph, name: str) -> list[Node]:
    return [node for node in graph.wired_nodes if node.name == name]


def similar_routes(graph: Graph, text: str) -> list[Node] | None:
    """None unless the text can only be meant as a request."""
    request = _REQUEST.fullmatch(text)
    routes = {node.name: node for node in graph.wired_nodes if node.kind == "route"} if request else {}
    if not request or (text.startswith("/") and (not routes or "." in text.rpartition("/")[2])):
        return None
    wanted = f"{(request['method'] or 'GET').upper()} {request['path']}"
    return [routes[name] for name in get_close_matches(wanted, routes, _SUGGESTIONS, 0.6)]


def _routes_for(graph: Graph, method: str, path: str) -> list[Node]:
    routes = [node for node in graph.wired_nodes if node.kind == "route"]
    if not routes:
        return []
    from synapses.frameworks.joining.path_matching import PathTree, best, segments_of, with_holes
    from synapses.frameworks.route_paths import joined, route_path, shown

    routes = [node for node in routes if not method or node.name.startswith((f"{method} ", "ANY "))]
    path = joined(route_path(path))
    found = [node for node in routes if node.name.partition(" ")[2] == shown(path)]
    if not found:
        tree: PathTree[Node] = PathTree()
        for node in routes:
            tree.add(node.signature.partition(" ")[2], node)
        segments = segments_of(with_holes(path))
        matches = best([match for match in tree.whole(segments) if not match.is_guess])
        # A file's absolute path must not be taken for a URL that a catch-all route serves.
        found = [match.route for match in matches if method or match.has_literal]
        if found and matches[0].is_catch_all and (rivals := tree.with_a_lost_prefix(segments)):
            return [*(match.route for match in rivals), *found]
    return [node for node in found if node.name.startswith(f"{method} ")] or found


def _definitions_in(graph: Graph, path: str) -> list[Node]:
    return graph.nodes_in(path) if path in graph.files else []
