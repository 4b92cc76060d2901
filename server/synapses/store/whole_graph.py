"""Reads that cover the whole stored graph, as plain rows: a large project has too many for a node or an edge each."""

import apsw

from synapses.model.graph import TEST, EdgeRow

_FUNCTIONS = "('function', 'method')"


def count_of_test_functions(connection: apsw.Connection) -> int:
    """Without closures."""
    query = f"""SELECT count(*) FROM nodes AS own WHERE flags & {TEST} AND kind IN {_FUNCTIONS}
                AND NOT EXISTS (SELECT 1 FROM nodes WHERE id = own.parent AND kind IN {_FUNCTIONS})"""
    return int(connection.execute(query).get)


def count_of_functions(connection: apsw.Connection) -> int:
    return int(connection.execute(f"SELECT count(*) FROM nodes WHERE kind IN {_FUNCTIONS}").get)


def ids_of_test_code(connection: apsw.Connection, limit: int) -> list[int]:
    return [node_id for (node_id,) in connection.execute(f"SELECT id FROM nodes WHERE flags & {TEST} LIMIT {limit}")]


def every_node_id(connection: apsw.Connection) -> list[int]:
    return [node_id for (node_id,) in connection.execute("SELECT id FROM nodes")]


def every_edge(connection: apsw.Connection) -> list[EdgeRow]:
    """Without the flows of data, which repeat what calls say."""
    query = "SELECT source, kind, target, place, origin FROM edges WHERE origin = 0"
    return list(connection.execute(query))
