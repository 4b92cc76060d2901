"""The commands that editors and agents start."""

import click


@click.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False, help="Editors pass this; it is the only way.")
def lsp() -> None:
    """Run the language server on stdio. Your editor starts this.

    It also serves MCP on loopback, so that agents see the editor's unsaved text.
    """
    from synapses.lsp.main import main

    main()
