"""The text of `synapses explain`."""

from collections.abc import Iterator
from textwrap import indent

from synapses.graph.graph import Graph
from synapses.model.graph import Edge, LooseEnd, Outcome
from synapses.query.explanation import ExplainedSite
from synapses.resolve.trace import Step

_OUTCOMES = {
    Outcome.EXTERNAL: "external: {name} is a builtin or a library's",
    Outcome.UNKNOWN: "unknown: no definition of {name} was found",
    Outcome.UNTYPED: "unproven: the receiver's type is not known, so any method named {name} is possible",
    Outcome.FROM_LIBRARY: "unproven: a library made the receiver, so {name} is likely the library's",
}


def explanation_lines(graph: Graph, path: str, line: int, sites: list[ExplainedSite], depth: int) -> Iterator[str]:
    """`depth` is how many levels of steps to show."""
    text = graph.lines(path)[line - 1]
    yield f"{path}:{line}  {text.strip()[:200]}"
    if not sites:
        yield "\nNo site is on this line. One stands at each name that is called, used or imported, unless it is local."
    for site in sites:
        name = text.encode()[site.column : site.column + site.length].decode(errors="replace")
        yield f"\n{site.kind.name} at `{name}`, column {len(text.encode()[: site.column].decode(errors='replace')) + 1}"
        if site.trace.expression:
            yield f"  Expression  {site.trace.expression}"
        yield from _labelled("Steps", list(_step_lines(site.trace.steps, path, depth)))
        yield from _labelled("Outcome", _outcome_lines(graph, site))
        for fault in site.trace.faults:
            yield indent(fault.traceback, "  ")


def _labelled(label: str, lines: list[str]) -> Iterator[str]:
    for number, line in enumerate(lines):
        yield f"  {'' if number else label:10}  {line}"


def _step_lines(steps: list[Step], outer_file: str, depth: int) -> Iterator[str]:
    for step in steps:
        where = "" if step.file == outer_file else f" (in {step.file})"
        yield f"{step.question}{where} → {step.answer}"
        if depth > 1:
            yield from (f"  {line}" for line in _step_lines(step.steps, step.file, depth - 1))
        elif step.steps:
            yield f"  … {_count(step.steps)} more, with a greater --depth"


def _count(steps: list[Step]) -> int:
    return sum(1 + _count(step.steps) for step in steps)


def _outcome_lines(graph: Graph, site: ExplainedSite) -> list[str]:
    if site.trace.faults:
        return [f"Synapses failed, which is a bug: {fault.cause}" for fault in site.trace.faults]
    lines = [*map(_loose_end_line, site.loose_ends), *(_edge_line(graph, edge) for edge in site.edges)]
    return lines or ["no edge: it leads to no definition of the project"]


def _loose_end_line(end: LooseEnd) -> str:
    return _OUTCOMES[end.outcome].format(name=end.name or "the callee")


def _edge_line(graph: Graph, edge: Edge) -> str:
    source, target = graph.node(edge.origin or edge.source), graph.node(edge.target)
    where = "" if target.kind == "file" else f", line {target.line}"
    return f"{'possible' if edge.possible else 'resolved'}: {source.key} {edge.kind.name} {target.key}{where}"
