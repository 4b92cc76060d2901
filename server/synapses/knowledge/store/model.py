"""Records, anchors, claims and events, as the knowledge database holds them."""

from typing import NamedTuple

from synapses.model.graph import Node

WRITTEN_KINDS = ("memory", "note", "episode", "gap", "decision")
"""The kinds whose text describes code, and so can go out of date."""
KNOWLEDGE_KINDS = (*WRITTEN_KINDS, "link")
RECORD_KINDS = (*KNOWLEDGE_KINDS, "plan", "task")


class Record(NamedTuple):
    id: int = 0
    """The number that users see. It holds in one database."""
    uid: str = ""
    """The same in every database that the record is imported into."""
    kind: str = "memory"
    title: str = ""
    """Of a link, its edge kind."""
    content: str = ""
    status: str = ""
    author: str = ""
    editor: str = ""
    """Who made this version."""
    created: float = 0
    updated: float = 0
    version: int = 1
    tags: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    """The key that each anchored node had when it was anchored. Of a link, its two ends."""
    plan: str = ""
    depends_on: tuple[str, ...] = ()
    assignee: str = ""
    branch: str = ""
    forgotten: bool = False

    @property
    def headline(self) -> str:
        return self.title or self.content.partition("\n")[0]

    @property
    def text(self) -> str:
        return f"{self.title}: {self.content}" if self.title and self.content else self.title or self.content


class Wording(NamedTuple):
    spacing_hash: int
    """Of the white space in its strings."""
    nameless_hash: int
    """Of code that mentions its own name, with that name left out; else 0."""
    terms: tuple[str, ...]
    """Of such code, some search terms by which to find it under another name."""


class CodeState(NamedTuple):
    """One state in which an anchor's code has been seen. An anchor collects these, so each branch can match its own."""

    key: str
    file: str
    name: str
    kind: str
    fingerprint: int
    sketch: str
    """A sample of its parts, by which it is recognised after it was both renamed and edited."""
    lookalikes: tuple[str, ...]
    """Nodes that resembled it at the time, and so are not what it turned into."""
    vouched: bool
    """Whether someone saved or confirmed the record against this code."""
    wordings: tuple[Wording, ...] = ()
    """Those that were seen with this fingerprint. Version 0.1 kept none, and then the fingerprint decides alone."""


class Place(NamedTuple):
    """Where an anchor is in one state of the code."""

    target: str
    key: str
    node: Node | None
    """None if the code is not in this worktree."""
    stale: bool


class Located(NamedTuple):
    record: Record
    places: tuple[Place, ...]

    @property
    def lost(self) -> bool:
        """Whether the code of an anchor is not in this worktree."""
        return any(place.node is None for place in self.places)

    @property
    def stale(self) -> bool:
        if self.record.kind == "link":
            return self.lost
        return self.record.kind in WRITTEN_KINDS and any(place.stale for place in self.places)


class TaskView(NamedTuple):
    record: Record
    plan: str
    """The plan's title."""
    plan_id: int
    waiting_for: tuple[int, ...]
    """The unfinished tasks that it depends on."""
    places: tuple[Place, ...]


class PlanView(NamedTuple):
    record: Record
    tasks: list[TaskView]
    """Done ones too, in the order in which they were made."""


class Claim(NamedTuple):
    agent: str
    scope: str
    """The key of a node, or a path."""
    reason: str
    branch: str
    created: float
    expires: float


class Event(NamedTuple):
    at: float
    agent: str
    kind: str
    """`message`, or `activity`."""
    recipient: str
    """Empty for everyone."""
    text: str


class Request(NamedTuple):
    agent: str
    tool: str
    subject: str
    at: float


class Agent(NamedTuple):
    name: str
    client: str
    last_seen: float
    read_until: float
    """The time of the latest message that it was given."""


class AgentView(NamedTuple):
    name: str
    client: str
    last_seen: float
    claims: list[Claim]
    requests: list[Request]


class Visit(NamedTuple):
    """How an agent left a worktree."""

    agent: str
    worktree: str
    at: float
    branch: str
    head: str
    files: str
    """A line for each file: the start of its digest, a space and its path."""


class EdgeEvidence(NamedTuple):
    """How many neighbours over one kind of edge were shown for an intent, and how many of them were then edited."""

    intent: str
    edge: str
    shown: float
    edited: float
    at: float
