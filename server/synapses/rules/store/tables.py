"""The rules' tables in the knowledge database: rules added at run time, and the history of violations."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import apsw

from synapses.knowledge.store.erasures import note_rule_removal

FIXED_ENTRIES_KEPT = 10_000


class LogEntry(NamedTuple):
    rule: str
    file: str
    subject: str
    message: str
    first_seen: float
    fixed_at: float | None


def dynamic_rules(connection: apsw.Connection) -> list[tuple[str, str]]:
    """The JSON and the author of each."""
    rows = connection.execute("SELECT definition, author FROM dynamic_rules ORDER BY created_at, id")
    return [(definition, author) for definition, author in rows]


def add_dynamic_rule(connection: apsw.Connection, rule_id: str, definition: str, author: str, now: float) -> bool:
    connection.execute(
        "INSERT INTO dynamic_rules VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", (rule_id, definition, author, now)
    )
    return connection.changes() > 0


def remove_dynamic_rule(connection: apsw.Connection, rule_id: str) -> bool:
    note_rule_removal(connection, rule_id)
    connection.execute("DELETE FROM dynamic_rules WHERE id = ?", (rule_id,))
    return connection.changes() > 0


def open_violations(connection: apsw.Connection, worktree: str) -> set[tuple[str, str, str]]:
    query = "SELECT rule, file, subject FROM violation_log WHERE worktree = ? AND fixed_at IS NULL"
    return {(rule, file, subject) for rule, file, subject in connection.execute(query, (worktree,))}


def update_log(
    connection: apsw.Connection,
    worktree: str,
    seen: Iterable[tuple[str, str, str, str]],
    fixed: Collection[tuple[str, str, str]],
    now: float,
) -> None:
    connection.executemany(
        """INSERT OR IGNORE INTO violation_log(worktree, rule, file, subject, message, first_seen)
           VALUES (?, ?, ?, ?, ?, ?)""",
        [(worktree, *violation, now) for violation in seen],
    )
    if fixed:
        connection.executemany(
            """UPDATE violation_log SET fixed_at = ?
               WHERE worktree = ? AND rule = ? AND file = ? AND subject = ? AND fixed_at IS NULL""",
            [(now, worktree, *identity) for identity in fixed],
        )
        connection.execute(
            """DELETE FROM violation_log WHERE id IN (
                   SELECT id FROM violation_log WHERE fixed_at NOTNULL ORDER BY fixed_at DESC LIMIT -1 OFFSET ?)""",
            (FIXED_ENTRIES_KEPT,),
        )


def log_entries(connection: apsw.Connection, worktree: str) -> list[LogEntry]:
    """The latest change first."""
    query = """SELECT rule, file, subject, message, first_seen, fixed_at FROM violation_log WHERE worktree = ?
               ORDER BY coalesce(fixed_at, first_seen) DESC, id"""
    return list(map(LogEntry._make, connection.execute(query, (worktree,))))
