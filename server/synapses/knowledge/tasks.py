"""Plans and their tasks. Both are records, so they have history, anchors and search like any other."""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

import apsw

from synapses.graph.graph import Graph
from synapses.knowledge.records import locate
from synapses.knowledge.store import records as stored
from synapses.knowledge.store.database import KnowledgeDatabase
from synapses.knowledge.store.model import PlanView, Record, TaskView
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


def view_plans(connection: apsw.Connection, limit: int = -1) -> list[PlanView]:
    """Without their tasks' places. Those with work left come first, and then the newest."""
    plans = {plan.uid: PlanView(plan, []) for plan in stored.newest(connection, ("plan",))}
    for task in view_tasks(connection, sorted(stored.newest(connection, ("task",)))):
        # The tasks of an erased plan stay.
        plans.setdefault(task.record.plan if task.plan_id else "", PlanView(Record(kind="plan"), [])).tasks.append(task)
    found = sorted(plans.values(), key=lambda plan: all(task.record.status == "done" for task in plan.tasks))
    return found[:limit] if limit >= 0 else found


def view_tasks(connection: apsw.Connection, tasks: Sequence[Record]) -> list[TaskView]:
    """Without their places. The tasks of a forgotten plan are left out."""
    related = stored.with_uids(connection, {uid for task in tasks for uid in (task.plan, *task.depends_on)})
    related |= stored.with_uids(connection, {other.plan for other in related.values()})
    views = []
    for task in tasks:
        plan = related.get(task.plan, Record())
        needed = [related[uid] for uid in task.depends_on if uid in related]
        waiting_for = tuple(other.id for other in needed if _is_to_do(other, related))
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


def _is_to_do(task: Record, plans: Mapping[str, Record]) -> bool:
    return task.status != "done" and not task.forgotten and not plans.get(task.plan, Record()).forgotten
