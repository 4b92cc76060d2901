"""What a person does with a project's knowledge as a whole: import it, or erase a record for good."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from synapses.knowledge import decisions, records, transfer
from synapses.knowledge.anchors import code_state_of
from synapses.knowledge.decision_markdown import parse_decision
from synapses.knowledge.store.erasures import erase_record
from synapses.knowledge.store.model import CodeState
from synapses.knowledge.store.transfer import Merged
from synapses.model.errors import UserError
from synapses.model.text import decode
from synapses.query.targets import find_target
from synapses.workspace.workspace import Workspace

MAX_IMPORT_BYTES = 1_000_000_000


def import_file(workspace: Workspace, path: Path, editor: str) -> Merged:
    """An export, a snapshot, or a decision in Markdown."""
    try:
        if path.suffix.lower() == ".sqlite":
            return transfer.import_snapshot(workspace.knowledge.database, path)
        if path.stat().st_size > MAX_IMPORT_BYTES:
            raise UserError(f"It is over {MAX_IMPORT_BYTES // 1_000_000:,} MB.")
        text = decode(path.read_bytes())
        if path.suffix.lower() != ".md":
            return transfer.import_text(workspace.knowledge.database, text)
        with workspace.reading(), workspace.knowledge.database.writing() as connection:
            anchors = partial(_anchors, workspace)
            return decisions.import_decision(connection, workspace.root, path, parse_decision(text), editor, anchors)
    except (UserError, OSError, UnicodeError) as error:
        raise UserError(f"Nothing of {path} was imported. {error}") from error


def erase(workspace: Workspace, number: int) -> None:
    database = workspace.knowledge.database
    with database.writing() as connection:
        erase_record(connection, records.require(connection, number, even_forgotten=True))
    try:
        database.spread_erasures()
    except UserError as error:
        raise UserError(f"#{number} was erased here, but a snapshot may still hold it. {error}") from error
    if database.snapshot_problem:
        raise UserError(f"#{number} was erased here, but its snapshot still holds it. {database.snapshot_problem}")


def _anchors(workspace: Workspace, keys: Sequence[str]) -> list[CodeState]:
    """A decision may be about code that this branch lacks, and must not lose that anchor."""
    found = []
    with workspace.reading() as graph:
        for key in keys:
            try:
                found.append(code_state_of(graph, find_target(graph, key)))
            except UserError:
                file, _, name = key.partition("::")
                found.append(CodeState(key, file, name, "function" if name else "file", 0, "", (), False))
    return found
