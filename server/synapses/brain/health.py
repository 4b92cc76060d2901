"""When to leave Ollama and the machine alone: the circuit breaker and the system pulse."""

import time
from collections import deque
from statistics import median

import psutil

FIRST_BACKOFF_SECONDS = 0.5
MAX_BACKOFF_SECONDS = 30
MIN_PATIENCE_SECONDS = 20.0
MAX_PATIENCE_SECONDS = 240.0
MIN_FREE_BYTES = 1_000_000_000
SLOW_SECONDS = 5
SLOW_FACTOR = 4


class CircuitBreaker:
    """Open for a while after a fault, and twice as long after each further one. The next call is the trial."""

    def __init__(self) -> None:
        self.problem = ""
        self._faults = 0
        self._open_until = 0.0

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._open_until - time.monotonic())

    def trip(self, problem: str) -> None:
        self.problem = problem
        backoff = FIRST_BACKOFF_SECONDS * 2 ** min(self._faults, 10)
        self._open_until = time.monotonic() + min(backoff, MAX_BACKOFF_SECONDS)
        self._faults += 1

    def reset(self) -> None:
        self.problem, self._faults, self._open_until = "", 0, 0.0


class Pulse:
    """Ollama queues requests without saying so, so its latency is the only sign that it is busy."""

    def __init__(self) -> None:
        self.patience = MIN_PATIENCE_SECONDS
        """How long the next call may take. It follows the machine, so a hang is seen soon and a slow model works."""
        self._latencies: deque[float] = deque(maxlen=20)
        self._resting_until = 0.0

    @property
    def latency(self) -> float | None:
        return median(latencies) if (latencies := self._latencies.copy()) else None

    def record(self, seconds: float) -> None:
        if (usual := self.latency) is not None and seconds > max(SLOW_SECONDS, SLOW_FACTOR * usual):
            self._resting_until = time.monotonic() + seconds
        self._latencies.append(seconds)
        self.patience = min(max(MIN_PATIENCE_SECONDS, 5 * max(self._latencies)), MAX_PATIENCE_SECONDS)

    def record_timeout(self) -> None:
        self.patience = min(2 * self.patience, MAX_PATIENCE_SECONDS)

    def pressure(self) -> str:
        """Why background work should wait; empty if it need not."""
        if free_memory() < MIN_FREE_BYTES:
            return "memory is low"
        return "Ollama is busy" if time.monotonic() < self._resting_until else ""


def free_memory() -> int:
    return psutil.virtual_memory().available
