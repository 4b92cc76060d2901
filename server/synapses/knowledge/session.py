"""What an agent is told when it starts: the project, the state of the work, and what has changed since it was here."""

from collections import Counter
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.knowledge.git_history import Commit
from synapses.knowledge.store.model import Claim, Event, Located, TaskView, Visit

_SCALES = ((100, "micro"), (500, "small"), (2000, "medium"))


class Project(NamedTuple):
    name: str
    root: str
    scale: str
    nodes: int
    files: int
    languages: dict[str, int]
    """Files in each, the commonest first."""
    skipped: int
    linked: list[str]


class WorkingState(NamedTuple):
    branch: str
    commits: list[Commit]
    modified: list[str]
    open_in_editor: list[str]


class Changes(NamedTuple):
    since: float
    earlier_branch: str
    """Empty if it is the same."""
    commits: list[Commit]
    files: list[str]
    """Added, edited or deleted."""
    events: list[Event]


class Briefing(NamedTuple):
    agent_id: str
    project: Project
    working: WorkingState
    changes: Changes | None
    episode: Located | None
    tasks: list[TaskView]
    open_task_count: int
    claims: list[Claim]
    stale: list[Located]
    counts: dict[str, int]
    problems: list[str]


def scale_of(nodes: int) -> str:
    return next((scale for limit, scale in _SCALES if nodes < limit), "large")


def languages_of(graph: Graph) -> dict[str, int]:
    return dict(Counter(graph.files[path].language for path in graph.derived(digests_of)).most_common())


def digests_of(graph: Graph) -> dict[str, str]:
    """Of the project's own files."""
    return {path: file.digest[:4].hex() for path, file in graph.files.items() if path[0] != "@"}


def file_list(graph: Graph) -> str:
    """For `Visit.files`."""
    return "\n".join(f"{digest} {path}" for path, digest in graph.derived(digests_of).items())


def changes_since(visit: Visit, now: Visit, commits: list[Commit], events: list[Event]) -> Changes:
    differing = set(visit.files.split("\n")) ^ set(now.files.split("\n")) if visit.files not in ("", now.files) else ()
    hashes = [commit.hash for commit in commits]
    new = commits[: hashes.index(visit.head)] if visit.head in hashes else [c for c in commits if c.time > visit.at]
    return Changes(
        visit.at,
        visit.branch if visit.branch != now.branch else "",
        new,
        sorted({line.partition(" ")[2] for line in differing if line}),
        events,
    )
