"""Decides what the brain does next, and does it: one call to Ollama at a time, P0 before P1 before P2."""

import time
from collections import Counter
from collections.abc import Callable
from typing import Literal

import apsw

from synapses.brain import storage
from synapses.brain.faults import ModelUnusable, OllamaFault
from synapses.brain.jobs import Job, JobQueue, NoteJob, Priority
from synapses.brain.lanes import EmbeddingLane, Lane, WritingLane
from synapses.brain.leases import BACKGROUND, Leases
from synapses.brain.notes import Event, State
from synapses.brain.ollama_server import OllamaServer
from synapses.brain.profile import Profile
from synapses.brain.questions import Question
from synapses.brain.saved_code import CodeChanged
from synapses.brain.store.cache import BrainCache
from synapses.brain.sweeps import embedding_sweep, note_sweep
from synapses.index.index import Index

MAX_FAULTS_OF_A_JOB = 3
MAX_DROPS_IN_A_ROW = 5
FIRST_RETRY_SECONDS = 2.0
UNASKED_RETRIES = 3
RECHECK_SECONDS = 2.0

_ANOTHER_PROCESS = "another process is at work"


class Scheduler:
    """Used by one thread. Others only read `state`, `activity` and the lanes' health."""

    def __init__(
        self,
        index: Index,
        server: OllamaServer,
        profile: Profile,
        queue: JobQueue,
        deliver: Callable[[Event, bytes, object, bool], None],
        on_warm: Callable[[], None],
    ) -> None:
        """`deliver` takes a note's kind, key and body, and whether it is in the cache."""
        self.embedding = EmbeddingLane(server, profile, on_warm)
        self.writing = WritingLane(server, profile)
        self.state: State = "starting"
        self.activity = ""
        self._index = index
        self._profile = profile
        self._queue = queue
        self._deliver = deliver
        self._lanes: tuple[Lane, ...] = (self.embedding, self.writing)
        self._unswept = set(self._lanes)
        self._leases = Leases()
        self._in_background = False
        self._open_cache: storage.OpenCache | None = None
        self._unsaved_ledger = BrainCache.in_memory()
        self._cache_problem = ""
        self._waits: list[float] = []
        self._obstacle = ""
        self._faults = Counter[bytes]()
        self._drops_in_a_row = 0
        self._retries: list[tuple[float, Job | Lane]] = []

    @property
    def problems(self) -> tuple[str, ...]:
        found = (self._cache_problem, *(lane.breaker.problem for lane in self._lanes))
        return tuple(dict.fromkeys(filter(None, found)))

    def code_changed(self) -> None:
        for lane in self._lanes:
            self._restart_sweep(lane)

    def step(self) -> float | None:
        """Does one piece of work. Returns the seconds until there is more, or None if that takes a new request."""
        try:
            pause = self._step()
            if pause != 0:
                self._leave_background()
            self._cache_problem = ""
            return pause
        except (apsw.CorruptError, apsw.NotADBError):
            self._close_cache()
            storage.discard(self._index.root)
            return RECHECK_SECONDS / 10
        except (apsw.Error, OSError) as error:
            self._close_cache()
            self._cache_problem = f"Cannot write {storage.cache_path(self._index.root)}: {error}."
            self.state = "unavailable"
            return RECHECK_SECONDS * 5

    def close(self) -> None:
        try:
            self._leave_background()
        finally:
            self._close_cache()

    @property
    def _cache(self) -> storage.OpenCache:
        if self._open_cache is None:
            self._open_cache = storage.open_for_writing(self._index.root)
        return self._open_cache

    def _step(self) -> float | None:
        if self._open_cache and self._open_cache.replaced:
            self._close_cache()
        self._waits, self._obstacle = self._start_due_retries(), ""
        if any(map(self._advance_request, self._queue.in_order())) or any(map(self._advance_lane, self._lanes)):
            return 0
        self.state = "unavailable" if self.problems else "paused" if self._obstacle else "idle"
        self.activity = self._obstacle
        return min(self._waits, default=None)

    def _advance_request(self, job: Job) -> bool:
        """Whether anything could be done for it now."""
        lane = self.writing if isinstance(job, NoteJob) else self.embedding
        if self._blocked(lane):
            return False
        if not lane.ready:
            return self._prepare(lane)
        outcome = self._run(lane, job)
        if outcome == "taken":
            return self._wait(_ANOTHER_PROCESS, RECHECK_SECONDS / 4)
        if outcome == "over":
            self._queue.remove(job)
        return True

    def _advance_lane(self, lane: Lane) -> bool:
        """Whether any background work could be done now."""
        if (lane not in self._unswept and not lane.breaker.problem) or self._blocked(lane):
            return False
        if pressure := lane.pulse.pressure():
            return self._wait(pressure, RECHECK_SECONDS)
        if not lane.ready:
            return self._prepare(lane)
        if lane not in self._unswept:
            # The model is back, and there is no work left to try it on.
            self._recover(lane)
            return True
        if not self._leases.take(self._cache.notes, BACKGROUND):
            return self._wait(_ANOTHER_PROCESS, RECHECK_SECONDS)
        self._in_background = True
        self._continue_sweep(lane)
        return True

    def _wait(self, obstacle: str, seconds: float) -> bool:
        self._obstacle = obstacle
        self._waits.append(seconds)
        return False

    def _start_due_retries(self) -> list[float]:
        """Returns the seconds until the others are due."""
        now, retries, self._retries = time.time(), self._retries, []
        for due, work in retries:
            if due > now or (isinstance(work, Lane) and work in self._unswept):
                self._retries.append((due, work))
            elif isinstance(work, Lane):
                self._restart_sweep(work)
            else:
                self._queue.add(Priority.ASKED, [work])
        return [due - now for due, _ in self._retries if due > now]

    def _blocked(self, lane: Lane) -> bool:
        if seconds := lane.breaker.seconds_left:
            self._waits.append(seconds)
        return bool(seconds)

    def _prepare(self, lane: Lane) -> bool:
        try:
            lane.prepare(self._cache)
            lane.ready = True
        except OllamaFault as fault:
            lane.fail(fault)
        if lane.ready and lane is self.embedding:
            # The model may be another one by now, whose vectors have replaced ours.
            self._restart_sweep(lane)
        return True

    def _continue_sweep(self, lane: Lane) -> None:
        if lane.sweep is None:
            vectors = self._cache.vectors if lane is self.embedding else None
            lane.sweep = (
                embedding_sweep(self._index, vectors, self._report)
                if vectors
                else note_sweep(self._index, self._cache.notes, self._profile, self._report)
            )
        try:
            job = lane.background_job = lane.background_job or next(lane.sweep, None)
        except CodeChanged:
            job = None
        if job is None:
            lane.sweep = None
            self._unswept.discard(lane)
        elif self._run(lane, job) != "failed":
            lane.background_job = None

    def _run(self, lane: Lane, job: Job) -> Literal["over", "failed", "taken"]:
        # Not even a hash of unsaved text goes to disk.
        ledger = self._unsaved_ledger if isinstance(job, NoteJob) and not job.stored else self._cache.notes
        if self._already_done(ledger, job):
            return "over"
        try:
            question = job.question() if isinstance(job, NoteJob) else None
        except CodeChanged:
            return "over"
        if isinstance(job, NoteJob) and question is None:
            return "over"
        if not self._leases.take(ledger, job.key):
            return "taken"
        try:
            if not self._already_done(ledger, job):
                self._call_model(ledger, job, question)
        except OllamaFault as fault:
            lane.fail(fault)
            self._faults[job.key] += not isinstance(fault, ModelUnusable)
            if self._faults[job.key] < MAX_FAULTS_OF_A_JOB:
                return "failed"
            # The job itself may be the cause, and must not hold up the rest.
            self._drop(ledger, lane, job)
        finally:
            self._leases.release(ledger, job.key)
        del self._faults[job.key]
        return "over"

    def _already_done(self, ledger: BrainCache, job: Job) -> bool:
        if isinstance(job, NoteJob) and (note := ledger.notes([job.key])):
            self._deliver(job.kind, job.key, note[job.key], job.stored)
        return bool(ledger.settled([job.key]))

    def _call_model(self, ledger: BrainCache, job: Job, question: Question | None) -> None:
        self.state = "working"
        if not isinstance(job, NoteJob):
            self.embedding.embed(self._cache, job)
            self._recover(self.embedding)
        elif question and (note := self.writing.write(question, ledger.attempts(job.key))) is not None:
            ledger.add_note(job.key, job.kind, note)
            self._drops_in_a_row = 0
            self._recover(self.writing)
            self._deliver(job.kind, job.key, note, job.stored)
        else:
            self._drop(ledger, self.writing, job)
            self._drops_in_a_row += 1
            if self._drops_in_a_row >= MAX_DROPS_IN_A_ROW:
                self.writing.breaker.trip(f"The replies of {self._profile.model} are empty or off-topic.")

    def _drop(self, ledger: BrainCache, lane: Lane, job: Job) -> None:
        """The job may be tried again: soon at first, then ever more rarely."""
        attempts = ledger.attempts(job.key)
        retry_at = time.time() + FIRST_RETRY_SECONDS * 8 ** min(attempts, 7)
        ledger.add_dropped(job.key, attempts + 1, retry_at)
        if attempts < UNASKED_RETRIES:
            work = lane if job is lane.background_job else job
            self._retries = [*(retry for retry in self._retries if retry[1] is not work), (retry_at, work)]

    def _recover(self, lane: Lane) -> None:
        if lane.breaker.problem:
            lane.breaker.reset()
            # What was given up during the fault gets another turn.
            self._restart_sweep(lane)

    def _restart_sweep(self, lane: Lane) -> None:
        lane.sweep = lane.background_job = None
        self._unswept.add(lane)

    def _report(self, activity: str) -> None:
        self.activity = activity

    def _leave_background(self) -> None:
        if self._in_background and self._open_cache:
            self._leases.release(self._open_cache.notes, BACKGROUND)
        self._in_background = False

    def _close_cache(self) -> None:
        self.code_changed()
        self.embedding.ready = False
        if self._open_cache:
            self._open_cache.close()
        self._open_cache = None
