"""Every row of the knowledge database out as plain values, and back in beside whatever is there already."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

import apsw

from synapses.knowledge.store import erasures, patterns, records, team
from synapses.knowledge.store.erasures import ERASED, REMOVED_RULE, RULE_REMOVAL
from synapses.model.errors import UserError

Row = dict[str, Any]

_LASTING_TABLES = ("records", "record_history", "anchors", "dynamic_rules", "agents", "events", "facts")
_PASSING_TABLES = ("visits", "requests", "claims", "questions", "edge_evidence", "violation_log")
"""Rows of these are deleted in ordinary use, so an older copy must not add to them."""
TABLES = (*_LASTING_TABLES, *_PASSING_TABLES)

_IN_USE = "NOT forgotten AND plan NOT IN (SELECT uid FROM records WHERE forgotten)"
_SHAREABLE_ROWS = {
    "records": _IN_USE,
    "anchors": f"""EXISTS (SELECT 1 FROM records WHERE uid = anchors.uid AND {_IN_USE}
                           AND instr(char(10) || targets || char(10), char(10) || target || char(10)))""",
    "dynamic_rules": "TRUE",
}
SHAREABLE_TABLES = tuple(_SHAREABLE_ROWS)
"""What is about the code as it is now, and not about this machine or what was done on it."""
_LARGEST_NUMBER = 3e10


class Merged(NamedTuple):
    added: int = 0
    updated: int = 0
    still_erased: int = 0
    renamed_rules: tuple[tuple[str, str], ...] = ()
    """The id that each had, which another rule has here, and the one that it was given."""


class Contents(NamedTuple):
    """What a database holds that must not be lost, without the text."""

    versions: set[tuple[str, float]]
    """The uid of a record, and when it was written."""
    confirmations: set[tuple[str, str, int]]
    rules: dict[str, str]
    """Each definition, by the fact that its removal would leave."""
    messages: set[float]
    deletions: set[str]

    def records_beyond(self, other: "Contents") -> set[str]:
        """The uids of records of which `other` lacks a version, and that it has not erased."""
        return {uid for uid, _ in self.versions - other.versions if ERASED + uid not in other.deletions}

    def rules_beyond(self, other: "Contents") -> set[str]:
        known = {*other.rules, *other.deletions, *other.rules.values()}
        return {name for name, definition in self.rules.items() if known.isdisjoint((name, definition))}

    def adds_to(self, other: "Contents") -> bool:
        return bool(
            self.records_beyond(other)
            or self.rules_beyond(other)
            or any(ERASED + uid not in other.deletions for uid, _, _ in self.confirmations - other.confirmations)
            or self.messages - other.messages
            or self.deletions - other.deletions
        )


NO_CONTENTS = Contents(set(), set(), {}, set(), set())


def contents_of(connection: apsw.Connection) -> Contents:
    return Contents(
        set(connection.execute("SELECT uid, updated FROM records UNION ALL SELECT uid, updated FROM record_history")),
        set(connection.execute("SELECT uid, target, fingerprint FROM anchors WHERE vouched")),
        dict(connection.execute(f"SELECT {RULE_REMOVAL}, definition FROM dynamic_rules")),
        {at for (at,) in connection.execute("SELECT at FROM events WHERE kind = 'message'")},
        {name for (name,) in connection.execute("SELECT name FROM facts") if name.startswith((ERASED, REMOVED_RULE))},
    )


def rows_of(connection: apsw.Connection, table: str, *, shareable: bool = False) -> Iterator[Row]:
    columns = _columns(connection, table)
    # The identity belongs to one file: it names that file's snapshot.
    condition = _SHAREABLE_ROWS[table] if shareable else "name != 'identity'" if table == "facts" else "TRUE"
    for row in connection.execute(f"SELECT {', '.join(columns)} FROM {table} WHERE {condition} ORDER BY rowid"):
        yield dict(zip(columns, row, strict=True))


def lasting_rows(connection: apsw.Connection) -> dict[str, list[Row]]:
    return {table: list(rows_of(connection, table)) for table in _LASTING_TABLES}


def merge(connection: apsw.Connection, tables: Mapping[str, Sequence[Row]], *, same_project: bool = False) -> Merged:
    """Of two versions the later is current; both stay. Only the `same_project`'s erasures delete anything here."""
    for table, rows in tables.items():
        columns = set(_columns(connection, table))
        for row in rows:
            if row.keys() != columns or not all(map(_is_plain, row.values())):
                raise UserError(f"A row of {table} has the wrong fields, or a value out of range.")
    own = contents_of(connection)
    held = set() if same_project else {*own.rules, *(ERASED + uid for uid, _ in own.versions)}
    try:
        _add_missing(connection, "facts", [row for row in tables.get("facts", ()) if row["name"] not in held])
        erasures.apply_erasures(connection)
        merged = _merge_records(connection, tables.get("records", ()))
        renamed = _merge_rules(connection, tables.get("dynamic_rules", ()), again=not same_project)
        for table in TABLES:
            if table not in ("facts", "records", "dynamic_rules"):
                _add_missing(connection, table, tables.get(table, ()))
    except (apsw.ConstraintError, apsw.MismatchError, TypeError, AttributeError, ValueError) as error:
        raise UserError(f"A value has the wrong type ({error}).") from error
    # Erased records went in with the rest, so that what quotes them is found. They never reach the disk.
    erasures.apply_erasures(connection)
    connection.execute("""
        DELETE FROM record_history WHERE (uid, updated) IN (SELECT uid, updated FROM records);
        UPDATE records SET version = 1 + (SELECT count(*) FROM record_history WHERE uid = records.uid)""")
    return merged._replace(renamed_rules=renamed)


