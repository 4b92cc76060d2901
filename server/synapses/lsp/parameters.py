"""What a client sends with the messages that are not standard LSP."""

from typing import NamedTuple

import attrs


class ClientOptions(NamedTuple):
    status_notifications: bool = False
    command_links: bool = False
    """Whether a hover may link to the client's command `synapses.showGroup`."""
    doc_summaries: bool = False
    """Whether to send lenses that repeat a doc comment, for a client that lets its user choose."""


def client_options(given: object) -> ClientOptions:
    names = ("statusNotifications", "commandLinks", "docSummaries")
    return ClientOptions(*(isinstance(given, dict) and given.get(name) is True for name in names))


@attrs.frozen(kw_only=True)
class InProject:
    project: str | None = None


@attrs.frozen
class Position:
    line: int
    character: int


@attrs.frozen(kw_only=True)
class AtCursor(InProject):
    uri: str = ""
    position: Position | None = None


@attrs.frozen(kw_only=True)
class ViewRequest(AtCursor):
    view: str
    query: str = ""


@attrs.frozen(kw_only=True)
class GroupRequest(AtCursor):
    title: str


@attrs.frozen(kw_only=True)
class ContextRequest(InProject):
    target: str
    intent: str


@attrs.frozen(kw_only=True)
class DrawingRequest(InProject):
    target: str = ""
    trace: str = ""
    intent: str = "understand"
    folder: str = ""


@attrs.frozen(kw_only=True)
class Switch(InProject):
    enabled: bool


@attrs.frozen(kw_only=True)
class ChosenRules(InProject):
    ids: tuple[str, ...] = ()
    text: str = ""


@attrs.frozen
class LintProblem:
    line: int
    severity: str
    source: str
    message: str


@attrs.frozen
class LintedFile:
    uri: str
    problems: list[LintProblem]


@attrs.frozen
class LintedFiles:
    files: list[LintedFile]
