"""`synapses export`."""

import sys
from pathlib import Path

import click

from synapses.cli.parameters import FOLDER
from synapses.cli.project import open_workspace
from synapses.function_values.calls import all_value_calls
from synapses.render.export import write_graphml, write_jsonl
from synapses.render.export_mermaid import write_mermaid
from synapses.render.text import counted

_WRITERS = {"jsonl": write_jsonl, "graphml": write_graphml, "mermaid": write_mermaid}


@click.command()
@click.argument("folder", metavar="[DIR]", type=FOLDER, required=False)
@click.option("--format", "format_name", type=click.Choice(list(_WRITERS)), default="jsonl", show_default=True)
def export(folder: Path | None, format_name: str) -> None:
    """Print the whole graph. The same tree always gives the same bytes.

    \b
      jsonl    one node or edge a line, for scripts
      graphml  the same nodes and edges, for Gephi, yEd or networkx
      mermaid  a diagram for Markdown: of symbols, files or folders, the finest that Mermaid can draw

    \b
    Example:
      synapses export | jq 'select(.kind == "CALLS" and .certainty == "possible")'
    """
    with open_workspace(folder) as workspace, workspace.reading() as graph:
        _WRITERS[format_name](graph, sys.stdout.buffer)
        sys.stdout.flush()
        if format_name != "mermaid" and (cut_short := graph.derived(all_value_calls).cut_short):
            click.echo(
                f"Some calls through function values may be missing: the search met a bound for "
                f"{counted(len(cut_short), 'function')}, the first of them {cut_short[0].key}.",
                err=True,
            )
