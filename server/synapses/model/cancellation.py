"""Lets whoever asked a question stop the work on it. The work looks for that at places where it is safe to stop."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from synapses.model.priority import give_way


class Cancelled(BaseException):
    """Not an Exception, so that nothing takes it for a failure to report or to remember."""


class Cancellation:
    def __init__(self) -> None:
        self.is_requested = False
        self._listeners: list[Callable[[], object]] = []

    def request(self) -> None:
        self.is_requested = True
        for listener in self._listeners:
            listener()

    def subscribe(self, listener: Callable[[], object]) -> None:
        """The listener may be called twice."""
        self._listeners.append(listener)
        if self.is_requested:
            listener()

    def raise_if_requested(self) -> None:
        if self.is_requested:
            raise Cancelled

    @contextmanager
    def in_force(self) -> Iterator[None]:
        """Within the block, on this thread, `stop_if_cancelled` heeds it."""
        token = _in_force.set(self)
        try:
            yield
        finally:
            _in_force.reset(token)


_in_force: ContextVar[Cancellation | None] = ContextVar("cancellation", default=None)


def stop_if_cancelled() -> None:
    """Where it is safe to stop, it is safe to pause."""
    give_way()
    if (cancellation := _in_force.get()) and cancellation.is_requested:
        raise Cancelled
