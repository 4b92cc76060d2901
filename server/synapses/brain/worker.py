"""The thread that runs the scheduler. It sleeps when there is no work, and nobody ever waits for it."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import apsw

if TYPE_CHECKING:
    from synapses.brain.scheduler import Scheduler

SETTLE_SECONDS = 1.0
GIVE_UP_SECONDS = 600.0


class Worker:
    def __init__(self, make_scheduler: Callable[[], "Scheduler"], after_step: Callable[[], None]) -> None:
        self.scheduler: Scheduler | None = None
        self.crash = ""
        self._make_scheduler = make_scheduler
        self._after_step = after_step
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._signal = threading.Event()
        self._resting = threading.Event()
        self._changed_at: float | None = None
        self._used_at = time.monotonic()
        self._gave_up = self._closed = False

    def notice_use(self) -> None:
        self._used_at = time.monotonic()
        if self._gave_up or self._thread is None:
            self.wake()

    def notice_change(self) -> None:
        """A run of saves restarts the sweeps once, shortly after the first."""
        with self._lock:
            self._changed_at = self._changed_at or time.monotonic()
        self.wake()

    def wake(self) -> None:
        with self._lock:
            self._used_at, self._gave_up = time.monotonic(), False
            self._resting.clear()
            self._signal.set()
            if self._thread is None and not self._closed:
                self._thread = threading.Thread(target=self._run, name="synapses-brain", daemon=True)
                self._thread.start()

    def wait_until_resting(self) -> None:
        """Until there is no work left, or none that Ollama can do."""
        self.wake()
        while not self._resting.wait(0.2) and not self._closed:
            pass

    def close(self) -> None:
        self._closed = True
        self._signal.set()

    def _run(self) -> None:
        scheduler = self.scheduler = self._make_scheduler()
        while not self._closed:
            self._signal.clear()
            pause = self._step(scheduler)
            if self._closed:
                break
            self._after_step()
            if pause != 0:
                with self._lock:
                    if scheduler.state in ("idle", "unavailable") and not (self._signal.is_set() or self._changed_at):
                        self._resting.set()
                self._signal.wait(pause)
        with suppress(apsw.Error):
            scheduler.close()

    def _step(self, scheduler: "Scheduler") -> float | None:
        with self._lock:
            settling = None if self._changed_at is None else self._changed_at + SETTLE_SECONDS - time.monotonic()
            if settling is not None and settling <= 0:
                self._changed_at = settling = None
                scheduler.code_changed()
        try:
            pause = scheduler.step()
        except Exception as error:
            logging.getLogger(__name__).exception("The brain failed")
            self.crash, scheduler.state = f"The brain failed: {error!r}.", "unavailable"
            return None
        self.crash = ""
        # Nobody is there, so a server that stays down is not polled for ever. The next question resumes the work.
        self._gave_up = scheduler.state == "unavailable" and time.monotonic() - self._used_at > GIVE_UP_SECONDS
        if self._gave_up and pause:
            return None
        return min((wait for wait in (pause, settling) if wait is not None), default=None)
