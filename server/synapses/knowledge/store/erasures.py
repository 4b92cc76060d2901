"""What was deleted for good. Each leaves a fact with no text in it, so that an older copy cannot bring it back."""

import re
from os.path import commonprefix

import apsw

from synapses.knowledge.store import patterns, records
from synapses.knowledge.store.model import Record

ERASED = "erased "
"""With a record's uid, the name of a fact."""
REMOVED_RULE = "removed rule "
RULE_REMOVAL = f"'{REMOVED_RULE}' || printf('%.6f', created_at)"
"""SQL for the name of the fact that a row of dynamic_rules leaves. An id can be used again, so it goes by time."""

_QUOTED_AT_LEAST = 170
"""An episode cuts a long title short."""


def erase_record(connection: apsw.Connection, record: Record) -> None:
    if record.kind == "task":
        _unquote(connection, {version.title for version in records.versions(connection, record)})
    patterns.put_fact(connection, ERASED + record.uid, "")
    records.delete(connection, record)


def note_rule_removal(connection: apsw.Connection, rule_id: str) -> None:
    """Call it before the rule is deleted."""
    connection.execute(f"REPLACE INTO facts SELECT {RULE_REMOVAL}, '' FROM dynamic_rules WHERE id = ?", (rule_id,))


def erased_uids(connection: apsw.Connection) -> set[str]:
    return {name.removeprefix(ERASED) for name in patterns.facts_under(connection, ERASED)}


def apply_erasures(connection: apsw.Connection) -> None:
    """Deletes what the facts say is gone."""
    for record in records.with_uids(connection, erased_uids(connection)).values():
        erase_record(connection, record)
    connection.execute(f"DELETE FROM dynamic_rules WHERE {RULE_REMOVAL} IN (SELECT name FROM facts)")


def _unquote(connection: apsw.Connection, titles: set[str]) -> None:
    """Episodes of version 0.1 give the titles of unfinished tasks."""

    def without_title(quotation: re.Match[str]) -> str:
        number, rest = quotation["number"], quotation["rest"]
        for title in titles:
            shared = len(commonprefix([title, rest]))
            if rest.startswith(f"{title} (") or shared >= _QUOTED_AT_LEAST:
                return number + rest[shared:]
        return quotation[0]

    pattern = re.compile(r"(?P<number>#\d+) (?P<rest>.*?)(?=(?<=\)), #\d+ |$)", re.MULTILINE)
    records.rewrite_content(connection, "episode", lambda content: pattern.sub(without_title, content))
