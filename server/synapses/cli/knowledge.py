"""`synapses knowledge`: lets a person read, back up, share and restore what agents have learned."""

import json
import re
import sys
from pathlib import Path

import click

from synapses.cli.parameters import FOLDER
from synapses.cli.project import open_workspace
from synapses.knowledge.decisions import write_decisions
from synapses.knowledge.operations import files as knowledge_files
from synapses.knowledge.operations import memory
from synapses.knowledge.operations import patterns as knowledge_patterns
from synapses.knowledge.render.records import record_in_full, record_line
from synapses.knowledge.render.recovery import merged_line
from synapses.knowledge.store.model import RECORD_KINDS
from synapses.knowledge.transfer import export_lines
from synapses.model.errors import UserError
from synapses.model.files import is_broken_pipe, write_atomically
from synapses.render.text import counted
from synapses.workspace.conversion import unstructure

_PERSON = "you"
_NOT_A_DECISION = re.compile(r"readme|index|(adr-|0+-)?template", re.IGNORECASE)
_root = click.option("--root", type=FOLDER, metavar="DIR", help="The project. Default: the one around this folder.")
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group()
def knowledge() -> None:
    """Read, back up and share what agents have learned.

    \b
      synapses knowledge list --stale
      synapses knowledge export -o backup.jsonl
      synapses knowledge export --decisions docs/decisions
      synapses knowledge import backup.jsonl
    """


@knowledge.command("list")
@_root
@click.option("--kind", "kinds", type=click.Choice(RECORD_KINDS), multiple=True, help="Default: all.")
@click.option("--stale", "only", flag_value="stale", help="Only those whose code has changed.")
@click.option("--forgotten", "only", flag_value="forgotten", help="Only those that were forgotten.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def list_records(root: Path | None, kinds: tuple[str, ...], only: str | None, as_json: bool) -> None:
    """List records, newest first."""
    with open_workspace(root) as workspace:
        found = memory.listed(workspace, kinds or RECORD_KINDS, only, -1)
        for notice in workspace.knowledge.notices():
            click.echo(f"Note: {notice}", err=True)
    if as_json:
        click.echo(json.dumps(unstructure(list(map(memory.record_data, found))), ensure_ascii=False, indent=1))
    else:
        click.echo("\n".join(map(record_line, found)) or "There are no such records.")


@knowledge.command()
@_root
@click.argument("number", type=int)
def show(root: Path | None, number: int) -> None:
    """Print one record in full, with its versions."""
    with open_workspace(root) as workspace:
        click.echo(record_in_full(*memory.with_versions(workspace, number), sys.maxsize))


@knowledge.command()
@_root
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Default: standard output.")
@click.option("--shareable", is_flag=True, help="Only records and rules, as they are now: no history or local paths.")
@click.option("--decisions", type=click.Path(file_okay=False, path_type=Path), help="Write decisions here as Markdown.")
def export(root: Path | None, output: Path | None, shareable: bool, decisions: Path | None) -> None:
    """Print everything as JSON Lines, or write the decisions as Markdown files."""
    with open_workspace(root) as workspace:
        database = workspace.knowledge.database
        try:
            if decisions:
                written, kept = write_decisions(database, workspace.root, decisions)
                click.echo(f"Wrote {counted(len(written), 'decision')} to {decisions}.")
                for path in kept:
                    click.echo(f"Left {path} alone: it has edits. Import it first, or delete it.", err=True)
            if output or not decisions:
                text = "".join(f"{line}\n" for line in export_lines(database, shareable=shareable))
                _write_whole(output, text) if output else click.echo(text, nl=False)
        except OSError as error:
            if is_broken_pipe(error):
                raise
            raise UserError(f"Cannot write the export: {error}") from error


@knowledge.command("import")
@_root
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def import_files(root: Path | None, paths: tuple[Path, ...]) -> None:
    """Merge in exports, snapshots, decisions in Markdown, or folders of those decisions. Nothing is overwritten."""
    files = [file for path in paths for file in (_decision_files_in(path) if path.is_dir() else [path])]
    if not files:
        raise UserError(f"There is no Markdown file of a decision in {paths[0]}.")
    with open_workspace(root) as workspace:
        for file in files:
            click.echo(f"{file}: {merged_line(knowledge_files.import_file(workspace, file, _PERSON))}")


@knowledge.command()
@_root
@click.argument("snapshot", type=_FILE, required=False)
def restore(root: Path | None, snapshot: Path | None) -> None:
    """Go back to the latest snapshot, or to the one named. The present database is moved aside, not deleted."""
    with open_workspace(root) as workspace:
        source, aside = workspace.knowledge.database.restore(snapshot)
    click.echo(f"Restored from {source}." + (f" The previous database is now {aside}." if aside else ""))


@knowledge.command()
@_root
@click.argument("number", type=int)
def erase(root: Path | None, number: int) -> None:
    """Delete a record and all its versions for good, as for a secret that was saved by mistake."""
    with open_workspace(root) as workspace:
        knowledge_files.erase(workspace, number)
    click.echo(f"Erased #{number}.")


@knowledge.command()
@_root
def gaps(root: Path | None) -> None:
    """List recorded gaps, heavily used code with no test or description, and questions that found nothing."""
    with open_workspace(root) as workspace:
        click.echo(knowledge_patterns.gaps(workspace, 25).markdown)


@knowledge.command()
@_root
@click.option("--reset", is_flag=True, help="Forget them.")
def patterns(root: Path | None, reset: bool) -> None:
    """Show the learned edge weights, and the files that change together."""
    with open_workspace(root) as workspace:
        if reset:
            click.echo(knowledge_patterns.reset_patterns(workspace, _PERSON).markdown)
        else:
            click.echo(knowledge_patterns.patterns(workspace, 50).markdown)


def _decision_files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.md") if not _NOT_A_DECISION.fullmatch(path.stem))


def _write_whole(path: Path, text: str) -> None:
    """A write that fails leaves the previous backup as it was."""
    if path.exists() and not path.is_file():
        path.write_text(text, encoding="utf-8")
        return
    write_atomically(path.resolve(), text.encode())
