"""The brain's own way into the graph database, which takes no lock that an answer could be waiting for."""

import json
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import apsw

from synapses.model.facts import NodeRow
from synapses.model.graph import GENERATED, LOCAL_ID_BITS, TEST
from synapses.store.database import BUSY_MILLISECONDS, transaction
from synapses.store.graph_reader import GraphReader


@contextmanager
def graph_snapshot(path: Path) -> Iterator[GraphReader]:
    with closing(apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)) as connection:
        connection.set_busy_timeout(BUSY_MILLISECONDS)
        with transaction(connection, write=False):
            yield GraphReader(connection)


def nodes_by_importance(reader: GraphReader, kinds: Collection[str], limit: int | None) -> list[NodeRow]:
    """The most used first, then the longest. Tests come last, and generated code is left out."""
    query = f"""
        SELECT * FROM nodes
        WHERE kind IN (SELECT value FROM json_each(?)) AND NOT flags & {GENERATED}
              AND id >> {LOCAL_ID_BITS} IN (SELECT id FROM files WHERE path >= char(1))
        ORDER BY flags & {TEST}, (SELECT count(*) FROM edges WHERE target = nodes.id) DESC, line - end_line, id
        LIMIT ?"""
    return list(reader.connection.execute(query, (json.dumps(list(kinds)), limit or -1)))
