"""`synapses brain`: switch the local model on or off, see how it is, and have it do its work now."""

from pathlib import Path

import click

from synapses.brain.notes import BrainStatus
from synapses.brain.service import write_enabled
from synapses.cli.parameters import FOLDER
from synapses.cli.project import open_workspace
from synapses.model.folders import settings_file

_PROJECT = click.argument("folder", metavar="[DIR]", type=FOLDER, required=False)


@click.group()
def brain() -> None:
    """Summaries, explanations and semantic search from a local Ollama. Off until you switch it on."""


@brain.command()
def on() -> None:
    """Switch it on, for every project."""
    write_enabled(True)
    click.echo(f"Switched on in {settings_file()}.\n`synapses brain status` checks Ollama and its models.")


@brain.command()
def off() -> None:
    """Switch it off. What it has written stays in the cache, and is not shown."""
    write_enabled(False)
    click.echo(f"Switched off in {settings_file()}.")


@brain.command()
@_PROJECT
def status(folder: Path | None) -> None:
    """Check Ollama and its models, and count what is cached. Exits with 1 if something is wrong."""
    with open_workspace(folder) as workspace:
        _finish(workspace.brain.diagnose())


@brain.command()
@_PROJECT
def run(folder: Path | None) -> None:
    """Do the background work now: embeddings first, then summaries. It can be stopped and resumed at any point.

    The language server and the MCP server do the same by themselves.
    """
    import gc

    from rich.console import Console
    from rich.text import Text

    with open_workspace(folder) as workspace:
        # Unlike other commands, this one can run for hours.
        gc.enable()
        with workspace.reading():
            pass
        with Console(stderr=True).status("Brain starting") as spinner:
            workspace.brain.subscribe(lambda event: spinner.update(Text(workspace.brain.status().text)))
            ended = workspace.brain.catch_up()
        _finish(ended if ended.problems else workspace.brain.diagnose())


def _finish(status: BrainStatus) -> None:
    click.echo("\n  ".join([status.text, *status.problems, *status.details]))
    if status.problems:
        raise SystemExit(1)
