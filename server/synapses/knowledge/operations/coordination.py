"""The `coordinate` operation: agents claim scopes so as not to collide, and tell each other things."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import apsw
import attrs

from synapses.graph.graph import Graph
from synapses.knowledge.claims import Overlap, free_scopes, holds, overlaps
from synapses.knowledge.limits import (
    MAX_CLAIM_MINUTES,
    MAX_MESSAGE,
    MAX_NAME,
    MAX_TITLE,
    checked_limit,
    require_at_most,
)
from synapses.knowledge.render.records import (
    ago,
    answer_page,
    bullets,
    claim_line,
    duration,
    event_line,
    first_of,
    listing,
)
from synapses.knowledge.service import agent_name
from synapses.knowledge.store import team
from synapses.knowledge.store.model import Claim, Event
from synapses.model.errors import UserError
from synapses.model.graph import Node
from synapses.project.caller import Caller
from synapses.query.folders import package_node
from synapses.query.targets import TargetNotFound, find_target, project_path
from synapses.render.text import Page, code, escape, shorten
from synapses.workspace.operation import Answer, Operation, argument

if TYPE_CHECKING:
    from synapses.workspace.workspace import Workspace


@attrs.frozen
class CoordinateArguments:
    action: Literal["claim", "release", "status", "send", "inbox", "events"] = argument()
    scope: str = argument("A symbol, file or folder", "")
    message: str = argument("Or what a claim is for", "")
    to: str = argument("An agent; default all. To release: the holder", "")
    minutes: float = argument(default=60)
    allow_linked: bool = argument("Claim though it calls or is called by claimed code", False)
    limit: int = argument(default=20)
    agent_id: str = argument(default="")


def coordinate(workspace: "Workspace", caller: Caller, arguments: CoordinateArguments) -> Answer:
    if arguments.action == "events":
        with workspace.knowledge.database.reading() as connection:
            events = team.events(connection, checked_limit(arguments.limit))
        return Answer(
            listing("Events, newest first", map(event_line, events), "Nothing has happened yet."), {"events": events}
        )
    actions = {"claim": _claim, "release": _release, "status": _status, "send": _send, "inbox": _inbox}
    return actions[arguments.action](workspace, agent_name(caller, arguments.agent_id), caller, arguments)


def release_claims(connection: apsw.Connection, agent: str, within: str = ".", *, by: str = "") -> list[Claim]:
    """An agent whose claims are released `by` someone else is told, since it would go on as if it held them."""
    released = [claim for claim in team.live_claims(connection) if claim.agent == agent and holds(within, claim.scope)]
    for claim in released:
        team.remove_claim(connection, claim)
        if by in ("", agent):
            team.log(connection, agent, f"released {claim.scope}")
        else:
            team.log(connection, by, f"I released your claim on {claim.scope}.", kind="message", recipient=agent)
    return released


def deliver_messages(connection: apsw.Connection, agent: str, page: Page) -> list[Event]:
    """Adds the agent's unread messages to the page. Only those that fit count as read."""
    reader = team.agent_named(connection, agent)
    unread = team.unread_messages(connection, reader) if reader else []
    if not unread:
        return []
    page.add("## Messages")
    delivered: list[Event] = []
    for message in unread:
        line = f"- {event_line(message, MAX_MESSAGE)}"
        # Escaping can make one message longer than any page, and it must not block those behind it.
        if not page.add(
            line if len(line) < 1.5 * MAX_MESSAGE else f"- {event_line(message, MAX_MESSAGE // 2)}", keep=80
        ):
            page.add(f'{len(unread) - len(delivered)} more: coordinate(action="inbox")')
            break
        delivered.append(message)
    if delivered:
        team.mark_read(connection, agent, delivered[-1].at)
    return delivered


def _claim(workspace: "Workspace", agent: str, caller: Caller, arguments: CoordinateArguments) -> Answer:
    if not 0 < arguments.minutes <= MAX_CLAIM_MINUTES:
        raise UserError(f"`minutes` must be above 0 and at most {MAX_CLAIM_MINUTES}. Claim again to renew.")
    require_at_most(MAX_TITLE, arguments.message, "message")
    knowledge, page = workspace.knowledge, answer_page()
    with workspace.reading() as graph:
        scope = _scope(graph, arguments.scope)
        # The check and the claim are one transaction, so of two that conflict only one is granted.
        with knowledge.database.writing() as connection:
            now = time.time()
            team.see_agent(connection, agent, caller.name, now)
            held = [claim for claim in team.live_claims(connection) if claim.agent != agent]
            found = overlaps(graph, scope, held)
            granted = all(overlap.link and arguments.allow_linked for overlap in found)
            claim = Claim(
                agent, scope.key, arguments.message, knowledge.history.branch(), now, now + 60 * arguments.minutes
            )
            if granted:
                team.put_claim(connection, claim)
            team.log(connection, agent, f"{'claimed' if granted else 'was refused'} {scope.key}")
        free = [] if granted else free_scopes(graph, scope, held)
        advice = None if granted else _advice(workspace, graph, claim, found, free)
        new = " It is not in the graph, so only its path is claimed." * _is_new(graph, scope)
    if granted:
        page.add(f"Granted: {escape(agent)} holds {code(scope.key)} for {duration(60 * arguments.minutes)}.{new}")
    else:
        page.add(f"Refused: {code(scope.key)} overlaps with another agent's claim.")
        page.add(f"Free instead: {first_of(free, len(free))}." if free else "No scope nearby is free.")
        if all(overlap.link for overlap in found):
            page.add("The code is linked but not shared. If their work allows it, claim with `allow_linked`.")
        if advice:
            page.add_shortened(escape(advice))
    page.add_section("Linked claims" if granted else "Conflicts", bullets(claim_line(*overlap) for overlap in found))
    conflicts = [overlap.claim._asdict() | {"link": overlap.link} for overlap in found]
    return Answer(page.text(), {"granted": granted, "scope": scope.key, "conflicts": conflicts, "free": free})


