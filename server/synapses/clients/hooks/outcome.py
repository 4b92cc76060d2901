"""What a hook asks of the process that has the graph, and what it gets back. Both travel as JSON."""

from typing import Literal, NamedTuple, TypedDict

HOOK_PATH = "/hook"


class HookQuestion(TypedDict):
    root: str
    briefing_since: float | None
    """At the start of a chat: when the last one was active, or 0. None after an edit."""


class Finding(NamedTuple):
    kind: Literal["use", "rule", "problem"]
    identity: str
    """The same after lines have moved."""
    text: str
    """Markdown, on one line."""


class HookOutcome(NamedTuple):
    findings: list[Finding]
    """All that the working tree has broken since the last commit, and what kept the check from being complete."""
    briefing: str = ""
    was_checked: bool = True


def unchecked(reason: str) -> HookOutcome:
    return HookOutcome([Finding("problem", reason, reason)], was_checked=False)
