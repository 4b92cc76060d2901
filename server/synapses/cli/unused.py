"""`synapses unused`."""

import json
from collections.abc import Sequence
from pathlib import Path

import click

from synapses.cli.parameters import FOLDER
from synapses.cli.project import open_workspace
from synapses.languages.catalog import language_named
from synapses.model.graph import Node
from synapses.query.unused.search import find_unused
from synapses.render.entities import node_data
from synapses.render.text import counted

_MOST_GAPS = 10


@click.command()
@click.argument("folder", metavar="[DIR]", type=FOLDER, required=False)
@click.option("--json", "as_json", is_flag=True, help="Print a list of the definitions that nothing reaches.")
@click.option("--only-tested", is_flag=True, help="List just those that only tests reach.")
def unused(folder: Path | None, as_json: bool, only_tested: bool) -> None:
    """List the definitions that nothing can reach, and those that only tests do.

    Code is in use if it can be reached from a file's top level, a route, a public export, a library's hook, or one
    of the "entry_points" of synapses.json, or if its name is written where it cannot be followed.
    """
    with open_workspace(folder) as workspace, workspace.reading() as graph:
        found = find_unused(graph, workspace.settings.entry_points)
        not_judged = sorted({file.language for file in graph.files.values() if _is_code_of_tier_1(file.language)})
    if as_json:
        click.echo(json.dumps(list(map(node_data, found.only_tested if only_tested else found.unreached)), indent=2))
    else:
        if not only_tested:
            _print("Nothing reaches", found.unreached)
        _print("Only tests reach", found.only_tested)
    notes = found.gaps[:_MOST_GAPS] + [f"And {len(found.gaps) - _MOST_GAPS:,} more."] * (len(found.gaps) > _MOST_GAPS)
    for note in notes + [f"Definitions in these languages are not judged: {', '.join(not_judged)}."] * bool(not_judged):
        click.echo(note, err=True)


def _is_code_of_tier_1(name: str) -> bool:
    return language_named(name).tier == 1 and not language_named(name).is_template


def _print(title: str, nodes: Sequence[Node]) -> None:
    click.echo(f"{title} {counted(len(nodes), 'definition')}{':' if nodes else '.'}")
    for node in nodes:
        size = counted(node.end_line - node.start_line + 1, "line")
        click.echo(f"  {node.file}:{node.line}  {node.kind} {node.qualified_name} ({size})")
