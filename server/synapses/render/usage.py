"""The parts of an answer that say who uses its target. Impact and context share them."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import partial

from synapses.function_values.calls import ValueCall
from synapses.graph.graph import Graph
from synapses.model.edge_kinds import EdgeFamily
from synapses.model.graph import IMPLIED, TYPE_KINDS, Edge, EdgeKind, Node, file_id_of
from synapses.query.direct_uses import is_own_export
from synapses.query.usage import Usage
from synapses.render.mentions import account_data, verdict_on_no_user
from synapses.render.places import PlaceList, by_file_on_one_line, places_of_edges
from synapses.render.text import code, counted


def use_lists(
    graph: Graph,
    usage: Usage,
    with_code: Callable[[Node], bool] | None = None,
    how_to_see_more: str = "Raise token_budget.",
    where: str = "",
    listed_above: Collection[tuple[int, int]] = (),
) -> list[PlaceList]:
    """A line is listed once, in the first section that has it. `where` follows each count of sites."""
    uses, seen = usage.uses, set(listed_above)

    def section(title: str, edges: Sequence[Edge]) -> PlaceList:
        fresh = [edge for edge in edges if (file_id_of(edge.source), edge.line) not in seen]
        lines = {(file_id_of(edge.source), edge.line) for edge in fresh}
        seen.update(lines)
        places = places_of_edges(graph, fresh, with_code)
        return PlaceList(f"## {title}: {counted(len(lines), 'site')}{where}", places, how_to_see_more)

    def section_of_values(calls: Sequence[ValueCall]) -> PlaceList:
        by_line = {(file_id_of(call.edge.source), call.edge.line): call for call in reversed(calls)}
        fresh = [call for line, call in reversed(by_line.items()) if line not in seen]
        seen.update(by_line)
        places = [
            place._replace(shown=place.shown and partial(_with_passing, place.shown, call))
            for place, call in zip(places_of_edges(graph, [call.edge for call in fresh]), fresh, strict=True)
        ]
        title = f"## Possible callers (through a function value): {counted(len(fresh), 'site')}{where}"
        return PlaceList(title, places, how_to_see_more)

    def only_in_tests(edges: Sequence[Edge]) -> bool:
        return all(user.is_test for user in graph.nodes(edge.source for edge in edges).values())

    proven = [
        section(_noun(uses.of_target).capitalize(), uses.of_target),
        section(f"{_noun(uses.dispatched).capitalize()} through an interface or base method", uses.dispatched),
    ]
    # Product code often calls through the interface, while tests call the implementation.
    if not only_in_tests(uses.dispatched) and only_in_tests(uses.of_target):
        proven.reverse()
    is_of_a_type = bool(usage.account and usage.inside and usage.inside[0].kind in TYPE_KINDS)
    whose = " of its members" * (is_of_a_type and all(edge.target != usage.inside[0].id for edge in uses.possible))
    return [
        *proven,
        section_of_values(uses.through_values),
        section("Possible callers (implied by the syntax)", list(filter(_is_implied_call, uses.possible))),
        section(f"Possible {_noun(uses.possible)}{whose} (matched by name only)", uses.possible),
        section("Users of its members", uses.of_members),
    ]


def _is_implied_call(edge: Edge) -> bool:
    return edge.kind == EdgeKind.CALLS and bool(edge.flags & IMPLIED)


def _with_passing(shown: Callable[[], str], call: ValueCall) -> str:
    return f"{shown()} (passed at {code(call.passed_at)})"


def verdict_lines(usage: Usage) -> list[str]:
    if usage.reasons is None or not usage.account:
        return []
    guessed = bool(usage.uses.possible or usage.uses.through_values or usage.uses.imports)
    return [verdict_on_no_user(usage.account, usage.reasons, tests_use_it=usage.tests_use_it, guessed=guessed)]


def sites_in_tests_lines(graph: Graph, sites: Sequence[Edge], room: int) -> list[str]:
    counts = Counter(path for path, _ in {(graph.path_of(edge.source), edge.line) for edge in sites})
    fullest = {path: [f"×{counts[path]}"] for path in sorted(counts, key=lambda path: (-counts[path], path))}
    some_possible = ", some only possible" * any(edge.possible for edge in sites)
    title = f"## In tests: {counted(counts.total(), 'site')}{some_possible}"
    listed = by_file_on_one_line("Most", fullest, room - len(title), "file") if len(counts) > 1 else []
    return [title, *(listed or [f"- {code(path)}" for path in fullest if len(counts) == 1])] * bool(sites)


def import_lines(graph: Graph, usage: Usage, room: int) -> list[str]:
    first_lines: dict[str, list[str]] = {}
    exports = [edge for edge in usage.uses.imports if is_own_export(graph, edge)]
    imports = [edge for edge in usage.uses.imports if edge not in exports]
    for edge in sorted(imports, key=lambda edge: edge.kind.family == EdgeFamily.IMPORT):
        first_lines.setdefault(graph.path_of(edge.source), [str(edge.line)])
    exported = [f"- Exported at line {edge.line}" for edge in exports[:1] if edge.target == usage.inside[0].id]
    title = f"Imported by {counted(len(first_lines), 'file')}"
    return [*exported, *by_file_on_one_line(title, first_lines, room - sum(map(len, exported)))]


def usage_data(usage: Usage) -> dict[str, object]:
    reasons = [{"cause": reason.cause.value, "detail": reason.detail} for reason in usage.reasons or ()]
    return {"mentions": usage.account and account_data(usage.account), "may_still_run": reasons}


def _noun(edges: Sequence[Edge]) -> str:
    running = {edge.kind.runs_target for edge in edges}
    return "callers and users" if len(running) == 2 else "users" if running == {False} else "callers"
