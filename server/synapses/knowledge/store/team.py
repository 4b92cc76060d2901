"""Agents, and what they claim, ask, do and tell each other."""

import time
from collections.abc import Iterable

import apsw

from synapses.knowledge.store.model import Agent, Claim, Event, Request, Visit

_REQUESTS_KEPT_PER_AGENT = 20
_VISITS_KEPT = 30
# Well above a float's resolution at today's times.
TICK = 1e-5


def agent_named(connection: apsw.Connection, name: str) -> Agent | None:
    return next(map(Agent._make, connection.execute("SELECT * FROM agents WHERE name = ?", (name,)).fetchall()), None)


def agents(connection: apsw.Connection, limit: int) -> list[Agent]:
    return list(map(Agent._make, connection.execute("SELECT * FROM agents ORDER BY last_seen DESC LIMIT ?", (limit,))))


def see_agent(connection: apsw.Connection, name: str, client: str, at: float) -> None:
    connection.execute(
        "INSERT INTO agents VALUES (?1, ?2, ?3, 0) ON CONFLICT DO UPDATE SET last_seen = max(last_seen, ?3)",
        (name, client, at),
    )


def add_handle(connection: apsw.Connection, client: str, at: float) -> str:
    """A name that no agent has had. It is not given the messages that the client's earlier chats have read."""
    number, read_until = connection.execute(
        """SELECT count(*) FILTER (WHERE name != client) + 1, coalesce(max(read_until), 0.0) FROM agents
           WHERE name = ?1 OR (client = ?1 AND substr(name, 1, length(?1) + 1) = ?1 || '-')""",
        (client,),
    ).get
    while agent_named(connection, f"{client}-{number}"):
        number += 1
    connection.execute("INSERT INTO agents VALUES (?, ?, ?, ?)", (f"{client}-{number}", client, at, read_until))
    return f"{client}-{number}"


def last_visit(connection: apsw.Connection, agent: str, worktree: str, *, or_client: str | None) -> Visit | None:
    """The agent's own, from this worktree if there is one. With `or_client`, else that of a chat of the same client."""
    query = """SELECT visits.* FROM visits JOIN agents ON agents.name = agent WHERE agent = ?1 OR client = ?2
               ORDER BY agent != ?1, worktree != ?3, at DESC LIMIT 1"""
    return next(map(Visit._make, connection.execute(query, (agent, or_client, worktree)).fetchall()), None)


def put_visit(connection: apsw.Connection, visit: Visit) -> None:
    connection.execute("REPLACE INTO visits VALUES (?, ?, ?, ?, ?, ?)", visit)
    connection.execute(
        "UPDATE visits SET files = '' WHERE rowid IN (SELECT rowid FROM visits ORDER BY rowid DESC LIMIT 1 OFFSET ?)",
        (_VISITS_KEPT,),
    )


def add_requests(connection: apsw.Connection, requests: Iterable[Request]) -> None:
    for request in requests:
        connection.execute("INSERT OR IGNORE INTO requests VALUES (?, ?, ?, ?)", request)
        connection.execute(
            """DELETE FROM requests WHERE agent = ?1
               AND at <= (SELECT at FROM requests WHERE agent = ?1 ORDER BY at DESC LIMIT 1 OFFSET ?2)""",
            (request.agent, _REQUESTS_KEPT_PER_AGENT),
        )


def requests_of(connection: apsw.Connection, agent: str) -> list[Request]:
    rows = connection.execute("SELECT * FROM requests WHERE agent = ? ORDER BY at DESC", (agent,))
    return list(map(Request._make, rows))


def live_claims(connection: apsw.Connection) -> list[Claim]:
    rows = connection.execute("SELECT * FROM claims WHERE expires > ? ORDER BY created", (time.time(),))
    return list(map(Claim._make, rows))


def put_claim(connection: apsw.Connection, claim: Claim) -> None:
    connection.execute("DELETE FROM claims WHERE expires <= ?", (claim.created,))
    connection.execute("REPLACE INTO claims VALUES (?, ?, ?, ?, ?, ?)", claim)


def remove_claim(connection: apsw.Connection, claim: Claim) -> None:
    connection.execute("DELETE FROM claims WHERE agent = ? AND scope = ?", (claim.agent, claim.scope))


def log(connection: apsw.Connection, agent: str, text: str, *, kind: str = "activity", recipient: str = "") -> Event:
    """Times rise strictly, even if the clock is set back, so that one time marks how far an agent has read."""
    event = Event(max(time.time(), latest_event_time(connection) + TICK), agent, kind, recipient, text)
    connection.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?)", event)
    return event


def latest_event_time(connection: apsw.Connection) -> float:
    return float(connection.execute("SELECT max(at) FROM events").get or 0)


def events(connection: apsw.Connection, limit: int, *, since: float = 0, activity_only: bool = False) -> list[Event]:
    """Newest first."""
    query = "SELECT * FROM events WHERE at > ? AND (kind = 'activity' OR NOT ?) ORDER BY at DESC LIMIT ?"
    return list(map(Event._make, connection.execute(query, (since, activity_only, limit))))


def unread_messages(connection: apsw.Connection, reader: Agent) -> list[Event]:
    """Oldest first. What is sent to a client reaches each of its chats."""
    query = """SELECT * FROM events INDEXED BY messages
               WHERE kind = 'message' AND at > ?1 AND agent != ?2 AND recipient IN ('', ?2, ?3) ORDER BY at"""
    return list(map(Event._make, connection.execute(query, (reader.read_until, reader.name, reader.client))))


def mark_read(connection: apsw.Connection, name: str, until: float) -> None:
    connection.execute("UPDATE agents SET read_until = max(read_until, ?) WHERE name = ?", (until, name))
