"""Lets a short question that a person waits for go ahead of the other threads.

Python runs one thread at a time. A thread steps aside for each row that it reads from SQLite, and behind one that is
busy it then waits a whole switch interval. That makes 3 ms of work take half a second.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

# Whoever gives way may hold a lock that the question needs, and a question about a hub is not short.
_LONGEST_LEAD_SECONDS = 0.2


class _Lead(NamedTuple):
    ended: threading.Event
    ends_at: float


_leads: set[_Lead] = set()
_own_lead: ContextVar[_Lead | None] = ContextVar("lead", default=None)


@contextmanager
def ahead_of_others() -> Iterator[None]:
    """It holds for the threads that the block starts with `asyncio.to_thread`, too."""
    lead = _Lead(threading.Event(), time.monotonic() + _LONGEST_LEAD_SECONDS)
    token = _own_lead.set(lead)
    _leads.add(lead)
    try:
        yield
    finally:
        let_others_go_on()
        _own_lead.reset(token)


def let_others_go_on() -> None:
    """For a question that is ahead, and finds that it must wait for one of them."""
    if lead := _own_lead.get():
        _leads.discard(lead)
        lead.ended.set()


def give_way() -> None:
    """Waits while a question is ahead. Long work calls it every few milliseconds."""
    if _leads and _own_lead.get() not in _leads:
        for lead in _leads.copy():
            lead.ended.wait(lead.ends_at - time.monotonic())
