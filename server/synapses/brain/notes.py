"""What goes into the brain and what comes out: plain data, cheap to import.

A model's text is one line, and is as untrusted as a user's: escape it. `marked` says who wrote it.
"""

from typing import Literal, NamedTuple

MARK = "(model-written)"

Event = Literal["status", "summary", "insight", "violation", "package", "advice", "page"]
"""The status changed, or a note of that kind is ready."""

State = Literal["off", "starting", "working", "idle", "paused", "unavailable"]


class Summary(NamedTuple):
    text: str
    tags: tuple[str, ...]

    @property
    def marked(self) -> str:
        return f"{self.text} {MARK}"


class Insight(NamedTuple):
    """About a complex symbol or a package. A package has no behaviour or edge cases."""

    text: str
    concerns: tuple[str, ...]
    behaviour: str = ""
    edge_cases: tuple[str, ...] = ()

    @property
    def marked_lines(self) -> list[str]:
        return [
            f"{self.text} {MARK}",
            *([f"Behaviour: {self.behaviour} {MARK}"] if self.behaviour else []),
            *(f"Edge case: {case} {MARK}" for case in self.edge_cases),
            *(f"Concern: {concern} {MARK}" for concern in self.concerns),
        ]


class BrokenRule(NamedTuple):
    """A violation, as the guardian needs it."""

    rule: str
    description: str
    message: str
    file: str
    line: int


class Explanation(NamedTuple):
    text: str
    fix: str

    @property
    def marked(self) -> str:
        return f"{self.text} Fix: {self.fix} {MARK}"


class QueryVector(NamedTuple):
    model: str
    vector: bytes


class BrainStatus(NamedTuple):
    state: State
    text: str
    """One short line, for a status bar."""
    problems: tuple[str, ...] = ()
    """Each names its cause and its cure."""
    details: tuple[str, ...] = ()
    """The models, the progress and the pulse, a line each."""
