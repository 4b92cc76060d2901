"""Reads that cover the whole stored graph, as plain rows: a large project has too many for a node or an edge each."""

import apsw

from synapses.model.graph import TEST


def count_of_test_functions(connection: apsw.Connection) -> int:
    """Files count too, because the tests of some languages are not told apart."""
    query = f"SELECT count(*) FROM nodes WHERE flags & {TEST} AND kind IN ('function', 'method', 'file')"
    return int(connection.execute(query).get)
