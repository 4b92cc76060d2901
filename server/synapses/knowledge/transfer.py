"""The export format: JSON Lines, with a header, a line for each row, and a last line that shows nothing was cut off."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from synapses.knowledge.store import transfer as stored
from synapses.knowledge.store.database import KnowledgeDatabase, reading_copy
from synapses.knowledge.store.schema import MIGRATIONS
from synapses.model.errors import UserError

_FORMAT = "synapses-knowledge"
_END = {"end": True}


def export_lines(database: KnowledgeDatabase, *, shareable: bool = False) -> Iterator[str]:
    with database.reading() as connection:
        yield json.dumps({"format": _FORMAT, "schema": len(MIGRATIONS)})
        for table in stored.SHAREABLE_TABLES if shareable else stored.TABLES:
            for row in stored.rows_of(connection, table, shareable=shareable):
                yield json.dumps({"table": table, **row}, ensure_ascii=False)
        yield json.dumps(_END)


def import_text(database: KnowledgeDatabase, text: str) -> stored.Merged:
    """All of it or nothing."""
    lines = [_parsed(line, number) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines or lines[0].get("format") != _FORMAT or not isinstance(schema := lines[0].get("schema"), int):
        raise UserError("It is not a file made by `synapses knowledge export`.")
    if schema > len(MIGRATIONS):
        raise UserError("It was made by a newer Synapses. Upgrade Synapses.")
    if lines[-1] != _END:
        raise UserError("It was cut short: its last line is missing.")
    tables = defaultdict(list)
    for row in lines[1:-1]:
        if (table := row.pop("table", None)) not in stored.TABLES:
            raise UserError(f"It has a row of an unknown table, {str(table)[:40]!r}.")
        tables[str(table)].append(row)
    with database.writing() as connection:
        return stored.merge(connection, tables)


def import_snapshot(database: KnowledgeDatabase, snapshot: Path) -> stored.Merged:
    with reading_copy(snapshot) as theirs:
        tables = stored.lasting_rows(theirs)
    with database.writing() as connection:
        return stored.merge(connection, tables)


def _parsed(line: str, number: int) -> stored.Row:
    try:
        if isinstance(row := json.loads(line), dict):
            return row
    except (ValueError, RecursionError):
        pass
    raise UserError(f"Line {number} is not a JSON object.")
