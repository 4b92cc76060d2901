"""Plans and their tasks. Both are records, so they have history, anchors and search like any other."""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

import apsw

from synapses.graph.graph import Graph
from synapses.knowledge.records import locate
from synapses.knowledge.store import records as stored
from synapses.knowledge.store.database import KnowledgeDatabase
from synapses.knowledge.store.model import Record, TaskView
from synapses.model.errors import UserError


def open_tasks(database: KnowledgeDatabase) -> list[TaskView]:
    """Without their places. Work that is under way comes first, then what can start, then what cannot."""
    views = database.try_read(lambda connection: view_tasks(connection, stored.open_tasks(connection)))
    return sorted(
        views,
        key=lambda task: (
            task.record.status != "in_progress",
            task.record.status == "blocked" or bool(task.waiting_for),
        ),
    )


def view_tasks(connection: apsw.Connection, tasks: Sequence[Record]) -> list[TaskView]:
    """Without their places. The tasks of a forgotten plan are left out."""
    related = stored.with_uids(connection, {uid for task in tasks for uid in (task.plan, *task.depends_on)})
    views = []
    for task in tasks:
        plan = related.get(task.plan, Record())
        needed = [related[uid] for uid in task.depends_on if uid in related]
        waiting_for = tuple(other.id for other in needed if other.status != "done" and not other.forgotten)
        if not plan.forgotten:
            views.append(TaskView(task, plan.title, plan.id, waiting_for, ()))
    return views


def with_places(database: KnowledgeDatabase, graph: Graph, tasks: Sequence[TaskView]) -> list[TaskView]:
    located = locate(database, graph, [task.record for task in tasks])
    return [task._replace(places=each.places) for task, each in zip(tasks, located, strict=True)]


def require_no_cycle(tasks: Mapping[str, Record]) -> None:
    """`tasks` are by uid."""
    try:
        TopologicalSorter({uid: task.depends_on for uid, task in tasks.items()}).prepare()
    except CycleError as error:
        cycle = " → ".join(repr(tasks[uid].title) for uid in reversed(error.args[1]))
        raise UserError(f"These tasks would wait for each other: {cycle}. Nothing was saved.") from error
