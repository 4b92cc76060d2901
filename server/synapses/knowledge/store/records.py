"""Records, with their earlier versions, their anchors and their search index."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import apsw

from synapses.knowledge.store.model import CodeState, Record, Wording

LISTED = "(SELECT value FROM json_each(?))"
_SLOTS = ", ".join("?" * len(Record._fields))
_LISTS = [Record._fields.index(name) for name in ("tags", "targets", "depends_on")]
_BEFORE_A_WORDING = "\n= "
"""Wordings follow the sample in the `sketch` column."""
_WORDING = re.compile(r"(\d{1,10}) (\d{1,10}) (.*)")
_WORD = re.compile(r"\w+")
_HUMP = re.compile(r"(?=[A-Z])(?<=[a-z0-9])")


def put(connection: apsw.Connection, record: Record) -> Record:
    """Stores a new record, or a new version of one. A record with no id is given the next."""
    connection.execute("INSERT OR IGNORE INTO record_history SELECT * FROM records WHERE uid = ?", (record.uid,))
    connection.execute(f"REPLACE INTO records VALUES ({_SLOTS})", (record.id or None, *to_row(record)[1:]))
    record = record._replace(id=connection.last_insert_rowid())
    _index(connection, record)
    return record


def rewrite_content(connection: apsw.Connection, kind: str, rewritten: Callable[[str], str]) -> None:
    """Changes every version in place, and keeps nothing of what it said before."""
    for table in ("record_history", "records"):
        for record in map(from_row, connection.execute(f"SELECT * FROM {table} WHERE kind = ?", (kind,)).fetchall()):
            if (content := rewritten(record.content)) != record.content:
                query = f"UPDATE {table} SET content = ? WHERE uid = ? AND updated = ?"
                connection.execute(query, (content, record.uid, record.updated))
                if table == "records":
                    _index(connection, record._replace(content=content))


def _index(connection: apsw.Connection, record: Record) -> None:
    connection.execute("DELETE FROM record_search WHERE rowid = ?", (record.id,))
    if not record.forgotten:
        fields = (record.title, record.content, " ".join(record.tags + record.targets))
        connection.execute(
            "INSERT INTO record_search(rowid, title, content, labels, kind) VALUES (?, ?, ?, ?, ?)",
            (record.id, *map(with_words_split, fields), record.kind),
        )


def put_earlier_version(connection: apsw.Connection, record: Record) -> None:
    connection.execute(f"INSERT OR IGNORE INTO record_history VALUES ({_SLOTS})", to_row(record))


def delete(connection: apsw.Connection, record: Record) -> None:
    for table in ("records", "record_history", "anchors"):
        connection.execute(f"DELETE FROM {table} WHERE uid = ?", (record.uid,))
    connection.execute("DELETE FROM record_search WHERE rowid = ?", (record.id,))
    connection.execute("INSERT INTO record_search(record_search) VALUES ('optimize')")


def numbered(connection: apsw.Connection, number: int) -> Record | None:
    return next(iter(_select(connection, "WHERE id = ?", number)), None) if abs(number) < 2**63 else None


def with_uids(connection: apsw.Connection, uids: Iterable[str]) -> dict[str, Record]:
    return {record.uid: record for record in _select(connection, f"WHERE uid IN {LISTED}", json.dumps(list(uids)))}


def newest(
    connection: apsw.Connection, kinds: Collection[str], limit: int = -1, *, forgotten: bool = False
) -> list[Record]:
    latest = f"SELECT id FROM records WHERE kind IN {LISTED} AND forgotten = ? ORDER BY updated DESC LIMIT ?"
    return _select(connection, f"WHERE id IN ({latest}) ORDER BY updated DESC", json.dumps([*kinds]), forgotten, limit)


def open_tasks(connection: apsw.Connection, limit: int = -1) -> list[Record]:
    unfinished = """kind = 'task' AND status != 'done' AND NOT forgotten
        AND NOT EXISTS (SELECT 1 FROM records AS plans WHERE plans.uid = records.plan AND plans.forgotten)"""
    return _select(connection, f"INDEXED BY open_tasks WHERE {unfinished} ORDER BY id LIMIT ?", limit)


def counts(connection: apsw.Connection) -> dict[str, int]:
    rows = connection.execute("SELECT kind, count(*) FROM records WHERE forgotten = 0 GROUP BY kind")
    return dict(rows)


def versions(connection: apsw.Connection, record: Record) -> list[Record]:
    """Oldest first, ending with the current one."""
    rows = connection.execute("SELECT * FROM record_history WHERE uid = ? ORDER BY updated", (record.uid,))
    states = [*map(from_row, rows), record]
    # Importing a copy that was edited elsewhere can put versions between ours.
    return [state._replace(id=record.id, version=number) for number, state in enumerate(states, 1)]


def matching(
    connection: apsw.Connection, words: Sequence[str], kind: str | None, limit: int, *, every_word: bool
) -> list[Record]:
    """Best first. Each word is quoted, so that none is taken as query syntax."""
    phrases = (" AND " if every_word else " OR ").join('"' + word.replace('"', '""') + '"' for word in words)
    query = f"{{title content labels}}: ({phrases})" + (f' AND kind: "{kind}"' if kind else "")
    best = """SELECT rowid AS id, bm25(record_search, 3, 1, 1.5, 0) AS score FROM record_search
              WHERE record_search MATCH ? ORDER BY score, rowid DESC LIMIT ?"""
    return _select(connection, f"JOIN ({best}) USING (id) ORDER BY score, id DESC", query, limit)


def containing(connection: apsw.Connection, text: str, kind: str | None, limit: int) -> list[Record]:
    pattern = "%" + re.sub(r"[%_\\]", r"\\\g<0>", text) + "%"
    condition = r"(title LIKE ?1 ESCAPE '\' OR content LIKE ?1 ESCAPE '\') AND +kind = coalesce(?2, kind)"
    return _select(connection, f"WHERE {condition} AND NOT forgotten ORDER BY id DESC LIMIT ?3", pattern, kind, limit)


def anchor_keys_near(
    connection: apsw.Connection,
    file: str,
    names: Collection[str],
    fingerprints: Collection[int],
    kinds: Collection[str],
) -> list[tuple[str, str, str]]:
    """The key, file and kind of anchors that could have moved here: those alike, files, folders, and code that
    mentions its own name, whose fingerprint a rename changes."""
    query = f"""
        SELECT key, file, kind FROM anchors WHERE file = ?
        UNION SELECT key, file, kind FROM anchors WHERE name IN {LISTED}
        UNION SELECT key, file, kind FROM anchors WHERE fingerprint IN {LISTED}
        UNION SELECT key, file, kind FROM anchors
            WHERE ?4 != '[]' AND kind IN (SELECT value FROM json_each(?4)) AND sketch GLOB '*= [0-9]* [1-9]*'
        UNION SELECT key, key, kind FROM anchors INDEXED BY anchored_paths WHERE kind IN ('file', 'package')"""
    rows = connection.execute(query, (file, json.dumps([*names]), json.dumps([*fingerprints]), json.dumps([*kinds])))
    return [(key, path, kind) for key, path, kind in rows]


def anchored_at(connection: apsw.Connection, keys: Collection[str], kinds: Collection[str], limit: int) -> list[Record]:
    """Newest first."""
    return _newest_among(connection, f"(SELECT uid FROM anchors WHERE key IN {LISTED})", keys, kinds, limit)


def unmatched_in(
    connection: apsw.Connection, file: str, present: Collection[tuple[str, int]], kinds: Collection[str], limit: int
) -> list[Record]:
    """Records with an anchor in the file that was vouched for with none of the `present` keys and fingerprints."""
    query = "SELECT uid, target, key, fingerprint, vouched FROM anchors WHERE file = ?"
    rows = connection.execute(query, (file,)).fetchall()
    matched = {row[:2] for row in rows if row[4] and row[2:4] in present}
    uids = [str(row[0]) for row in rows if row[:2] not in matched]
    return _newest_among(connection, LISTED, uids, kinds, limit)


def texts(connection: apsw.Connection, kind: str | None) -> dict[int, str]:
    """By id, what `Record.text` gives."""
    query = """SELECT id, concat_ws(': ', nullif(title, ''), nullif(content, '')) FROM records
               WHERE NOT forgotten AND kind != 'link' AND kind = coalesce(?, kind)"""
    return dict(connection.execute(query, (kind,)))


def has_anchors(connection: apsw.Connection) -> bool:
    return bool(connection.execute("SELECT EXISTS (SELECT 1 FROM anchors)").get)


def code_states(connection: apsw.Connection, uids: Iterable[str]) -> dict[tuple[str, str], list[CodeState]]:
    """For each record's uid and target, newest first."""
    found = defaultdict(list)
    query = f"SELECT * FROM anchors WHERE uid IN {LISTED} ORDER BY rowid DESC"
    for uid, target, key, file, name, kind, fingerprint, sketch, lookalikes, vouched in connection.execute(
        query, (json.dumps(list(uids)),)
    ):
        sample, *lines = sketch.split(_BEFORE_A_WORDING)
        wordings = tuple(
            Wording(int(parts[1]), int(parts[2]), tuple(parts[3].split()))
            for parts in map(_WORDING.match, lines)
            if parts
        )
        state = CodeState(key, file, name, kind, fingerprint, sample, _split(lookalikes), bool(vouched), wordings)
        found[uid, target].append(state)
    return found


