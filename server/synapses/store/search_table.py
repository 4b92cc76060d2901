"""The full-text index of the graph database. Its terms come from extract/search_terms.py."""

import json
from collections.abc import Collection, Sequence
from functools import cache

import apsw

from synapses.model.facts import SearchDocument
from synapses.model.graph import LOCAL_ID_BITS

# Contentless, so the database holds terms but no source text. A row's id is its node's.
SCHEMA = """
CREATE VIRTUAL TABLE search USING fts5(name, path, text, content='', contentless_delete=1, tokenize='porter ascii');
"""
_BUFFER_BYTES_PER_FILE, _SMALLEST_BUFFER, _LARGEST_BUFFER = 1_500, 2_000_000, 16_000_000
COLUMN_WEIGHTS = (3, 2, 1)
_SCORE = f"-bm25(search, {', '.join(map(str, COLUMN_WEIGHTS))})"


def expect_files(connection: apsw.Connection, count: int) -> None:
    """Sizes the buffer of new terms. Each time that it is full makes a segment, which has to be merged later."""
    size = min(max(count * _BUFFER_BYTES_PER_FILE, _SMALLEST_BUFFER), _LARGEST_BUFFER)
    connection.execute("INSERT INTO search(search, rank) VALUES ('hashsize', ?)", (size,))


def add_documents(connection: apsw.Connection, documents: Sequence[SearchDocument]) -> None:
    """FTS5 starts a new segment whenever a row's id is lower than the last, so pass them in order."""
    connection.executemany("INSERT INTO search(rowid, name, path, text) VALUES (?, ?, ?, ?)", documents)


def remove_documents(connection: apsw.Connection, first: int, last: int) -> None:
    connection.execute("DELETE FROM search WHERE rowid BETWEEN ? AND ?", (first, last))


def stems(terms: str) -> list[str]:
    """The terms as the index holds them."""
    found: list[str] = _tokenizer()[1](
        terms.encode(), apsw.FTS5_TOKENIZE_DOCUMENT, None, include_offsets=False, include_colocated=False
    )  # type: ignore[assignment]
    return found


def totals(connection: apsw.Connection) -> tuple[int, int]:
    """How many documents there are, and how many terms they have in all."""
    record = connection.execute("SELECT block FROM search_data WHERE id = 1").get or b""
    # FTS5's "averages record": the number of rows, then of each column's tokens, as big-endian base-128 integers.
    numbers = [0]
    for byte in record:
        numbers[-1] = numbers[-1] << 7 | byte & 127
        if byte < 128:
            numbers.append(0)
    return numbers[0], sum(numbers[1:])


def document_count(connection: apsw.Connection, term: str) -> int:
    return int(connection.execute("SELECT count(*) FROM search(?)", (_quoted(term),)).get)


def documents_with(connection: apsw.Connection, term: str) -> list[int]:
    return _matching(connection, _quoted(term))


def scores_for(connection: apsw.Connection, term: str) -> dict[int, float]:
    """The BM25 score of every document that has the term."""
    return dict(connection.execute(f"SELECT rowid, {_SCORE} FROM search(?)", (_quoted(term),)))


def documents_with_nearby(connection: apsw.Connection, first: str, second: str, between: int) -> list[int]:
    return _matching(connection, f"-path : NEAR({_quoted(first)} {_quoted(second)}, {between})")


def holders(connection: apsw.Connection, terms: Sequence[str], limit: int) -> list[list[int]]:
    """For each term, up to `limit` of the documents whose name or text has it."""
    query = """SELECT (SELECT json_group_array(rowid) FROM (SELECT rowid FROM search(term.value) LIMIT ?))
               FROM json_each(?) AS term"""
    expressions = json.dumps([f"-path : {_quoted(term)}" for term in terms])
    return [json.loads(ids) for (ids,) in connection.execute(query, (limit, expressions))]


def holders_of_all(connection: apsw.Connection, terms: Sequence[str]) -> list[int]:
    return _matching(connection, f"-path : ({_joined(terms, 'AND')})")


def named_with_one_of_each(connection: apsw.Connection, groups: Sequence[Sequence[str]], limit: int) -> list[int]:
    expression = " AND ".join(f"({_joined(group, 'OR')})" for group in groups)
    return _matching(connection, f"name : ({expression})")[:limit]


def best_documents(
    connection: apsw.Connection,
    rare: Sequence[str],
    common: Sequence[str],
    limit: int,
    files: Collection[int] | None,
    hidden_files: Collection[int],
    kinds: Sequence[str],
) -> list[tuple[int, float, str, int]]:
    """The id, BM25 score, kind and length in lines of the best documents.

    Scoring is what takes the time, so common terms count towards a score but bring in a document only through
    its name, or all together.
    """
    conditions, values = ["search MATCH ?"], [_joined([*rare, *common], "OR")]
    if common:
        named = [] if rare else [f"name : ({_joined(common[:1], 'OR')})"]
        together = [f"({_joined(common, 'AND')})"] if len(common) > 1 else []
        conditions.append("+rowid IN (SELECT rowid FROM search(?))")
        values.append(" OR ".join([*map(_quoted, rare), *named, *together]))
    if files is not None:
        conditions.append(f"rowid >> {LOCAL_ID_BITS} IN (SELECT value FROM json_each(?))")
        values.append(json.dumps(list(files)))
    if hidden_files:
        conditions.append(f"rowid >> {LOCAL_ID_BITS} NOT IN (SELECT value FROM json_each(?))")
        values.append(json.dumps(list(hidden_files)))
    if kinds:
        conditions.append("(SELECT kind FROM nodes WHERE id = search.rowid) IN (SELECT value FROM json_each(?))")
        values.append(json.dumps(kinds))
    scored = f"""SELECT rowid, {_SCORE} AS score FROM search
                 WHERE {" AND ".join(conditions)} ORDER BY score DESC LIMIT {int(limit)}"""
    query = f"SELECT id, score, kind, end_line - line FROM ({scored}) AS scored JOIN nodes ON id = scored.rowid"
    return connection.execute(query, values).fetchall()  # type: ignore[return-value]


def _matching(connection: apsw.Connection, expression: str) -> list[int]:
    found: list[int] = json.loads(
        connection.execute("SELECT json_group_array(rowid) FROM search(?)", (expression,)).get
    )
    return found


def _joined(terms: Sequence[str], operator: str) -> str:
    return f" {operator} ".join(map(_quoted, terms))


def _quoted(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'


@cache
def _tokenizer() -> tuple[apsw.Connection, apsw.FTS5Tokenizer]:
    """A tokenizer works only while its connection is open."""
    connection = apsw.Connection(":memory:")
    return connection, connection.fts5_tokenizer("porter", ["ascii"])
