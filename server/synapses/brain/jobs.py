"""The units of the brain's work, and the queue of those that somebody is waiting for."""

import threading
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple

from synapses.brain.notes import Event
from synapses.brain.questions import Question, ask_for_insight, ask_for_package_insight, ask_for_summary
from synapses.brain.saved_code import saved_graph
from synapses.brain.subjects import package_key, symbol_key
from synapses.index.index import Index
from synapses.model.graph import Node

MAX_QUEUED = 200


class Priority(IntEnum):
    EDITING = 0
    ASKED = 1


class NoteJob(NamedTuple):
    key: bytes
    kind: Event
    question: Callable[[], Question | None]
    """Run when the job's turn comes. None if its subject is gone."""
    stored: bool = True
    """False if it may follow from unsaved text. The note then stays in memory."""


class SymbolsJob(NamedTuple):
    key: bytes
    path: str
    symbols: Sequence[tuple[bytes, str, str]]
    """Key, qualified name and text."""


class TextsJob(NamedTuple):
    key: bytes
    texts: dict[bytes, str]


Job = NoteJob | SymbolsJob | TextsJob


def symbol_job(index: Index, node: Node, kind: Event, model: str) -> NoteJob:
    """Its question is about the saved symbol with the same content, so there is none for an unsaved one."""
    key = symbol_key(node, kind, model)

    def question() -> Question | None:
        with saved_graph(index) as graph:
            for saved in graph.nodes_in(node.file) if node.file in graph.files else ():
                if saved.name == node.name and symbol_key(saved, kind, model) == key:
                    return (ask_for_summary if kind == "summary" else ask_for_insight)(graph, saved)
        return None

    return NoteJob(key, kind, question)


def package_job(index: Index, key: bytes, folder: str, model: str) -> NoteJob:
    def question() -> Question | None:
        with saved_graph(index) as graph:
            return ask_for_package_insight(graph, folder) if package_key(graph, folder, model) == key else None

    return NoteJob(key, "package", question)


class JobQueue:
    """P0 before P1, and in each the latest request first. The oldest fall off the end: nobody waits for them now."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._jobs: dict[Priority, dict[bytes, Job]] = {priority: {} for priority in Priority}

    def add(self, priority: Priority, jobs: Sequence[Job]) -> None:
        with self._lock:
            queued = self._jobs[priority]
            for job in reversed(jobs):
                queued.pop(job.key, None)
                queued[job.key] = job
            for key in list(queued)[:-MAX_QUEUED]:
                del queued[key]

    def in_order(self) -> list[Job]:
        """A job stays queued until it is removed, so a fault loses none."""
        with self._lock:
            return [job for queued in self._jobs.values() for job in reversed(queued.values())]

    def remove(self, job: Job) -> None:
        with self._lock:
            for queued in self._jobs.values():
                queued.pop(job.key, None)
