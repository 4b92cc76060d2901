"""The `tasks` operation: plans that any agent can pick up where another stopped."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import apsw
import attrs

from synapses.knowledge import records
from synapses.knowledge.limits import MAX_TASKS_PER_PLAN, require_at_most
from synapses.knowledge.render.records import answer_page, listing, task_line, task_lines
from synapses.knowledge.service import agent_name
from synapses.knowledge.store import records as stored
from synapses.knowledge.store import team
from synapses.knowledge.store.model import CodeState, Record, TaskView
from synapses.knowledge.tasks import open_tasks, require_no_cycle, view_plans, view_tasks, with_places
from synapses.model.errors import UserError
from synapses.project.caller import Caller
from synapses.render.text import escape
from synapses.workspace.operation import Answer, Operation, argument

if TYPE_CHECKING:
    from synapses.workspace.workspace import Workspace


@attrs.frozen
class NewTask:
    title: str = argument()
    note: str = argument(default="")
    symbols: tuple[str, ...] | None = argument(default=None)
    depends_on: tuple[int, ...] | None = argument("Positions in this list, from 1", None)


@attrs.frozen
class TasksArguments:
    action: Literal["create_plan", "add", "pending", "update", "list", "delete"] = argument()
    title: str = argument(default="")
    tasks: tuple[NewTask, ...] | None = argument(default=None)
    id: int | None = argument("A task or a plan", None)
    status: Literal["pending", "in_progress", "blocked", "done"] | None = argument(default=None)
    note: str = argument(default="")
    symbols: tuple[str, ...] | None = argument(default=None)
    depends_on: tuple[int, ...] | None = argument("Task ids", None)
    agent_id: str = argument(default="")


def tasks(workspace: "Workspace", caller: Caller, arguments: TasksArguments) -> Answer:
    agent = agent_name(caller, arguments.agent_id)
    if arguments.action in ("create_plan", "add"):
        return _create(workspace, agent, arguments)
    if arguments.action == "update":
        return _update(workspace, agent, arguments)
    if arguments.action == "delete":
        return _delete(workspace, agent, arguments.id)
    if arguments.action == "list":
        return _list(workspace, arguments.id)
    found = open_tasks(workspace.knowledge.database)
    if workspace.knowledge.problem:
        raise UserError(workspace.knowledge.problem)
    return _answer(workspace, "Open tasks", found, "There are no open tasks.")


def task_data(task: TaskView) -> dict[str, object]:
    record = task.record
    own = {"id": record.id, "title": record.title, "status": record.status, "notes": record.content}
    links = {"waiting_for": task.waiting_for, "symbols": [place.key for place in task.places]}
    return own | {"assignee": record.assignee, "plan": task.plan, "plan_id": task.plan_id} | links


def _create(workspace: "Workspace", agent: str, arguments: TasksArguments) -> Answer:
    wanted = arguments.tasks or ()
    if not wanted:
        raise UserError('Give `tasks`, such as [{"title": "Add the column"}].')
    require_at_most(MAX_TASKS_PER_PLAN, wanted, "tasks")
    anchors = _anchors(workspace, [task.symbols for task in wanted])
    uids = [records.new_uid() for _ in wanted]
    base = Record(author=agent, branch=workspace.knowledge.history.branch())
    drafts = {}
    for uid, task in zip(uids, wanted, strict=True):
        if any(not 1 <= position <= len(uids) for position in task.depends_on or ()):
            raise UserError(f"A new task's `depends_on` holds positions in `tasks`, from 1 to {len(uids)}.")
        needs = tuple(dict.fromkeys(uids[position - 1] for position in task.depends_on or ()))
        drafts[uid] = base._replace(uid=uid, kind="task", title=task.title, content=task.note, depends_on=needs)
    require_no_cycle(drafts)
    with workspace.knowledge.database.writing() as connection:
        plan = base._replace(uid=records.new_uid(), kind="plan", title=arguments.title, content=arguments.note)
        if arguments.action == "add":
            plan = _require(connection, arguments.id, "plan")
        created = [
            records.create(connection, draft._replace(plan=plan.uid), own or ())
            for draft, own in zip(drafts.values(), anchors, strict=True)
        ]
        # After its tasks, so that the first task of a project is #1.
        plan = plan if plan.id else records.create(connection, plan)
        team.log(connection, agent, f"{'added to' if arguments.action == 'add' else 'created'} plan #{plan.id}")
        views = view_tasks(connection, created)
    answer = _answer(workspace, "Saved", views, "")
    return Answer(answer.markdown, {**answer.data, "plan_id": plan.id})


def _update(workspace: "Workspace", agent: str, arguments: TasksArguments) -> Answer:
    database = workspace.knowledge.database
    with database.reading() as connection:
        is_plan = _require(connection, arguments.id, "task", "plan").kind == "plan"
    if is_plan:
        return _rename_plan(workspace, agent, arguments)
    lists = (arguments.symbols, arguments.depends_on)
    if not (arguments.status or arguments.title or arguments.note) and lists == (None, None):
        raise UserError("Updating needs something new: `status`, `note`, `title`, `symbols` or `depends_on`.")
    (anchors,) = _anchors(workspace, [arguments.symbols])
    with database.writing() as connection:
        before = _require(connection, arguments.id, "task")
        task = before._replace(
            title=arguments.title or before.title,
            status=arguments.status or before.status,
            content=f"{before.content}\n{arguments.note}",
            assignee={"in_progress": agent, "pending": ""}.get(arguments.status or "", before.assignee),
        )
        if arguments.depends_on is not None:
            require_at_most(MAX_TASKS_PER_PLAN, arguments.depends_on, "depends_on")
            needs = dict.fromkeys(_require(connection, number, "task").uid for number in arguments.depends_on)
            task = task._replace(depends_on=tuple(needs))
            require_no_cycle({other.uid: other for other in (*stored.newest(connection, ("task",)), task)})
        task = records.revise(connection, task, agent, anchors)
        team.log(connection, agent, f"updated task #{task.id} ({task.status})")
        followers = [other for other in stored.open_tasks(connection) if task.uid in other.depends_on]
        ready = [view for view in view_tasks(connection, followers) if not view.waiting_for]
        views = view_tasks(connection, [task]) or [TaskView(task, "", 0, (), ())]
    (view,) = _placed(workspace, views)
    page = answer_page()
    page.add(f"Updated {task_line(view)}")
    if before.assignee and task.assignee not in ("", before.assignee):
        page.add(f"It was held by {escape(before.assignee)}.")
    page.add_section("Now ready", task_lines(ready))
    return Answer(page.text(), task_data(view))


def _rename_plan(workspace: "Workspace", agent: str, arguments: TasksArguments) -> Answer:
    if arguments != TasksArguments("update", arguments.title or "?", id=arguments.id, agent_id=arguments.agent_id):
        raise UserError(f"#{arguments.id} is a plan, not a task: only its `title` can be updated.")
    with workspace.knowledge.database.writing() as connection:
        plan = records.revise(connection, _require(connection, arguments.id, "plan"), agent, title=arguments.title)
        team.log(connection, agent, f"renamed plan #{plan.id}")
    return Answer(f"Plan #{plan.id} is now {escape(plan.title)}.", {"plan_id": plan.id, "title": plan.title})


def _delete(workspace: "Workspace", agent: str, number: int | None) -> Answer:
    with workspace.knowledge.database.reading() as connection:
        _require(connection, number, "task", "plan")
    with workspace.knowledge.database.writing() as connection:
        record = records.revise(connection, _require(connection, number, "task", "plan"), agent, forgotten=True)
        team.log(connection, agent, f"deleted {record.kind} #{record.id}")
    return Answer(
        f"Deleted {record.kind} #{record.id}{', with its tasks' * (record.kind == 'plan')}. "
        f'memory(action="restore", id={record.id}) brings it back.',
        {"id": record.id},
    )


def _list(workspace: "Workspace", number: int | None) -> Answer:
    with workspace.knowledge.database.reading() as connection:
        tasks_by_plan = {plan.record.id: plan.tasks for plan in view_plans(connection)}
        if number is None:
            plans = [
                {"id": plan.id, "title": plan.title, "tasks": len(statuses), "done": statuses.count("done")}
                for plan in stored.newest(connection, ("plan",))
                for statuses in [[task.record.status for task in tasks_by_plan[plan.id]]]
            ]
            lines = (
                f"#{plan['id']} {escape(str(plan['title']))}: {plan['done']} of {plan['tasks']} done" for plan in plans
            )
            return Answer(listing("Plans, newest first", lines, "There are no plans."), {"plans": plans})
        views = tasks_by_plan[_require(connection, number, "plan").id]
    return _answer(workspace, "Tasks", views, "The plan has no tasks.")


def _answer(workspace: "Workspace", title: str, views: Sequence[TaskView], otherwise: str) -> Answer:
    views = _placed(workspace, views)
    page = answer_page()
    page.add_section(title, task_lines(views))
    return Answer(page.text() or otherwise, {"tasks": list(map(task_data, views))})


def _placed(workspace: "Workspace", views: Sequence[TaskView]) -> Sequence[TaskView]:
    if not any(view.record.targets for view in views):
        return views
    with workspace.reading() as graph:
        return with_places(workspace.knowledge.database, graph, views)


def _anchors(workspace: "Workspace", symbols: Sequence[Sequence[str] | None]) -> list[list[CodeState] | None]:
    if not any(symbols):
        return [None if own is None else [] for own in symbols]
    with workspace.reading() as graph:
        return [records.anchors_for(graph, own or ())[0] for own in symbols]


def _require(connection: apsw.Connection, number: int | None, *kinds: str) -> Record:
    record = records.require(connection, number)
    if record.kind not in kinds:
        raise UserError(f'#{number} is a {record.kind}, not a {kinds[0]}. tasks(action="pending") shows the ids.')
    return record


OPERATIONS = [
    Operation(
        "tasks",
        "Plans that outlive the chat. Update each task as you go, with a note, so that any agent can carry on.",
        TasksArguments,
        tasks,
    )
]
