"""How much nodes are used, counted in the database without loading their edges."""

import json
from collections.abc import Iterable

import apsw

from synapses.model.graph import LOCAL_ID_BITS, LOCAL_ID_MASK, file_node_id


def use_counts(connection: apsw.Connection, ids: Iterable[int], limit: int) -> dict[int, int]:
    """How many edges lead to each node, up to `limit`."""
    query = """SELECT value, (SELECT count(*) FROM (SELECT 1 FROM edges WHERE target = value LIMIT ?))
               FROM json_each(?)"""
    return dict(connection.execute(query, (limit, json.dumps(list(ids)))))


def site_counts(connection: apsw.Connection, ids: Iterable[int]) -> dict[int, int]:
    """How many calls and references each node makes, resolved or not."""
    query = """SELECT value, (SELECT count(*) FROM edges WHERE source = value)
                             + (SELECT count(*) FROM loose_ends WHERE source = value) FROM json_each(?)"""
    return dict(connection.execute(query, (json.dumps(list(ids)),)))


def using_file_counts(connection: apsw.Connection, file_id: int) -> dict[int, int]:
    """For each definition of a file, how many other files use it."""
    query = f"""SELECT target, count(DISTINCT source >> {LOCAL_ID_BITS}) FROM edges
                WHERE target BETWEEN ?1 + 1 AND ?2 AND source NOT BETWEEN ?1 AND ?2 GROUP BY target"""
    first = file_node_id(file_id)
    return dict(connection.execute(query, (first, first + LOCAL_ID_MASK)))
