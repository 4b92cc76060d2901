"""`synapses export`."""

import sys
from pathlib import Path

import click

from synapses.cli.parameters import FOLDER
from synapses.cli.project import open_workspace
from synapses.render.export import write_graphml, write_jsonl
from synapses.render.export_mermaid import write_mermaid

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
