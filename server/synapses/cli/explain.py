"""`synapses explain`."""

from pathlib import Path

import click

from synapses.cli.parameters import FOLDER
from synapses.cli.project import open_workspace
from synapses.graph.graph import Graph
from synapses.model.errors import UserError
from synapses.query.explanation import explain_line
from synapses.render.explanation import explanation_lines


@click.command()
@click.argument("place", metavar="FILE:LINE")
@click.option("--root", type=FOLDER, metavar="DIR", help="The project. Default: the one around the working folder.")
@click.option(
    "--depth", type=click.IntRange(min=1), default=5, show_default=True, help="How many levels of steps to show."
)
def explain(place: str, root: Path | None, depth: int) -> None:
    """Show why a line has the edges that it has.

    For each call, use and import on the line, it prints the expression that was extracted, each step of its
    resolution, and the outcome. Use it on an edge that is wrong or missing.

    \b
      synapses explain shop/pay.py:12
    """
    written_path, _, number = place.rpartition(":")
    if not written_path or not number.isdecimal():
        raise UserError(f"{place} is not a file and a line, such as shop/pay.py:12.")
    with open_workspace(root) as workspace, workspace.reading() as graph:
        path, line = _indexed_path(graph, written_path), int(number)
        if not 1 <= line <= (last := graph.file_node(path).end_line):
            raise UserError(f"{path} has lines 1 to {last:,}.")
        sites = explain_line(graph, path, line)
        click.echo("\n".join(explanation_lines(graph, path, line, sites, depth)))
        traced = {fault.cause for site in sites for fault in site.trace.faults}
        for file, at, cause in graph.reader.resolver_faults():
            if (file, at) == (path, line) and cause not in traced:
                click.echo(f"\nSynapses failed here, which is a bug: {cause}. `index --rebuild` logs the traceback.")
        if error_line := graph.syntax_errors.get(path):
            click.echo(f"\nThe parser met a syntax error at line {error_line}, and may have lost sites after it.")


def _indexed_path(graph: Graph, written: str) -> str:
    """A path from the working folder, or else from the project's root."""
    for path in (graph.path_for(Path(written).absolute()) or "", Path(written).as_posix()):
        if path in graph.files:
            return path
        if path in graph.skipped:
            raise UserError(f"{path} was skipped: {graph.skipped[path]}.")
    raise UserError(f"{written} is not in the graph: it is missing, ignored or in no known language.")
