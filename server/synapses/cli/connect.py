"""`synapses connect`."""

from collections.abc import Iterator
from pathlib import Path

import click

from synapses.cli.parameters import FOLDER
from synapses.clients.catalog import CLIENTS, Client, is_in_use
from synapses.clients.connection import connect_client, disconnect_client
from synapses.model.errors import UserError
from synapses.project.roots import checked_root, is_too_wide, root_around


@click.command()
@click.argument("name", metavar="[CLIENT]", type=click.Choice(list(CLIENTS), case_sensitive=False), required=False)
@click.argument("folder", metavar="[DIR]", type=FOLDER, required=False)
@click.option(
    "--instructions/--no-instructions",
    default=None,
    help="Also tell the agent, in its instructions file, when to use the tools. On by default only for Cline.",
)
@click.option("--no-hooks", is_flag=True, help="Leave out the hooks, which tell the agent what its edits break.")
@click.option("--undo", is_flag=True, help="Put the client's files back as they were.")
def connect(name: str | None, folder: Path | None, instructions: bool | None, no_hooks: bool, undo: bool) -> None:
    """Give an agent the Synapses tools, and the hooks that tell it what its edits break.

    It keeps everything else in the client's files, and never replaces an entry that somebody else wrote.

    CLIENT is claude, cline, codex, copilot, cursor, gemini, opencode, windsurf or zed. Without one, it connects those
    that it finds on this machine.
    """
    folder = folder or root_around(Path.cwd())
    needs_no_project = name == "cline" and not instructions and is_too_wide(folder.resolve())
    root = None if needs_no_project else checked_root(folder)
    clients = [CLIENTS[name]] if name else [client for client in CLIENTS.values() if undo or is_in_use(client, root)]
    if not clients:
        raise UserError(f"No agent was found on this machine. Name one: synapses connect {'|'.join(CLIENTS)}.")

    def steps_for(client: Client) -> Iterator[str]:
        if undo:
            return disconnect_client(client, root)
        wanted = client.needs_instructions if instructions is None else instructions
        return connect_client(client, root, hooks=not no_hooks, instructions=wanted)

    failures, did_something = [], False
    for client in clients:
        try:
            for step in steps_for(client):
                did_something = True
                click.echo(step)
        except UserError as error:
            failures.append(str(error))
        except OSError as error:
            failures.append(f"Cannot change {error.filename}: {error.strerror}.")
    if failures:
        raise UserError("\n".join(failures))
    if not did_something:
        click.echo(f"{clients[0].title} was not connected." if name else "No agent was connected.")
