"""Every row of the knowledge database out as plain values, and back in beside whatever is there already."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import apsw

from synapses.knowledge.store import records
from synapses.model.errors import UserError

Row = dict[str, Any]

SHAREABLE_TABLES = ("records", "record_history", "anchors", "dynamic_rules")
"""What is about the code, and not about this machine or what was done on it."""
_LOCAL_TABLES = ("agents", "visits", "requests", "claims", "events", "questions", "edge_evidence", "violation_log")
TABLES = (*SHAREABLE_TABLES, *_LOCAL_TABLES, "facts")
_LARGEST_NUMBER = 3e10


def rows_of(connection: apsw.Connection, table: str) -> Iterator[Row]:
    columns = _columns(connection, table)
    # The identity belongs to one file: it names that file's snapshot.
    condition = "WHERE name != 'identity'" * (table == "facts")
    for row in connection.execute(f"SELECT {', '.join(columns)} FROM {table} {condition} ORDER BY rowid"):
        yield dict(zip(columns, row, strict=True))


def merge(connection: apsw.Connection, tables: Mapping[str, Sequence[Row]]) -> tuple[int, int]:
    """Returns how many records were added, and how many updated. Of two versions the later is current; both stay."""
    for table, rows in tables.items():
        columns = set(_columns(connection, table))
        for row in rows:
            if row.keys() != columns or not all(map(_is_plain, row.values())):
                raise UserError(f"A row of {table} has the wrong fields, or a value out of range.")
    try:
        counts = _merge_records(connection, tables.get("records", ()))
        for table in TABLES[1:]:
            _add_missing(connection, table, tables.get(table, ()))
    except (apsw.ConstraintError, apsw.MismatchError, TypeError, AttributeError) as error:
        raise UserError(f"A value has the wrong type ({error}).") from error
    connection.execute("""
        DELETE FROM record_history WHERE (uid, updated) IN (SELECT uid, updated FROM records);
        UPDATE records SET version = 1 + (SELECT count(*) FROM record_history WHERE uid = records.uid)""")
    return counts


def _merge_records(connection: apsw.Connection, rows: Sequence[Row]) -> tuple[int, int]:
    columns = _columns(connection, "records")
    incoming = [records.from_row([row[column] for column in columns]) for row in rows]
    added = updated = 0
    # Records keep their numbers where those are free, so the ones that need new numbers go last.
    for record in sorted(incoming, key=lambda record: records.numbered(connection, record.id) is not None):
        own = records.with_uids(connection, [record.uid]).get(record.uid)
        if own is None:
            is_free = record.id > 0 and records.numbered(connection, record.id) is None
            records.put(connection, record if is_free else record._replace(id=0))
            added += 1
        elif record.updated > own.updated:
            records.put(connection, record._replace(id=own.id))
            updated += 1
        else:
            records.put_earlier_version(connection, record)
    return added, updated


def _add_missing(connection: apsw.Connection, table: str, rows: Sequence[Row]) -> None:
    columns = _columns(connection, table)
    if table == "violation_log":
        present = {tuple(row.values()) for row in rows_of(connection, table)}
        rows = [row for row in rows if tuple(row[column] for column in columns) not in present]
    action = "UPDATE SET vouched = max(vouched, excluded.vouched)" if table == "anchors" else "NOTHING"
    values = ", ".join(f":{column}" for column in columns)
    if rows:
        connection.executemany(
            f"INSERT INTO {table}({', '.join(columns)}) VALUES ({values}) ON CONFLICT DO {action}", rows
        )


def _columns(connection: apsw.Connection, table: str) -> list[str]:
    names = [name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?)", (table,))]
    return [name for name in names if (table, name) != ("violation_log", "id")]


def _is_plain(value: object) -> bool:
    return value is None or isinstance(value, str) or (isinstance(value, int | float) and 0 <= value <= _LARGEST_NUMBER)
