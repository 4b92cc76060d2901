"""What passes between the index and its workers, and how."""

import marshal
from typing import IO, Any, NamedTuple

from synapses.model.facts import Interface, NodeRow, SearchDocument
from synapses.model.faults import FaultRow

EXTRACT = "extract"
RESOLVE = "resolve"
SCAN = "scan"
PARSER_FAILED = "its parser crashed or ran out of time"


class ExtractJob(NamedTuple):
    file_id: int
    path: str
    location: str
    language: str
    known_digest: bytes
    """If the file still has this digest, it is not parsed."""
    text: str | None = None
    """Unsaved text, to take the place of what is at `location`."""
    is_being_typed: bool = False
    last_sound_text: str | None = None
    """The latest unsaved text that had no syntax error."""


class Extracted(NamedTuple):
    digest: bytes
    problem: str
    interface: bytes
    sites: bytes
    published: tuple[tuple[str, int], ...]
    nodes: list[NodeRow]
    documents: list[SearchDocument]
    syntax_error_line: int = 0
    fault: FaultRow | None = None


def skipped(problem: str, digest: bytes = b"", fault: FaultRow | None = None) -> Extracted:
    return Extracted(digest, problem, Interface().serialised(), marshal.dumps([]), (), [], [], 0, fault)


def send(pipe: IO[bytes], message: Any) -> None:
    data = marshal.dumps(message)
    pipe.write(len(data).to_bytes(4, "little") + data)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """Raises EOFError when the other side has gone."""
    return marshal.loads(pipe.read(int.from_bytes(pipe.read(4), "little")))
