"""Narrow questions to the graph database, so that a rule reads only the edges that could break it."""

import json
from collections.abc import Collection, Iterable
from typing import Any

import apsw

from synapses.model.graph import (
    CONSTRUCTOR,
    IMPLIED,
    LINE_SHIFT,
    LOCAL_ID_BITS,
    LOCAL_ID_MASK,
    POSSIBLE,
    EdgeKind,
    EdgeRow,
    LooseEndRow,
    Outcome,
)

_IN_FILE = f"BETWEEN listed.value << {LOCAL_ID_BITS} AND (listed.value << {LOCAL_ID_BITS}) + {LOCAL_ID_MASK}"
_EDGES = "SELECT source, kind, target, place, origin FROM json_each(?) AS listed CROSS JOIN edges"
_LOOSE_ENDS = f"""SELECT source, place, kind, outcome, name, arguments FROM json_each(?) AS listed
                  CROSS JOIN loose_ends ON source {_IN_FILE}"""
_RESOLVED = f"place & {POSSIBLE} = 0"


class RuleEdges:
    """Every edge that it gives is resolved."""

    def __init__(self, connection: apsw.Connection) -> None:
        self._connection = connection

    def from_files(self, file_ids: Iterable[int], kinds: Collection[int], lines: range | None = None) -> list[EdgeRow]:
        on_lines = "" if lines is None else f"AND place >> {LINE_SHIFT} BETWEEN {lines.start} AND {lines.stop - 1}"
        return self._rows(f"{_EDGES} ON source {_IN_FILE} WHERE {_of(kinds)} AND {_RESOLVED} {on_lines}", file_ids)

    def from_nodes(self, node_ids: Iterable[int], kinds: Collection[int]) -> list[EdgeRow]:
        return self._rows(f"{_EDGES} ON source = listed.value WHERE {_of(kinds)} AND {_RESOLVED}", node_ids)

    def to_files(self, file_ids: Iterable[int], kinds: Collection[int]) -> list[EdgeRow]:
        return self._rows(f"{_EDGES} ON target {_IN_FILE} WHERE {_of(kinds)} AND {_RESOLVED}", file_ids)

    def to_nodes(self, node_ids: Iterable[int], kinds: Collection[int]) -> list[EdgeRow]:
        return self._rows(f"{_EDGES} ON target = listed.value WHERE {_of(kinds)} AND {_RESOLVED}", node_ids)

    def imports(self) -> list[EdgeRow]:
        query = f"SELECT source, kind, target, place, origin FROM edges WHERE kind = {EdgeKind.IMPORTS:d}"
        rows: list[Any] = self._connection.execute(f"{query} AND {_RESOLVED}").fetchall()
        return rows

    def first_uses(self, file_ids: Iterable[int], kinds: Collection[int]) -> list[EdgeRow]:
        """From each of the files, the first edge that names something in each other file."""
        query = f"""SELECT source, kind, target, min(place), origin FROM json_each(?) AS listed CROSS JOIN edges
                    ON source {_IN_FILE} WHERE {_of(kinds)} AND {_RESOLVED} AND place & {IMPLIED} = 0
                    GROUP BY listed.value, target >> {LOCAL_ID_BITS}"""
        return self._rows(query, file_ids)

    def external(self, file_ids: Iterable[int], kinds: Collection[int], patterns: Collection[str]) -> list[LooseEndRow]:
        """Uses of libraries whose dotted name holds one of the patterns."""
        query = f"""{_LOOSE_ENDS} WHERE outcome = {Outcome.EXTERNAL:d} AND {_of(kinds)}
                    AND ({" OR ".join(["name GLOB ?"] * len(patterns))})"""
        return self._rows(query, file_ids, *(f"*{_glob(pattern)}*" for pattern in patterns))

    def unknown_imports(self, file_ids: Iterable[int]) -> list[LooseEndRow]:
        return self._rows(f"{_LOOSE_ENDS} WHERE +outcome = {Outcome.UNKNOWN:d} AND {_of([EdgeKind.IMPORTS])}", file_ids)

    def nodes(self, file_ids: Iterable[int], kinds: Collection[str], patterns: Collection[str]) -> list[int]:
        """The files' nodes of those kinds and with such a name or qualified name. No kinds or patterns means any."""
        named = " OR ".join(f"name GLOB ?{n} OR qualified_name GLOB ?{n}" for n in range(3, 3 + len(patterns)))
        query = f"""SELECT nodes.id FROM json_each(?1) AS listed CROSS JOIN nodes ON nodes.id {_IN_FILE}
                    WHERE (?2 = '[]' OR kind IN (SELECT value FROM json_each(?2))) AND ({named or 1})"""
        return [node for (node,) in self._rows(query, file_ids, json.dumps(list(kinds)), *map(_glob, patterns))]

    def constructors(self, type_ids: Collection[int]) -> list[int]:
        query = f"""SELECT nodes.id, nodes.parent FROM json_each(?) AS listed CROSS JOIN nodes ON nodes.id {_IN_FILE}
                    WHERE flags & {CONSTRUCTOR}"""
        rows = self._rows(query, {node >> LOCAL_ID_BITS for node in type_ids})
        return [node for node, parent in rows if parent in type_ids]

    def _rows(self, query: str, ids: Iterable[int], *values: str) -> list[Any]:
        return self._connection.execute(query, (json.dumps(list(ids)), *values)).fetchall()


def _of(kinds: Collection[int]) -> str:
    # The plus keeps SQLite from choosing the index of imports over the range of ids.
    return f"+kind IN ({', '.join(str(int(kind)) for kind in kinds)})"


def _glob(pattern: str) -> str:
    return pattern.replace("[", "[[]")