def add_code_state(connection: apsw.Connection, uid: str, target: str, state: CodeState) -> None:
    known = code_states(connection, [uid])[uid, target]
    same = next((each for each in known if (each.key, each.fingerprint) == (state.key, state.fingerprint)), None)
    if same and same.vouched:
        added = state.wordings if state.vouched else ()
        state = same._replace(wordings=tuple(dict.fromkeys(same.wordings + added)))
    lines = (f"{spacing} {nameless} {' '.join(terms)}" for spacing, nameless, terms in state.wordings)
    sketch = _BEFORE_A_WORDING.join([state.sketch, *lines])
    connection.execute(
        """INSERT INTO anchors VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
           ON CONFLICT DO UPDATE SET vouched = excluded.vouched, sketch = excluded.sketch""",
        (
            uid,
            target,
            state.key,
            state.file,
            state.name,
            state.kind,
            state.fingerprint,
            sketch,
            "\n".join(state.lookalikes),
            state.vouched,
        ),
    )


def with_words_split(text: str) -> str:
    """The text, followed by the parts of its camelCase words, which the tokenizer leaves whole."""
    return " ".join([text, *(_HUMP.sub(" ", word) for word in _WORD.findall(text) if _HUMP.search(word))])


def to_row(record: Record) -> list[Any]:
    return ["\n".join(value) if isinstance(value, tuple) else value for value in record]


def from_row(row: Sequence[Any]) -> Record:
    values: list[Any] = [*row[:-1], bool(row[-1])]
    for position in _LISTS:
        values[position] = _split(values[position])
    return Record._make(values)


def _split(text: str) -> tuple[str, ...]:
    return tuple(text.split("\n")) if text else ()


def _newest_among(
    connection: apsw.Connection, uids: str, values: Collection[str], kinds: Collection[str], limit: int
) -> list[Record]:
    """`uids` is a subquery that takes the list of `values`."""
    condition = f"WHERE uid IN {uids} AND +kind IN {LISTED} AND NOT forgotten ORDER BY updated DESC LIMIT ?"
    return _select(connection, condition, json.dumps([*values]), json.dumps([*kinds]), limit)


def _select(connection: apsw.Connection, clauses: str, *values: Any) -> list[Record]:
    return list(map(from_row, connection.execute(f"SELECT records.* FROM records {clauses}", values)))
