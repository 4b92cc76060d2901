"""Reads the graph database."""

import json
import marshal
from collections.abc import Collection, Iterable
from typing import Any

import apsw

from synapses.model.facts import Interface, NodeRow, Site
from synapses.model.graph import (
    FIRST_WIRED_LOCAL_ID,
    IMPLIED,
    LINE_SHIFT,
    LOCAL_ID_BITS,
    LOCAL_ID_MASK,
    WIRED,
    EdgeRow,
    LooseEndRow,
    SourceFile,
    file_node_id,
)

_EDGE = "SELECT source, kind, target, place, origin FROM edges"
_LOOSE_END = "SELECT source, place, kind, outcome, name, arguments FROM loose_ends"
_LISTED = "(SELECT value FROM json_each(?))"


class GraphReader:
    def __init__(self, connection: apsw.Connection) -> None:
        self.connection = connection

    def generation(self) -> int:
        # SQLite reads the lost end of a page as zeros, with no error.
        if not isinstance(generation := self.connection.execute("SELECT generation FROM state").get, int):
            raise apsw.CorruptError("the graph has no generation")
        return generation

    def files(self, changed_since: int = -1) -> list[SourceFile]:
        query = "SELECT id, path, language, digest, problem FROM files WHERE generation > ?"
        return list(map(SourceFile._make, self._rows(query, changed_since)))

    def stamps(self) -> dict[str, int]:
        return dict(self._rows("SELECT path, stamp FROM files"))

    def pending_files(self) -> list[int]:
        """Files whose edges are out of date. There are none unless an update is running or was cut short."""
        return [file for (file,) in self._rows("SELECT file FROM pending ORDER BY file")]

    def files_resolved_since(self, generation: int) -> list[int]:
        return [file for (file,) in self._rows("SELECT file FROM resolutions WHERE generation > ?", generation)]

    def interface(self, file_id: int) -> Interface:
        return Interface(*self._facts("interface", file_id))

    def sites(self, file_id: int) -> list[Site]:
        sites: list[Site] = self._facts("sites", file_id)
        return sites

    def publishers(self, key: str) -> list[int]:
        return [file for (file,) in self._rows("SELECT file FROM published WHERE key = ?", key)]

    def lookups(self) -> Iterable[tuple[int, bytes]]:
        return self.connection.execute("SELECT file, lookups FROM resolutions")

    def nodes(self, ids: Iterable[int]) -> list[NodeRow]:
        return self._rows(f"SELECT * FROM nodes WHERE id IN {_LISTED}", json.dumps(list(ids)))

    def nodes_in(self, file_id: int) -> list[NodeRow]:
        return self._rows("SELECT * FROM nodes WHERE id BETWEEN ? AND ?", *id_range(file_id))

    def nodes_named(self, name: str) -> list[NodeRow]:
        return self._rows("SELECT * FROM nodes WHERE name = ?", name)

    def wired_nodes(self) -> list[NodeRow]:
        first = f"file << {LOCAL_ID_BITS}"
        within = f"id BETWEEN ({first}) + {FIRST_WIRED_LOCAL_ID} AND ({first}) + {LOCAL_ID_MASK}"
        return self._rows(f"SELECT nodes.* FROM wired CROSS JOIN nodes ON {within}")

    def types_with_signature_holding(self, texts: Collection[str]) -> list[NodeRow]:
        holds = " OR ".join(["instr(signature, ?)"] * len(texts))
        return self._rows(f"SELECT * FROM nodes WHERE kind IN ('class', 'struct', 'block') AND ({holds})", *texts)

    def nodes_with_fingerprint(self, fingerprint: int) -> list[NodeRow]:
        return self._rows("SELECT * FROM nodes WHERE fingerprint = ?", fingerprint)

    def names(self) -> list[str]:
        return [name for (name,) in self._rows("SELECT DISTINCT name FROM nodes")]

    def node_count(self) -> int:
        return int(self.connection.execute("SELECT count(*) FROM nodes").get)

    def edge_count(self) -> int:
        query = "SELECT total(edge_count) + (SELECT total(edge_count) FROM wired) FROM resolutions"
        return int(self.connection.execute(query).get)

    def edges_from(self, first: int, last: int) -> list[EdgeRow]:
        return self._rows(f"{_EDGE} WHERE source BETWEEN ? AND ?", first, last)

    def edges_on_line(self, file_id: int, line: int) -> list[EdgeRow]:
        return self._rows(
            f"{_EDGE} WHERE source BETWEEN ? AND ? AND place >> {LINE_SHIFT} = ?", *id_range(file_id), line
        )

    def edges_to(self, target: int) -> list[EdgeRow]:
        return self._rows(f"{_EDGE} WHERE target = ?", target)

    def edges_of_kind(self, kind: int) -> list[EdgeRow]:
        # A literal, so that SQLite can see when a partial index applies.
        return self._rows(f"{_EDGE} WHERE kind = {int(kind)}")

    def flows_from(self, origin: int) -> list[EdgeRow]:
        return self._rows(f"{_EDGE} WHERE origin = ? AND origin != 0", origin)

    def loose_ends_from(self, first: int, last: int) -> list[LooseEndRow]:
        return self._rows(f"{_LOOSE_END} WHERE source BETWEEN ? AND ?", first, last)

    def loose_ends_named(self, name: str) -> list[LooseEndRow]:
        return self._rows(f"{_LOOSE_END} WHERE name = ? AND outcome != 0", name)

    def syntax_errors(self) -> dict[str, int]:
        """The line of the first in each saved file that has one, by path."""
        return dict(self._rows("SELECT path, line FROM syntax_errors JOIN files ON id = file ORDER BY path"))

    def resolver_faults(self) -> list[tuple[str, int, str]]:
        """Path, line and cause of each site in a saved file at which the resolver itself failed."""
        return self._rows("SELECT path, line, cause FROM faults JOIN files ON id = file ORDER BY path, line")

    def resolved_call_count(self) -> int:
        return int(self.connection.execute("SELECT total(resolved_calls) FROM resolutions").get)

    def loose_call_counts(self, method_kinds: Collection[str]) -> list[tuple[int, bool, int]]:
        """For each outcome, and for whether the project has a method of that name: how many calls."""
        query = f"""
            SELECT outcome, outcome > 1 AND EXISTS (SELECT 1 FROM nodes WHERE name = loose.name AND kind IN {_LISTED}),
                   sum(calls)
            FROM (SELECT outcome, iif(outcome > 1, name, '') AS name, count(*) AS calls
                  FROM loose_ends WHERE kind = 0 GROUP BY 1, 2) AS loose
            GROUP BY 1, 2"""
        return self._rows(query, json.dumps(list(method_kinds)))

    def file_dependencies(self) -> Iterable[tuple[int, int, int]]:
        """Source file, target file and the number of edges between them."""
        query = f"""SELECT source >> {LOCAL_ID_BITS} AS a, target >> {LOCAL_ID_BITS} AS b, count(*)
                    FROM edges WHERE a != b AND origin = 0 AND place & {IMPLIED | WIRED} = 0 GROUP BY a, b"""
        return self.connection.execute(query)

    def _facts(self, column: str, file_id: int) -> Any:
        try:
            return marshal.loads(self.connection.execute(f"SELECT {column} FROM facts WHERE file = ?", (file_id,)).get)
        except (EOFError, TypeError, ValueError) as error:
            raise apsw.CorruptError("the stored facts cannot be read") from error

    def _rows(self, query: str, *values: Any) -> list[Any]:
        return self.connection.execute(query, values).fetchall()


def id_range(file_id: int) -> tuple[int, int]:
    first = file_node_id(file_id)
    return first, first + LOCAL_ID_MASK
