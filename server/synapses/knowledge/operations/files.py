"""What a person does with a project's knowledge as a whole: import it, restore it, or erase a record for good."""

from collections.abc import Sequence
from pathlib import Path

from synapses.knowledge import decisions, records, transfer
from synapses.knowledge.anchors import sight
from synapses.knowledge.location import snapshots_of
from synapses.knowledge.store import records as stored
from synapses.knowledge.store.model import Sighting
from synapses.model.errors import UserError
from synapses.model.text import decode
from synapses.query.targets import find_target
from synapses.workspace.workspace import Workspace

MAX_IMPORT_BYTES = 1_000_000_000


def import_file(workspace: Workspace, path: Path, editor: str) -> tuple[int, int]:
    """An export, or a decision in Markdown. Returns how many records were added, and how many updated."""
    try:
        if path.stat().st_size > MAX_IMPORT_BYTES:
            raise UserError(f"It is over {MAX_IMPORT_BYTES // 1_000_000:,} MB.")
        text = decode(path.read_bytes())
        if path.suffix.lower() != ".md":
            return transfer.import_text(workspace.knowledge.database, text)
        with workspace.reading(), workspace.knowledge.database.writing() as connection:
            found = decisions.parse(text)
            return decisions.import_decision(connection, found, editor, lambda keys: _anchors(workspace, keys))
    except (UserError, OSError, UnicodeError) as error:
        raise UserError(f"Nothing of {path} was imported. {error}") from error


def restore(workspace: Workspace, source: Path | None) -> tuple[Path, Path | None]:
    """Returns the snapshot that was used, and where the database that it replaced now is."""
    database, snapshots = workspace.knowledge.database, snapshots_of(workspace.root)
    source = source or next((each.path for each in snapshots.of_this_project()), None)
    if source is None:
        others = "".join(f"\n  {each.path} (of {each.origin.root})" for each in snapshots.all()[:20])
        raise UserError(
            f"This project has no snapshot. To start afresh, move {database.path} away."
            + (f" To use another project's, name it:{others}" if others else "")
        )
    return source, database.replace_with(source)


def erase(workspace: Workspace, number: int) -> None:
    with workspace.knowledge.database.writing() as connection:
        stored.erase(connection, records.require(connection, number, even_forgotten=True))
    workspace.knowledge.database.empty_log()


def _anchors(workspace: Workspace, keys: Sequence[str]) -> list[Sighting]:
    """A decision may be about code that this branch lacks, and must not lose that anchor."""
    found = []
    with workspace.reading() as graph:
        for key in keys:
            try:
                found.append(sight(graph, find_target(graph, key)))
            except UserError:
                file, _, name = key.partition("::")
                found.append(Sighting(key, file, name, "function" if name else "file", 0, "", (), False))
    return found
