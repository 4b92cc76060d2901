"""Reads that cover the whole stored graph, as plain rows: a large project has too many for a node or an edge each."""

import apsw

from synapses.model.graph import TEST, EdgeRow


def count_of_test_functions(connection: apsw.Connection) -> int:
    """Files count too, because the tests of some languages are not told apart."""
    query = f"SELECT count(*) FROM nodes WHERE flags & {TEST} AND kind IN ('function', 'method', 'file')"
    return int(connection.execute(query).get)


def ids_of_test_code(connection: apsw.Connection, limit: int) -> list[int]:
    return [node_id for (node_id,) in connection.execute(f"SELECT id FROM nodes WHERE flags & {TEST} LIMIT {limit}")]


def every_node_id(connection: apsw.Connection) -> list[int]:
    return [node_id for (node_id,) in connection.execute("SELECT id FROM nodes")]


def every_edge(connection: apsw.Connection) -> list[EdgeRow]:
    """Without the flows of data, which repeat what calls say."""
    query = "SELECT source, kind, target, place, origin FROM edges WHERE origin = 0"
    return list(connection.execute(query))
