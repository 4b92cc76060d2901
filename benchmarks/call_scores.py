"""Scores a tool's call edges against the answers of the TypeScript compiler.

Recall is the share of calls to the project's own functions and classes whose caller has an edge to the target.
Precision is the share of distinct edges that the compiler agrees with. An edge is not judged if its caller calls that
name on a value of which the compiler knows nothing, or calls a variable of that name.
"""

import json
import sqlite3
import subprocess
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Literal, NamedTuple

from harness import Json, exported


class Span(NamedTuple):
    file: str
    name: str
    line: int
    end_line: int

    def overlaps(self, other: "Span") -> bool:
        return self.file == other.file and self.line <= other.end_line and other.line <= self.end_line


class Call(NamedTuple):
    site: Span
    outcome: Literal["definition", "value", "library", "unknown"]
    targets: list[Span]

    def reaches(self, target: Span) -> bool:
        return any(one.name == target.name and one.overlaps(target) for one in self.targets)


class Edge(NamedTuple):
    caller: Span
    target: Span


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float
    unjudged: float


def calls_by_compiler(root: Path) -> list[Call]:
    output = subprocess.check_output(["node", Path(__file__).with_name("typescript_calls.mjs"), root / "tsconfig.json"])
    return [
        Call(Span(**row["site"]), row["outcome"], [Span(**target) for target in row["targets"]])
        for row in map(json.loads, output.splitlines())
    ]


def edges_of_synapses(root: Path) -> set[Edge]:
    def span_of(node: Json) -> Span:
        return Span(*(node[field] for field in Span._fields))

    rows = exported(root)
    nodes = {row["id"]: row for row in rows if row["type"] == "node"}
    calls = (row for row in rows if row["kind"] == "CALLS" and row["certainty"] == "resolved")
    return {Edge(span_of(nodes[row["from"]]), span_of(nodes[row["to"]])) for row in calls}


def edges_of_codegraph(root: Path) -> set[Edge]:
    with closing(sqlite3.connect(root / ".codegraph" / "codegraph.db")) as database:
        rows = database.execute("SELECT id, file_path, name, start_line, end_line FROM nodes")
        nodes = {key: Span(*fields) for key, *fields in rows}
        calls = database.execute("SELECT source, target FROM edges WHERE kind IN ('calls', 'instantiates')")
        return {Edge(nodes[source], nodes[target]) for source, target in calls}


def score(calls: list[Call], edges: set[Edge]) -> Score:
    in_file = defaultdict(list)
    for call in calls:
        in_file[call.site.file].append(call)
    found: set[int] = set()
    right = wrong = unjudged = 0
    for caller, target in edges:
        inside = [call for call in in_file[caller.file] if caller.overlaps(call.site)]
        if agreeing := [call for call in inside if call.reaches(target)]:
            right += 1
            found.update(id(call) for call in agreeing if call.outcome == "definition")
        elif not in_file[caller.file] or any(
            call.outcome in ("unknown", "value") and call.site.name == target.name for call in inside
        ):
            unjudged += 1
        else:
            wrong += 1
    precision, recall = right / (right + wrong), len(found) / sum(call.outcome == "definition" for call in calls)
    return Score(precision, recall, 2 * precision * recall / (precision + recall), unjudged / len(edges))
