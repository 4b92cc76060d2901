"""`synapses connect`."""

from pathlib import Path

import click

from synapses.cli.parameters import FOLDER
from synapses.clients import configuration as clients
from synapses.project.roots import checked_root, is_too_wide, root_around


@click.command()
@click.argument("client_name", metavar="CLIENT", type=click.Choice(list(clients.CLIENTS), case_sensitive=False))
@click.argument("folder", metavar="[DIR]", type=FOLDER, required=False)
@click.option(
    "--instructions", is_flag=True, help="Also tell the agent, in its instructions file, when to use the tools."
)
@click.option("--undo", is_flag=True, help="Take out the entry and the instructions.")
def connect(client_name: str, folder: Path | None, instructions: bool, undo: bool) -> None:
    """Give an agent the Synapses tools.

    It adds one entry to the client's MCP settings, and keeps everything else in the file.

    \b
    CLIENT is one of:
      cline    one entry for every project, with the read-only tools approved
      copilot  .vscode/mcp.json, unless the VS Code extension is installed, which needs no entry
      claude   .mcp.json
      cursor   .cursor/mcp.json
    """
    client = clients.CLIENTS[client_name]
    folder = folder or root_around(Path.cwd())
    needs_no_project = client.is_global and not instructions and is_too_wide(folder.resolve())
    root = None if needs_no_project else checked_root(folder)
    if undo:
        results = [clients.remove_server(client, root), *([clients.remove_instructions(client, root)] if root else [])]
        removed = [f"Removed Synapses from {file}" for file, changed in results if changed]
        click.echo("\n".join(removed) or f"{client.title} was not connected.")
        return
    if client_name == "copilot" and clients.extension_is_installed():
        click.echo("The Synapses extension for VS Code already gives Copilot the tools, so no entry is needed.")
    else:
        file, changed = clients.add_server(client, root)
        click.echo(
            f"Connected {client.title} in {file}. Restart it if the tools don't appear."
            if changed
            else f"{client.title} is already connected in {file}."
        )
    if instructions and root:
        file, changed = clients.add_instructions(client, root)
        click.echo(f"Added instructions to {file}." if changed else f"{file} already has the instructions.")
