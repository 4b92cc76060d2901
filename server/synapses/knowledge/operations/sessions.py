"""The `session_init` and `end_session` operations: an agent picks up where it, or the one before it, stopped."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

import apsw
import attrs

from synapses.graph.graph import Graph
from synapses.knowledge import records, session
from synapses.knowledge.limits import MAX_CONTENT, MAX_NAME, require_at_most
from synapses.knowledge.operations.coordination import deliver_messages, release_claims
from synapses.knowledge.operations.tasks import task_data
from synapses.knowledge.render.records import answer_page, first_of
from synapses.knowledge.render.session import add_briefing
from synapses.knowledge.service import agent_name
from synapses.knowledge.session import Briefing, Changes, Project, WorkingState
from synapses.knowledge.store import records as stored
from synapses.knowledge.store import team
from synapses.knowledge.store.model import KNOWLEDGE_KINDS, Located, Record, Visit
from synapses.knowledge.tasks import open_tasks, with_places
from synapses.model.errors import UserError
from synapses.project.caller import Caller
from synapses.render.text import Page, counted, escape, size_of
from synapses.workspace.operation import Answer, Operation, argument

if TYPE_CHECKING:
    from synapses.workspace.workspace import Workspace

_TASKS_SHOWN = 15
_COMMITS_SHOWN = 3
_STALE_SHOWN = 5
_FILES_CHECKED_FOR_STALE = 8
_RECORDS_CHECKED_PER_FILE = 20
_EVENTS_READ = 200
_EPISODES_READ = 50
_ITEMS_IN_AN_EPISODE = 30
_ROOM_FOR_MESSAGES = 2000
_PATIENCE_MILLISECONDS = 3000


@attrs.frozen
class SessionInitArguments:
    agent_id: str = argument("A name or earlier handle, to resume", "")


@attrs.frozen
class EndSessionArguments:
    agent_id: str = argument(default="")
    summary: str = argument("What you did and what is left", "")


def session_init(workspace: "Workspace", caller: Caller, arguments: SessionInitArguments) -> Answer:
    knowledge, database = workspace.knowledge, workspace.knowledge.database
    agent, client = agent_name(caller, arguments.agent_id), agent_name(caller, "")
    is_new_chat = not arguments.agent_id.strip()
    inbox, messages, changes, problems = Page(_ROOM_FOR_MESSAGES), [], None, []
    with workspace.reading() as graph:
        knowledge.settle(graph)
        modified = knowledge.history.modified_files(graph.derived(session.digests_of))
        commits = knowledge.history.commits()
        visit = _visit(workspace, graph, agent)
        try:
            with database.writing(durable=False, patience=_PATIENCE_MILLISECONDS) as connection:
                changes = _changes(workspace, connection, visit, client if is_new_chat else None)
                handle = team.add_handle(connection, client[: MAX_NAME - 10], visit.at) if is_new_chat else agent
                team.see_agent(connection, handle, client, visit.at)
                team.put_visit(connection, visit._replace(agent=handle))
                messages = deliver_messages(connection, handle, inbox)
            agent = handle
        except UserError as error:
            problems.append(str(error))
        tasks = open_tasks(database)
        counts = database.try_read(stored.counts)
        problems += filter(None, [knowledge.history.problem, *([] if problems else [knowledge.problem])])
        briefing = Briefing(
            agent,
            _project(workspace, graph),
            WorkingState(visit.branch, commits[:_COMMITS_SHOWN], modified, workspace.index.open_files()),
            changes,
            _last_episode(workspace, agent) if "episode" in counts else None,
            with_places(database, graph, tasks[:_TASKS_SHOWN]),
            len(tasks),
            knowledge.claims(),
            _stale_in(workspace, graph, [*(changes.files if changes else ()), *modified]) if counts else [],
            {kind: counts[kind] for kind in KNOWLEDGE_KINDS if kind in counts},
            [
                *problems,
                *knowledge.notices(offers=not counts),
                *map(str, workspace.settings_problems),
                *workspace.links.problems,
            ],
        )
    page = answer_page()
    add_briefing(page, briefing, size_of([inbox.text()]))
    if inbox.text():
        page.add(inbox.text())
    data = briefing._asdict() | {"tasks": list(map(task_data, briefing.tasks)), "messages": messages}
    return Answer(page.text(), data)


def end_session(workspace: "Workspace", caller: Caller, arguments: EndSessionArguments) -> Answer:
    require_at_most(MAX_CONTENT // 2, arguments.summary, "summary")
    knowledge, agent = workspace.knowledge, agent_name(caller, arguments.agent_id)
    with workspace.reading() as graph:
        knowledge.settle(graph)
        visit = _visit(workspace, graph, agent)
    with knowledge.database.writing() as connection:
        changes = _changes(workspace, connection, visit, None if arguments.agent_id.strip() else agent)
        since = changes.since if changes else 0
        done = [
            each.text for each in team.events(connection, _EVENTS_READ, since=since) if each[1:3] == (agent, "activity")
        ]
        held = [task for task in stored.open_tasks(connection) if task.assignee == agent]
        content = _episode_text(arguments.summary, changes, done[::-1], held)
        episode = records.create(connection, Record(kind="episode", content=content, author=agent, branch=visit.branch))
        released = [claim.scope for claim in release_claims(connection, agent)]
        team.log(connection, agent, f"ended a session: episode #{episode.id}")
        team.see_agent(connection, agent, agent_name(caller, ""), visit.at)
        team.put_visit(connection, visit)
    workspace.brain.remember_texts([episode.text])
    lines = [f"Recorded episode #{episode.id} for {escape(agent)}."]
    lines += [f"Released {first_of(released, 20)}."] * bool(released)
    lines += [f"{counted(len(held), 'task')} of yours will be shown to the next session."] * bool(held)
    return Answer(" ".join(lines), {"episode": episode.id, "released": released})


def _visit(workspace: "Workspace", graph: Graph, agent: str) -> Visit:
    history = workspace.knowledge.history
    head = "".join(commit.hash for commit in history.commits()[:1])
    return Visit(agent, str(workspace.root), time.time(), history.branch(), head, graph.derived(session.file_list))


def _changes(workspace: "Workspace", connection: apsw.Connection, now: Visit, client: str | None) -> Changes | None:
    last = team.last_visit(connection, now.agent, now.worktree, or_client=client)
    if last is None:
        return None
    events = team.events(connection, _EVENTS_READ // 4, since=last.at, activity_only=True)
    others = [event for event in events if event.agent not in (now.agent, last.agent)]
    return session.changes_since(last, now, workspace.knowledge.history.commits(), others)


def _project(workspace: "Workspace", graph: Graph) -> Project:
    languages = graph.derived(session.languages_of)
    return Project(
        workspace.name,
        str(workspace.root),
        session.scale_of(graph.node_count),
        graph.node_count,
        sum(languages.values()),
        languages,
        len(graph.skipped),
        list(workspace.links.projects),
    )


def _last_episode(workspace: "Workspace", agent: str) -> Located | None:
    """The agent's own if it has a recent one, else anyone's."""
    database = workspace.knowledge.database
    episodes = database.try_read(lambda connection: stored.newest(connection, ("episode",), _EPISODES_READ))
    chosen = [episode for episode in episodes if episode.author == agent] or episodes
    return Located(chosen[0], ()) if chosen else None


def _stale_in(workspace: "Workspace", graph: Graph, paths: Sequence[str]) -> list[Located]:
    stale: dict[int, Located] = {}
    for path in list(dict.fromkeys(paths))[:_FILES_CHECKED_FOR_STALE]:
        found = records.stale_in(workspace.knowledge.database, graph, path, _RECORDS_CHECKED_PER_FILE)
        stale |= {each.record.id: each for each in found}
        if len(stale) >= _STALE_SHOWN:
            break
    return list(stale.values())[:_STALE_SHOWN]


def _episode_text(summary: str, changes: Changes | None, done: Sequence[str], held: Sequence[Record]) -> str:
    """Tasks are named but not quoted, so that editing or erasing one leaves no copy."""
    facts = {
        "Left unfinished": [f"task #{task.id} ({task.status})" for task in held],
        "Files changed meanwhile": changes.files if changes else [],
        "Commits meanwhile": [commit.subject for commit in changes.commits] if changes else [],
        "Did": done,
    }
    lines = [summary.strip()]
    for label, items in facts.items():
        more = f" and {len(items) - _ITEMS_IN_AN_EPISODE} more" * (len(items) > _ITEMS_IN_AN_EPISODE)
        lines += [f"{label}: {', '.join(item[:200] for item in items[:_ITEMS_IN_AN_EPISODE])}{more}."] * bool(items)
    return "\n".join(lines).strip() or "No summary was given, and no change was recorded under this name."


OPERATIONS = [
    Operation(
        "session_init",
        "Call first. Gives the project, your handle, open tasks, messages, and what changed since you were here.",
        SessionInitArguments,
        session_init,
    ),
    Operation(
        "end_session",
        "Call last. Records an episode for the next session, and releases your claims.",
        EndSessionArguments,
        end_session,
    ),
]
