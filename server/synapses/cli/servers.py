"""The commands that editors and agents start."""

from pathlib import Path

import click

from synapses.cli.parameters import FOLDER
from synapses.clients.hooks.events import REPLY_FORMATS


@click.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False, help="Editors pass this; it is the only way.")
def lsp() -> None:
    """Run the language server on stdio. Your editor starts this.

    It also serves MCP on loopback, so that agents see the editor's unsaved text.
    """
    from synapses.lsp.main import main

    main()


@click.command()
@click.argument("folder", metavar="[DIR]", type=FOLDER, required=False)
@click.option("--any-worktree", is_flag=True, help="If started in another git worktree of DIR, serve that instead.")
def mcp(folder: Path | None, any_worktree: bool) -> None:
    """Serve the MCP tools on stdio. Your agent starts this.

    Calls go to the editor that has the project open, so that they see unsaved text; else to the daemon; else this
    process answers them. `synapses connect` sets a client up.

    Without DIR, each call's project comes from its `project` argument, the client's roots, the working folder or the
    open editors, in that order.
    """
    from synapses.mcp.relay.stdio import run_relay
    from synapses.model.files import true_path
    from synapses.project.roots import in_this_worktree, is_too_wide

    root = true_path(folder) if folder and not is_too_wide(true_path(folder)) else None
    run_relay(in_this_worktree(root) if root and any_worktree else root)


@click.command()
@click.argument("client", metavar="CLIENT", type=click.Choice(list(REPLY_FORMATS), case_sensitive=False))
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), required=False)
def hook(client: str, folder: Path | None) -> None:
    """Tell an agent what its edit broke. Your agent starts this.

    It reads the client's hook event on stdin, and answers in that client's format. It prints nothing when there is
    nothing to say, and exits with 0. `synapses connect` installs it.
    """
    from synapses.cli.hook import run_hook

    run_hook(client, folder and folder.absolute())
