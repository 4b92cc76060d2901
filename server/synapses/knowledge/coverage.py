"""Line coverage, from a report that the project's tests have left in one of the usual places."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from posixpath import basename
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.knowledge.repository import file_stamp
from synapses.model.graph import Node
from synapses.model.text import decode

_REPORTS = (
    "coverage.xml",
    "coverage.json",
    "coverage.lcov",
    "lcov.info",
    "coverage/lcov.info",
    "coverage/cobertura-coverage.xml",
    "coverage.out",
    "cover.out",
    "target/site/jacoco/jacoco.xml",
    "build/reports/jacoco/test/jacocoTestReport.xml",
)
MAX_REPORT_BYTES = 50_000_000
_MAX_BLOCK_LINES = 10_000

Line = tuple[str, int, bool]
"""A path as the report spells it, a line, and whether it ran."""


class Covered(NamedTuple):
    report: str
    run: int
    lines: int
    outdated: bool
    """The file was saved after the report was."""
    problem: str = ""


class Coverage:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._places = {name: root / name for name in _REPORTS}
        self._loaded: object = None
        self._problem = ""
        self._by_file_name: dict[str, dict[str, dict[int, bool]]] = {}

    def of(self, graph: Graph, node: Node) -> Covered | None:
        """From the newest report; None if there is none, or if it has no line of the node."""
        present = [(stamp, name) for name, path in self._places.items() if (stamp := file_stamp(path))]
        if not present or node.file not in graph.files:
            return None
        (written, size), report = newest = max(present)
        if newest != self._loaded:
            self._loaded = newest
            self._load(self._places[report], size)
        if self._problem:
            return Covered(report, 0, 0, False, self._problem)
        files = self._by_file_name.get(basename(node.file), {})
        lines = next((lines for path, lines in files.items() if _is_same_file(graph, path, node.file)), {})
        # The line of a definition runs when its module loads, whether or not anything calls it.
        first = node.line + (bool(node.parent) and node.end_line > node.line)
        own = [ran for line, ran in lines.items() if first <= line <= node.end_line]
        saved = file_stamp(self._root / node.file)
        return Covered(report, sum(own), len(own), not saved or saved[0] > written) if own else None

    def _load(self, report: Path, size: int) -> None:
        self._problem, self._by_file_name = "", defaultdict(lambda: defaultdict(dict))
        if size > MAX_REPORT_BYTES:
            self._problem = f"it is over {MAX_REPORT_BYTES // 1_000_000} MB"
        elif not report.resolve().is_relative_to(self._root) or not os.path.isfile(report):
            self._problem = "it is not a file inside the project"
        else:
            read = {".xml": _xml_lines, ".json": _json_lines, ".out": _go_lines}.get(report.suffix, _lcov_lines)
            try:
                for path, line, ran in read(report.read_bytes()):
                    path = path.replace("\\", "/")
                    lines = self._by_file_name[basename(path)][path]
                    lines[line] = ran or lines.get(line, False)
            except (OSError, ValueError, LookupError, TypeError, AttributeError, SyntaxError, RecursionError):
                self._problem = "its format is not recognised"


def _is_same_file(graph: Graph, reported: str, path: str) -> bool:
    """Reports start their paths anywhere: at the disk's root, at a module's name, or inside a source folder."""
    parts = reported.split("/")
    endings = ("/".join(parts[start:]) for start in range(len(parts)))
    if longest := next((ending for ending in endings if ending in graph.files), None):
        return longest == path
    return [file for file in graph.files if file.endswith(f"/{reported}")] == [path]


def _xml_lines(data: bytes) -> Iterator[Line]:
    """Cobertura and JaCoCo."""
    from xml.etree import ElementTree

    report = ElementTree.fromstring(data)
    sources = [source.text for source in report.iter("source")]
    prefix = f"{sources[0]}/" if len(sources) == 1 else ""
    for package in report.iter("package"):
        for file in package.iterfind("classes/class"):
            for line in file.iterfind("lines/line"):
                yield prefix + file.attrib["filename"], int(line.attrib["number"]), line.get("hits") != "0"
        for file in package.iterfind("sourcefile"):
            for line in file.iterfind("line"):
                yield f"{package.get('name')}/{file.get('name')}", int(line.attrib["nr"]), line.get("ci") != "0"


def _json_lines(data: bytes) -> Iterator[Line]:
    """That of coverage.py."""
    for path, file in json.loads(data)["files"].items():
        yield from ((path, int(line), True) for line in file["executed_lines"])
        yield from ((path, int(line), False) for line in file["missing_lines"])


def _lcov_lines(data: bytes) -> Iterator[Line]:
    path = ""
    for row in decode(data).split("\n"):
        if row.startswith("SF:"):
            path = row[3:]
        elif row.startswith("DA:"):
            line, hits = row[3:].split(",")[:2]
            yield path, int(line), hits != "0"


def _go_lines(data: bytes) -> Iterator[Line]:
    for row in decode(data).split("\n"):
        if row and not row.startswith("mode:"):
            place, _, hits = row.rsplit(" ", 2)
            path, _, span = place.rpartition(":")
            first, last = (int(end.partition(".")[0]) for end in span.split(","))
            yield from ((path, line, hits != "0") for line in range(first, last + 1)[:_MAX_BLOCK_LINES])
