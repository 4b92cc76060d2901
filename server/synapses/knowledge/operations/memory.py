"""The `memory` and `annotate` operations: saving, finding and correcting what is known about the code."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any, Literal

import apsw
import attrs

from synapses.knowledge import records
from synapses.knowledge.anchors import code_state_of
from synapses.knowledge.limits import checked_limit
from synapses.knowledge.location import open_database
from synapses.knowledge.operations.patterns import gaps, patterns, reset_patterns
from synapses.knowledge.render.records import answer_page, bullets, listing, record_in_full, record_line
from synapses.knowledge.service import agent_name
from synapses.knowledge.store import records as stored
from synapses.knowledge.store import team
from synapses.knowledge.store.model import KNOWLEDGE_KINDS, CodeState, Located, Place, Record
from synapses.model.errors import UserError
from synapses.project.caller import Caller
from synapses.query.targets import find_target
from synapses.render.text import code, escape
from synapses.workspace.operation import Answer, Operation, argument

if TYPE_CHECKING:
    from synapses.workspace.workspace import Workspace

_CLOSE_IN_MEANING = 0.3
_RANK_OFFSET = 10
_LOCATED_AT_ONCE = 200


@attrs.frozen
class MemoryArguments:
    action: Literal[
        "save", "search", "list", "read", "edit", "confirm", "forget", "restore", "gaps", "patterns", "reset_patterns"
    ] = argument()
    content: str | None = argument(default=None)
    anchors: tuple[str, ...] | None = argument("Targets that it is about", None)
    query: str = argument(default="")
    id: int | None = argument(default=None)
    kind: Literal["memory", "decision", "gap", "note", "episode", "link"] | None = argument(default=None)
    title: str | None = argument(default=None)
    status: Literal["proposed", "accepted", "superseded", "rejected", "open", "closed"] | None = argument(default=None)
    tags: tuple[str, ...] | None = argument(default=None)
    only: Literal["stale", "forgotten"] | None = argument(default=None)
    version: int | None = argument("To restore, or that an edit is of", None)
    linked: bool = argument("Also search linked projects", False)
    limit: int = argument(default=10)
    agent_id: str = argument(default="")


@attrs.frozen
class AnnotateArguments:
    target: str = argument()
    note: str = argument("Omit to list the target's records", "")
    link_to: str = argument("Adds an edge that no parser sees", "")
    edge: Literal["CALLS", "REFERENCES", "IMPORTS", "IMPLEMENTS"] = argument(default="CALLS")
    agent_id: str = argument(default="")


def memory(workspace: "Workspace", caller: Caller, arguments: MemoryArguments) -> Answer:
    if arguments.action == "gaps":
        return gaps(workspace, checked_limit(arguments.limit))
    if arguments.action == "patterns":
        return patterns(workspace, checked_limit(arguments.limit))
    if arguments.action == "reset_patterns":
        return reset_patterns(workspace, agent_name(caller, arguments.agent_id))
    actions = {"save": _save, "search": _search, "list": _list, "read": _read, "confirm": _confirm}
    return actions.get(arguments.action, _change)(workspace, caller, arguments)


def annotate(workspace: "Workspace", caller: Caller, arguments: AnnotateArguments) -> Answer:
    if not arguments.note.strip() and not arguments.link_to:
        return memory(workspace, caller, MemoryArguments("list", anchors=(arguments.target,), limit=50))
    if arguments.link_to:
        ends = (arguments.target, arguments.link_to)
        saving = MemoryArguments("save", arguments.note, ends, kind="link", title=arguments.edge)
    else:
        saving = MemoryArguments("save", arguments.note, (arguments.target,), kind="note")
    return memory(workspace, caller, attrs.evolve(saving, agent_id=arguments.agent_id))


def located(workspace: "Workspace", found: Sequence[Record]) -> list[Located]:
    """The graph is read only if a record has anchors."""
    if not any(record.targets for record in found):
        return [Located(record, ()) for record in found]
    with workspace.reading() as graph:
        return records.locate(workspace.knowledge.database, graph, found)


def listed(workspace: "Workspace", kinds: Sequence[str], only: str | None, limit: int) -> list[Located]:
    """Newest first. A negative limit is none."""
    with workspace.knowledge.database.reading() as connection:
        found = stored.newest(connection, kinds, -1 if only == "stale" else limit, forgotten=only == "forgotten")
    if only != "stale":
        return _located_or_refused(workspace, found)
    stale: list[Located] = []
    with workspace.reading():
        for start in range(0, len(found), _LOCATED_AT_ONCE):
            stale += [
                each for each in _located_or_refused(workspace, found[start : start + _LOCATED_AT_ONCE]) if each.stale
            ]
            if 0 <= limit <= len(stale):
                return stale[:limit]
    return stale


def _located_or_refused(workspace: "Workspace", found: Sequence[Record]) -> list[Located]:
    """Anchors that cannot be read must not be shown as code that has gone."""
    results = located(workspace, found)
    if any(each.lost for each in results) and workspace.knowledge.problem:
        raise UserError(workspace.knowledge.problem)
    return results


def with_versions(workspace: "Workspace", number: int | None) -> tuple[Located, list[Record]]:
    with workspace.knowledge.database.reading() as connection:
        record = records.require(connection, number, even_forgotten=True)
        versions = stored.versions(connection, record)
    return _located_or_refused(workspace, [record])[0], versions


def record_data(each: Located) -> dict[str, object]:
    anchors = [
        {"target": place.key, "line": place.node and place.node.line, "stale": place.stale} for place in each.places
    ]
    return each.record._asdict() | {"stale": each.stale, "lost": each.lost, "anchors": anchors}


def _save(workspace: "Workspace", caller: Caller, arguments: MemoryArguments) -> Answer:
    if not (arguments.content or arguments.title or "").strip():
        raise UserError("Saving needs `content`: the text to remember.")
    author = agent_name(caller, arguments.agent_id)
    draft = Record(kind=arguments.kind or "memory", author=author, branch=workspace.knowledge.history.branch())
    draft = draft._replace(**_changes(arguments))

    def save(connection: apsw.Connection, anchors: Sequence[CodeState] | None) -> Record:
        if draft.kind == "link" and any(anchor.kind == "package" for anchor in anchors or ()):
            raise UserError("A link joins symbols or files, not folders.")
        return records.create(connection, draft, anchors or ())

    return _write(workspace, author, "saved", arguments.anchors, save)


def _change(workspace: "Workspace", caller: Caller, arguments: MemoryArguments) -> Answer:
    editor = agent_name(caller, arguments.agent_id)
    if arguments.action == "edit" and not _changes(arguments) and arguments.anchors is None:
        raise UserError("Editing needs something new: `content`, `title`, `status`, `tags` or `anchors`.")
    with workspace.knowledge.database.reading() as connection:
        records.require(connection, arguments.id, even_forgotten=True)

    def change(connection: apsw.Connection, anchors: Sequence[CodeState] | None) -> Record:
        record = records.require(connection, arguments.id, even_forgotten=arguments.action == "restore")
        if arguments.action == "edit":
            records.require_version(record, arguments.version)
            return records.revise(connection, record, editor, anchors, **_changes(arguments))
        if arguments.action == "forget":
            return records.revise(connection, record, editor, forgotten=True)
        versions = {each.version: each for each in stored.versions(connection, record)}
        wanted = versions.get(len(versions) if arguments.version is None else arguments.version)
        if wanted is None:
            raise UserError(f"#{record.id} has versions 1 to {len(versions)}.")
        wanted = wanted._replace(version=record.version, updated=record.updated)
        return records.revise(connection, wanted, editor, forgotten=False)

    verb = {"edit": "edited", "forget": "forgot", "restore": "restored"}[arguments.action]
    return _write(workspace, editor, verb, arguments.anchors if arguments.action == "edit" else None, change)


def _write(
    workspace: "Workspace",
    agent: str,
    verb: str,
    targets: Sequence[str] | None,
    write: Callable[[apsw.Connection, Sequence[CodeState] | None], Record],
) -> Answer:
    anchors: list[CodeState] | None = None if targets is None else []
    places: tuple[Place, ...] = ()
    if targets:
        with workspace.reading() as graph:
            anchors, places = records.anchors_for(graph, targets)
    with workspace.knowledge.database.writing() as connection:
        record = write(connection, anchors)
        # The log names the record but does not quote it, so that erasing a record leaves no copy.
        team.log(connection, agent, f"{verb} {record.kind} #{record.id}")
    workspace.brain.remember_texts([record.text])
    result = Located(record, places) if places else located(workspace, [record])[0]
    hint = f'\nIt can be brought back: memory(action="restore", id={record.id}).' * record.forgotten
    return Answer(f"{verb.capitalize()} {record_line(result, 120)}{hint}", record_data(result))


def _confirm(workspace: "Workspace", caller: Caller, arguments: MemoryArguments) -> Answer:
    database = workspace.knowledge.database
    with database.reading() as connection:
        record = records.require(connection, arguments.id)
    with workspace.reading() as graph:
        places = records.locate(database, graph, [record])[0].places
        if gone := [place.key for place in places if place.node is None]:
            attach = f'memory(action="edit", id={record.id}, anchors=[…])' if caller.is_agent else "attach it again"
            raise UserError(
                f"{code(gone[0]) if caller.is_agent else gone[0]} is not in this worktree, so #{record.id} cannot be "
                f"confirmed here. If the code has gone for good: {attach}, or forget it."
            )
        states = {place.target: code_state_of(graph, place.node) for place in places if place.node}
        with database.writing() as connection:
            for target, state in states.items():
                stored.add_code_state(connection, record.uid, target, state)
            team.log(connection, agent_name(caller, arguments.agent_id), f"confirmed {record.kind} #{record.id}")
        result = records.locate(database, graph, [record])[0]
    return Answer(f"Confirmed {record_line(result, 120)}", record_data(result))


def _read(workspace: "Workspace", caller: Caller, arguments: MemoryArguments) -> Answer:
    result, versions = with_versions(workspace, arguments.id)
    return Answer(record_in_full(result, versions), record_data(result) | {"versions": versions})


def _list(workspace: "Workspace", caller: Caller, arguments: MemoryArguments) -> Answer:
    kinds, limit = (arguments.kind,) if arguments.kind else KNOWLEDGE_KINDS, checked_limit(arguments.limit)
    if arguments.anchors and arguments.only != "forgotten":
        with workspace.reading() as graph:
            found = []
            for node in (find_target(graph, target) for target in arguments.anchors):
                nodes = graph.nodes_in(node.file) if node.kind == "file" else [node]
                found += records.anchored_to(workspace.knowledge.database, graph, nodes, kinds, -1)
        found = [each for each in dict.fromkeys(found) if each.stale or not arguments.only]
        if workspace.knowledge.problem:
            raise UserError(workspace.knowledge.problem)
    else:
        found = listed(workspace, kinds, arguments.only, limit + 1)
    lines = [record_line(each) for each in found[:limit]] + ["… and more: raise `limit`"] * (len(found) > limit)
    return Answer(
        listing("Records, newest first", lines, "") or _nothing(workspace, "There are no such records."),
        _data(found[:limit]),
    )


def _search(workspace: "Workspace", caller: Caller, arguments: MemoryArguments) -> Answer:
    query, kind, limit = arguments.query, arguments.kind, checked_limit(arguments.limit)
    if not query.strip():
        raise UserError('Searching needs a `query`. memory(action="list") shows the newest records.')
    vector = workspace.brain.embed_query(query)
    with workspace.knowledge.database.reading() as connection:
        found = records.search(connection, query, kind, limit)
        if vector:
            nearest = workspace.brain.nearest_texts(vector, stored.texts(connection, kind), limit)
            alike = [records.require(connection, number) for number, cosine in nearest if cosine >= _CLOSE_IN_MEANING]
            found = _fused(found, alike)[:limit]
    results = _located_or_refused(workspace, found)
    page, data = answer_page(), _data(results)
    elsewhere = _search_linked(workspace, query, kind, limit) if arguments.linked else {}
    page.add_section("Found", bullets(map(record_line, results)), keep=page.room // 2 if elsewhere else 0)
    for name, (theirs, problem) in elsewhere.items():
        lines = [record_line(Located(record, ())) for record in theirs] + [escape(problem)] * bool(problem)
        page.add_section(f"In the linked project {escape(name)}", bullets(lines))
        data["records"] += [record._asdict() | {"project": name} for record in theirs]
    if not data["records"]:
        workspace.knowledge.record_miss(query, caller)
    return Answer(page.text() or _nothing(workspace, "Nothing is known about that yet. Save what you find out."), data)


def _nothing(workspace: "Workspace", text: str) -> str:
    """An empty answer says what it may be missing."""
    is_empty = not workspace.knowledge.database.try_read(stored.counts)
    return "\n".join([text, *map(escape, workspace.knowledge.notices(offers=is_empty))])


def _search_linked(
    workspace: "Workspace", query: str, kind: str | None, limit: int
) -> dict[str, tuple[list[Record], str]]:
    """By project: what was found, and why nothing could be."""
    found = {}
    with workspace.reading():
        projects = workspace.links.projects
    for prefix, folder in projects.items():
        with closing(open_database(folder)) as database:
            theirs = database.try_read(lambda connection: records.search(connection, query, kind, limit))
            if theirs or database.problem:
                found[prefix.strip("@/")] = theirs, database.problem
    return found


def _fused(*rankings: Sequence[Record]) -> list[Record]:
    scores = Counter[Record]()
    for ranking in rankings:
        scores.update({record: 10_000 // (_RANK_OFFSET + rank) for rank, record in enumerate(ranking)})
    return [record for record, _ in scores.most_common()]


def _changes(arguments: MemoryArguments) -> dict[str, Any]:
    tags = None if arguments.tags is None else tuple(arguments.tags)
    given = {"content": arguments.content, "title": arguments.title, "status": arguments.status, "tags": tags}
    return {name: value for name, value in given.items() if value is not None}


def _data(found: Sequence[Located]) -> dict[str, list[dict[str, object]]]:
    return {"records": list(map(record_data, found))}


OPERATIONS = [
    Operation(
        "memory",
        "Knowledge that outlives the chat. Save findings and decisions, anchored to code; search before you dig. "
        "A record goes stale when its code changes: confirm or edit it. read shows versions.",
        MemoryArguments,
        memory,
    ),
    Operation(
        "annotate",
        "Leave a note on code. The person sees it in the editor, and agents in get_context.",
        AnnotateArguments,
        annotate,
    ),
]