def _advice(
    workspace: "Workspace", graph: Graph, wanted: Claim, found: Sequence[Overlap], free: Sequence[str]
) -> str | None:
    held = [f"{claim.agent} holds {claim.scope}: {claim.reason}" for claim, _ in found]
    return workspace.brain.claim_advice(graph, f"{wanted.agent} wants {wanted.scope}: {wanted.reason}", held, free)


def _scope(graph: Graph, text: str) -> Node:
    """A target, or the path of something that is yet to be written."""
    if not text.strip():
        raise UserError("Give a `scope`: a symbol, a file or a folder.")
    require_at_most(MAX_TITLE, text, "scope")
    text = text.strip().removesuffix("**").removesuffix("/*") or "."
    try:
        return find_target(graph, text)
    except TargetNotFound:
        if "/" not in text.replace("\\", "/") or ":" in text[2:] or "*" in text:
            raise
        return package_node(project_path(graph, text))


def _is_new(graph: Graph, scope: Node) -> bool:
    return scope.kind == "package" and not any(holds(scope.key, path) for path in graph.files)


def _release(workspace: "Workspace", agent: str, caller: Caller, arguments: CoordinateArguments) -> Answer:
    within = arguments.scope.strip() or "."
    holder = agent_name(caller, arguments.to) if arguments.to.strip() else agent
    with workspace.knowledge.database.reading() as connection:
        own = [claim.scope for claim in team.live_claims(connection) if claim.agent == holder]
    # The code may be gone by now, so a scope that is spelled as it was claimed is not looked up.
    if own and within not in (".", *own):
        with workspace.reading() as graph:
            within = _scope(graph, within).key
    if not any(holds(within, scope) for scope in own):
        others = f" It holds {first_of(own, 10)}." if own else " If you claimed with an `agent_id`, pass it."
        return Answer(f"{escape(holder)} has no such claim.{others}", {"released": []})
    with workspace.knowledge.database.writing() as connection:
        scopes = [claim.scope for claim in release_claims(connection, holder, within, by=agent)]
    return Answer(f"Released {first_of(scopes, 20) or 'nothing'}.", {"released": scopes})


def _status(workspace: "Workspace", agent: str, caller: Caller, arguments: CoordinateArguments) -> Answer:
    with workspace.knowledge.database.reading() as connection:
        claims = team.live_claims(connection)
    agents, page = workspace.knowledge.agents()[: checked_limit(arguments.limit)], answer_page()
    page.add_section("Claims", bullets(map(claim_line, claims)), keep=page.room // 4)
    lines = []
    for each in agents:
        latest = [shorten(f"{request.tool} {request.subject}", 80) for request in each.requests[:1]]
        lines.append(escape(", ".join([each.name, f"seen {ago(each.last_seen)}", *latest])))
    page.add_section("Agents", bullets(lines))
    return Answer(
        page.text() or "No agent has been here, and nothing is claimed.", {"claims": claims, "agents": agents}
    )


def _send(workspace: "Workspace", agent: str, caller: Caller, arguments: CoordinateArguments) -> Answer:
    if not arguments.message.strip():
        raise UserError("Sending needs a `message`.")
    require_at_most(MAX_MESSAGE, arguments.message, "message")
    require_at_most(MAX_NAME, arguments.to, "to")
    recipient = " ".join(arguments.to.split())
    recipient = "" if recipient in ("all", "*") else recipient
    with workspace.knowledge.database.writing() as connection:
        team.see_agent(connection, agent, caller.name, time.time())
        message = team.log(connection, agent, arguments.message.strip(), kind="message", recipient=recipient)
        known = not recipient or any(recipient in each[:2] for each in team.agents(connection, -1))
    waiting = " No agent of that name has been here yet; the message waits for one." * (not known)
    return Answer(f"Sent to {escape(recipient or 'all')}.{waiting}", message)


def _inbox(workspace: "Workspace", agent: str, caller: Caller, arguments: CoordinateArguments) -> Answer:
    page, messages = answer_page(), []
    if workspace.knowledge.database.exists():
        with workspace.knowledge.database.writing(durable=False) as connection:
            team.see_agent(connection, agent, caller.name, time.time())
            messages = deliver_messages(connection, agent, page)
    return Answer(page.text() or f"No new messages for {escape(agent)}.", {"messages": messages})


OPERATIONS = [
    Operation(
        "coordinate",
        "When other agents work here: claim a scope before editing it (an overlap is refused, and a free scope "
        "suggested), release it, exchange messages, read the log.",
        CoordinateArguments,
        coordinate,
    )
]
