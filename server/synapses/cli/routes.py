"""`synapses routes`."""

import json
from pathlib import Path

import click

from synapses.cli.index import fault_lines, skipped_lines
from synapses.cli.parameters import FOLDER
from synapses.cli.project import open_workspace
from synapses.index.skipped import unread_sources
from synapses.query.endpoints import Endpoint, endpoints

_MAX_NAME_WIDTH = 60


@click.command()
@click.argument("folder", metavar="[DIR]", type=FOLDER, required=False)
@click.option("--json", "as_json", is_flag=True, help="Print a list of objects, with each route's guards too.")
@click.option("--tests", "with_tests", is_flag=True, help="Also list the routes that only tests declare.")
def routes(folder: Path | None, as_json: bool, with_tests: bool) -> None:
    """List every HTTP route, with its whole path and its handler.

    \b
    Examples:
      synapses routes | grep orders
      synapses routes --json | jq '.[] | select(.guards == []) | .name'
    """
    with open_workspace(folder) as workspace, workspace.reading() as graph:
        every, unread, faults = endpoints(graph), unread_sources(graph), graph.reader.resolver_faults()
    found = [one for one in every if with_tests or not one.route.is_test]
    if as_json:
        click.echo(json.dumps([_data(one) for one in found], indent=2))
    else:
        width = min(max((len(one.path) for one in found), default=0), _MAX_NAME_WIDTH)
        for one in found:
            served = [f"{node.qualified_name}  {node.file}:{node.line}" for node in one.handlers]
            click.echo(
                f"{one.method:7} {one.path:{width}}  {', '.join(served) or f'{one.route.file}:{one.route.line}'}"
            )
    if unread or faults:
        gaps = ["There may be more.", *(["Skipped:", *skipped_lines(unread)] if unread else []), *fault_lines(faults)]
        click.echo("\n".join(gaps), err=True)
    if len(found) < len(every):
        click.echo(f"Tests declare {len(every) - len(found)} more; --tests lists them.", err=True)
    elif not found:
        click.echo(f"No routes were found. Those of these frameworks are looked for: {_known_frameworks()}.", err=True)


def _data(endpoint: Endpoint) -> dict[str, object]:
    route = endpoint.route
    return {
        "name": route.name,
        "method": endpoint.method,
        "path": endpoint.path,
        "file": route.file,
        "line": route.line,
        "handlers": [{"name": one.qualified_name, "file": one.file, "line": one.line} for one in endpoint.handlers],
        "guards": endpoint.guards,
    }


def _known_frameworks() -> str:
    from synapses.frameworks.catalog import frameworks

    return ", ".join(dict.fromkeys(one.title for one in frameworks().values() if one.serves == "routes"))