def _merge_records(connection: apsw.Connection, rows: Sequence[Row]) -> Merged:
    columns, erased = _columns(connection, "records"), erasures.erased_uids(connection)
    incoming = [records.from_row([row[column] for column in columns]) for row in rows]
    added = updated = 0
    # Records keep their numbers where those are free, so the ones that need new numbers go last.
    for record in sorted(incoming, key=lambda record: records.numbered(connection, record.id) is not None):
        own = records.with_uids(connection, [record.uid]).get(record.uid)
        if own is None:
            is_free = record.id > 0 and records.numbered(connection, record.id) is None
            records.put(connection, record if is_free else record._replace(id=0))
            added += record.uid not in erased
        elif record.updated > own.updated:
            records.put(connection, record._replace(id=own.id))
            updated += 1
        else:
            records.put_earlier_version(connection, record)
    return Merged(added, updated, sum(record.uid in erased for record in incoming))


def _merge_rules(connection: apsw.Connection, rows: Sequence[Row], *, again: bool) -> tuple[tuple[str, str], ...]:
    """A different rule with the same id gets another id. With `again`, a rule that was removed here is added anew."""
    renamed = []
    for position, row in enumerate(rows):
        removal = connection.execute(f"SELECT {RULE_REMOVAL} FROM (SELECT :created_at AS created_at)", row).get
        if patterns.has_fact(connection, removal):
            if not again:
                continue
            row = row | {"created_at": time.time() + position * team.TICK}
        own = {each["id"]: json.loads(each["definition"]) for each in rows_of(connection, "dynamic_rules")}
        for number in count(1):
            rule_id = f"{row['id']}-{number}" if number > 1 else row["id"]
            definition = json.loads(row["definition"]) | {"id": rule_id}
            if own.get(rule_id, definition) == definition:
                break
        if number > 1 and rule_id not in own:
            renamed.append((row["id"], rule_id))
            row = row | {"id": rule_id, "definition": json.dumps(definition)}
        _add_missing(connection, "dynamic_rules", [row])
    return tuple(renamed)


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
