"""The sites that spell one name, read without making an edge or a node of each: a common name has thousands."""

import json
from collections.abc import Iterable

import apsw

from synapses.model.edge_kinds import EdgeKind
from synapses.model.graph import IMPLIED, LINE_SHIFT, LOCAL_ID_BITS, LOCAL_ID_MASK, LooseEndRow

_NAMING_KINDS = ", ".join(str(int(kind)) for kind in EdgeKind if kind.names_target)


def lines_using(connection: apsw.Connection, targets: Iterable[int]) -> list[tuple[int, int, int]]:
    """The file, line and target of each site that names one of the targets."""
    query = f"""SELECT source >> {LOCAL_ID_BITS}, place >> {LINE_SHIFT}, target FROM edges
                WHERE target IN (SELECT value FROM json_each(?)) AND kind IN ({_NAMING_KINDS})
                AND place & {IMPLIED} = 0"""
    return list(connection.execute(query, (json.dumps(list(targets)),)))


def imports_and_calls_ending_in(connection: apsw.Connection, file_ids: Iterable[int], name: str) -> list[LooseEndRow]:
    """Of those files' loose ends, all imports, and the calls whose dotted name ends with that one."""
    query = f"""SELECT source, place, kind, outcome, name, arguments FROM json_each(?1) AS file CROSS JOIN loose_ends
                WHERE source BETWEEN file.value << {LOCAL_ID_BITS} AND (file.value << {LOCAL_ID_BITS}) + {LOCAL_ID_MASK}
                AND (kind = {int(EdgeKind.IMPORTS)} OR substr(name, -length(?2)) = ?2)"""
    return list(connection.execute(query, (json.dumps(list(file_ids)), name)))
