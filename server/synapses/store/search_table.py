"""The full-text index of the graph database."""

from collections.abc import Sequence

import apsw

from synapses.model.facts import Document

# Contentless, so the database holds terms but no source text. A row's id is its node's.
SCHEMA = """
CREATE VIRTUAL TABLE search USING fts5(name, path, text, content='', contentless_delete=1, tokenize='porter ascii');
INSERT INTO search(search, rank) VALUES ('hashsize', 8000000);
"""


def add_documents(connection: apsw.Connection, documents: Sequence[Document]) -> None:
    """FTS5 starts a new segment whenever a row's id is lower than the last, so pass them in order."""
    connection.executemany("INSERT INTO search(rowid, name, path, text) VALUES (?, ?, ?, ?)", documents)


def remove_documents(connection: apsw.Connection, first: int, last: int) -> None:
    connection.execute("DELETE FROM search WHERE rowid BETWEEN ? AND ?", (first, last))
