"""`synapses serve`, and `synapses projects`, which manages it."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import click

from synapses.cli.parameters import FOLDER
from synapses.mcp.addresses import published_addresses
from synapses.mcp.relay.remote import RemoteServer, ServerAbsent, ServerLost
from synapses.model.errors import UserError
from synapses.model.log import start_log

_ANY_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("folders", metavar="[DIR]...", type=_ANY_PATH, nargs=-1)
@click.option("--port", type=click.IntRange(0, 65535), default=7457, show_default=True, help="0 picks a free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="Beyond loopback, put a TLS proxy in front.")
@click.option(
    "--idle-minutes",
    type=click.FloatRange(min=0.001),
    default=15,
    show_default=True,
    help="Unload a project that has had no call for this long.",
)
def serve(folders: tuple[Path, ...], port: int, host: str, idle_minutes: float) -> None:
    """Serve several projects over HTTP, as a daemon.

    The MCP tools are at /mcp, behind a bearer token: $SYNAPSES_TOKEN, or else one that is made once and kept in your
    data folder. /health needs no token. `synapses mcp` finds the daemon by itself.

    \b
    Example:
      synapses serve ~/code/shop ~/code/billing
      synapses projects add ~/code/search
    """
    import asyncio

    from synapses.mcp.daemon import Daemon

    start_log("warning", "%(asctime)s %(levelname)s %(message)s")
    daemon = Daemon(idle_minutes * 60, lambda line: click.echo(line, err=True))
    asyncio.run(daemon.serve(folders, host, port))
    sys.stderr.flush()
    os._exit(0)  # a thread may be in the middle of an index, which the next start completes


@click.group(invoke_without_command=True)
@click.option("--port", type=int, help="Which daemon, if several are running.")
@click.pass_context
def projects(context: click.Context, port: int | None) -> None:
    """List, add and remove the running daemon's projects."""
    context.obj = port
    if context.invoked_subcommand is None:
        _ask_daemon(port, "GET")


@projects.command("list")
@click.pass_obj
def list_projects(port: int | None) -> None:
    """Show each project, and whether it is loaded."""
    _ask_daemon(port, "GET")


@projects.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.pass_obj
def add(port: int | None, folder: Path) -> None:
    """Serve DIR too, until the daemon stops."""
    _ask_daemon(port, "POST", folder)


@projects.command()
@click.argument("folder", metavar="DIR", type=_ANY_PATH)
@click.pass_obj
def remove(port: int | None, folder: Path) -> None:
    """Stop serving DIR. Its graph and knowledge stay on disk."""
    _ask_daemon(port, "DELETE", folder)


def _ask_daemon(port: int | None, method: str, folder: Path | None = None) -> None:
    query = f"?root={quote(os.fsencode(folder.resolve()))}" if folder else ""
    with _running_daemon(port) as daemon:
        try:
            answer = daemon.manage(method, f"/projects{query}")
        except ServerLost:
            raise UserError("The daemon stopped before it answered.") from None
    if "error" in answer:
        raise UserError(answer["error"])
    lines = [
        "\n          ".join([f"{project['state']:9} {project['root']}", *project["problems"]])
        for project in answer["projects"]
    ]
    click.echo("\n".join(lines) or "The daemon has no projects.")


def _running_daemon(port: int | None) -> RemoteServer:
    daemons = []
    for address in published_addresses():
        if address.kind == "daemon" and port in (None, address.port):
            with suppress(ServerAbsent):
                daemons.append(RemoteServer(address))
    if not daemons:
        raise UserError("No daemon is running. Start one with `synapses serve DIR`.")
    if len(daemons) > 1:
        ports = ", ".join(str(daemon.address.port) for daemon in daemons)
        raise UserError(f"Daemons are running on ports {ports}. Choose one with `synapses projects --port N`.")
    return daemons[0]
