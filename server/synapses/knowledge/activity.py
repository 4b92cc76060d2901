"""What agents ask, and what they ask in vain. It waits in memory until there is a database to put it in."""

import re
import threading
import time
from collections import deque
from collections.abc import Mapping

import apsw

from synapses.knowledge.limits import MAX_NAME
from synapses.knowledge.store import patterns, team
from synapses.knowledge.store.database import KnowledgeDatabase
from synapses.knowledge.store.model import Agent, AgentView, Request

_WAITING = 200
_SUBJECT_LENGTH = 200
_AGENTS_LISTED = 30
_REQUESTS_LISTED = 10
# People search for a password or a token to see whether it has leaked, and that must not store it.
_WORD = re.compile(r"[^\s/:.]{8,}")
_LETTER_AND_DIGIT = re.compile(r"(?=.*\d)(?=.*[A-Za-z])")


class Activity:
    def __init__(self, database: KnowledgeDatabase) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._requests: deque[tuple[str, Request]] = deque(maxlen=_WAITING)
        self._misses: deque[tuple[str, float]] = deque(maxlen=_WAITING)

    def add_request(self, client: str, tool: str, arguments: Mapping[str, object]) -> None:
        """`arguments` are as the client sent them, so they may be anything."""
        given = {name: value for name, value in arguments.items() if isinstance(value, str)}
        subject = " ".join(given[name] for name in ("action", "target", "scope", "query") if name in given)
        agent = plain_name(given.get("agent_id") or client)
        with self._lock:
            self._requests.append((plain_name(client), Request(agent, tool, _storable(subject), time.time())))
        if not self.flush():
            self._database.notify()

    def add_miss(self, text: str) -> None:
        if (question := _storable(text)).strip("… "):
            with self._lock:
                self._misses.append((question, time.time()))
            self.flush()

    def flush(self) -> bool:
        with self._lock:
            requests, misses = list(self._requests), list(self._misses)
            self._requests.clear()
            self._misses.clear()

        def write(connection: apsw.Connection) -> None:
            for client, request in requests:
                team.see_agent(connection, request.agent, client, request.at)
            team.add_requests(connection, (request for _, request in requests))
            for text, at in misses:
                patterns.count_question(connection, text, at)

        if not (requests or misses) or self._database.try_write(write):
            return True
        with self._lock:
            self._requests.extendleft(reversed(requests))
            self._misses.extendleft(reversed(misses))
        return False

    def unanswered(self, limit: int) -> dict[str, int]:
        """How often each question found nothing."""
        found = dict(self._database.try_read(lambda connection: patterns.questions(connection, limit)))
        for text, _ in self._misses.copy():
            found[text] = found.get(text, 0) + 1
        return found

    def agents(self) -> list[AgentView]:
        """The latest first."""

        def read(connection: apsw.Connection) -> list[tuple[Agent, list[Request]]]:
            return [(each, team.requests_of(connection, each.name)) for each in team.agents(connection, _AGENTS_LISTED)]

        claims = self._database.try_read(team.live_claims)
        known = {agent.name: (agent, requests) for agent, requests in self._database.try_read(read)}
        for client, request in self._requests.copy():
            earlier = known[request.agent][1] if request.agent in known else []
            known[request.agent] = Agent(request.agent, client, request.at, 0), [request, *earlier]
        for claim in claims:
            known.setdefault(claim.agent, (Agent(claim.agent, claim.agent, claim.created, 0), []))
        views = [
            AgentView(
                name,
                agent.client,
                agent.last_seen,
                [claim for claim in claims if claim.agent == name],
                requests[:_REQUESTS_LISTED],
            )
            for name, (agent, requests) in known.items()
        ]
        return sorted(views, key=lambda view: -view.last_seen)

    def forget_misses(self) -> None:
        self._misses.clear()


def plain_name(name: str) -> str:
    return " ".join(name.encode(errors="replace").decode().split())[:MAX_NAME] or "agent"


def _storable(text: str) -> str:
    text = " ".join(text[: 2 * _SUBJECT_LENGTH].encode(errors="replace").decode().split())
    return _WORD.sub(lambda word: "…" if _LETTER_AND_DIGIT.match(word[0]) else word[0], text)[:_SUBJECT_LENGTH]
