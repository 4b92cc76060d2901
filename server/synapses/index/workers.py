"""Worker processes. A grammar can hang or crash, so parsing never happens in the process that serves."""

import os
import queue
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, TypeVar

from synapses.index import jobs
from synapses.index.jobs import Extracted, ExtractJob
from synapses.index.scanning import ScanJob, ScanSetting
from synapses.model.errors import UserError
from synapses.model.facts import Resolution
from synapses.model.wiring import Scan

MAX_WORKERS = 8
_BATCH = 12
# A worker costs 50 ms and 25 MB, which a few files do not repay.
_FILES_PER_WORKER = 30
_BATCHES_AHEAD_PER_WORKER = 6
# Isolated, so that a project's own `json.py` is never imported; it gets this process's import path instead.
_START = "import sys; sys.path[:] = sys.argv[1:]; from synapses.index.worker import main; main()"

Job = TypeVar("Job")
Row = Any
"""The fields of one result, as they came through the pipe. The caller names them at once."""
Rows = list[Row]
_Reply = queue.SimpleQueue[Rows | Exception]


class WorkerDied(Exception):
    pass


class WorkerPool:
    def __init__(self) -> None:
        self._workers: list[_Worker] = []
        self.closed = False

    def extract(self, work: Sequence[ExtractJob]) -> Iterator[Extracted | None]:
        """The results in order; None for a file whose digest is unchanged."""
        for result in self._in_order(self._extract, work):
            yield result and Extracted(*result)

    def resolve(self, database: str, file_ids: Sequence[int]) -> Iterator[tuple[int, Resolution]]:
        """The results in any order, each with its file. Raises WorkerDied."""
        rows = self._by_stretch(lambda worker, batch: worker.ask(jobs.RESOLVE, (database, batch)), file_ids)
        return ((file_id, Resolution(*row)) for file_id, row in rows)

    def scan(self, database: str, setting: ScanSetting, work: Sequence[ScanJob]) -> Iterator[Scan]:
        """The results in order. Raises WorkerDied."""
        fields = tuple(setting)
        rows = dict(self._by_stretch(lambda worker, batch: worker.ask(jobs.SCAN, (database, fields, batch)), work))
        return (Scan(*rows[job]) for job in work)

    def worth_it_for(self, files: int) -> bool:
        return _pool_size(files) > 1

    def shrink(self, keep: int) -> None:
        while len(self._workers) > keep:
            self._workers.pop().stop()

    def close(self) -> None:
        self.closed = True
        self.shrink(0)

    def _extract(self, worker: "_Worker", batch: Sequence[ExtractJob]) -> Rows:
        try:
            return worker.ask(jobs.EXTRACT, [tuple(job) for job in batch])
        except WorkerDied:
            if len(batch) > 1:
                return [result for job in batch for result in self._extract(worker, [job])]
            # Only a worker that was stopped from outside fails on no input, and that is not the file's fault.
            if self.closed or not batch:
                raise UserError("A worker process stopped, or could not start.") from None
            self._extract(worker, [])
            return [tuple(jobs.skipped(jobs.PARSER_FAILED))]

    def _workers_for(self, files: int) -> list["_Worker"]:
        if self.closed:
            raise UserError("Synapses is shutting down.")
        count = _pool_size(files) if files else 0
        self._workers += [_Worker() for _ in range(count - len(self._workers))]
        return self._workers[:count]

    def _in_order(self, run: Callable[["_Worker", Sequence[Job]], Rows], work: Sequence[Job]) -> Iterator[Row]:
        workers = self._workers_for(len(work))
        if len(workers) == 1:
            for batch in _batches(work, _BATCH):
                yield from run(workers[0], batch)
            return
        todo: queue.SimpleQueue[tuple[Sequence[Job], _Reply] | None] = queue.SimpleQueue()

        def serve(worker: _Worker) -> None:
            for batch, reply in iter(todo.get, None):
                try:
                    reply.put(run(worker, batch))
                except Exception as error:
                    reply.put(error)

        threads = [threading.Thread(target=serve, args=(worker,), daemon=True) for worker in workers]
        for thread in threads:
            thread.start()
        # Only a few batches are out at a time, so that results do not pile up in memory behind a slow one.
        waiting: deque[_Reply] = deque()
        try:
            for batch in _batches(work, _shared_batch_size(work)):
                waiting.append(queue.SimpleQueue())
                todo.put((batch, waiting[-1]))
                if len(waiting) > _BATCHES_AHEAD_PER_WORKER * len(workers):
                    yield from _checked(waiting.popleft().get())
            while waiting:
                yield from _checked(waiting.popleft().get())
        finally:
            for _ in threads:
                todo.put(None)
            if waiting:
                self.shrink(0)

    def _by_stretch(
        self, run: Callable[["_Worker", Sequence[Job]], Rows], work: Sequence[Job]
    ) -> Iterator[tuple[Job, Row]]:
        """Neighbouring files use the same definitions, so each worker gets one stretch of them, and loads fewer."""
        workers, batches = self._workers_for(len(work)), _batches(work, _shared_batch_size(work))
        ends = [len(batches) * number // len(workers) for number in range(len(workers) + 1)]
        stretches = [deque(batches[start:end]) for start, end in pairwise(ends)]
        replies: queue.SimpleQueue[tuple[Sequence[Job], Rows | Exception]] = queue.SimpleQueue()
        # Only a few batches are out at a time, so that results do not pile up in memory.
        room, taking = threading.Semaphore(_BATCHES_AHEAD_PER_WORKER * len(workers)), threading.Lock()

        def next_batch(own: deque[Sequence[Job]]) -> Sequence[Job]:
            room.acquire()
            with taking:
                longest = max(stretches, key=len)
                return own.popleft() if own else longest.pop() if longest else ()

        def serve(worker: _Worker, own: deque[Sequence[Job]]) -> None:
            while batch := next_batch(own):
                try:
                    replies.put((batch, run(worker, batch)))
                except Exception as error:
                    replies.put((batch, error))
                    return

        for worker, own in zip(workers, stretches, strict=True):
            threading.Thread(target=serve, args=(worker, own), daemon=True).start()
        missing = len(batches)
        try:
            while missing:
                batch, rows = replies.get()
                room.release()
                yield from zip(batch, _checked(rows), strict=True)
                missing -= 1
        finally:
            with taking:
                for stretch in stretches:
                    stretch.clear()
            room.release(len(workers))
            if missing:
                self.shrink(0)


class _Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._retired = False

    def ask(self, action: str, payload: object) -> Rows:
        if self._retired:
            raise WorkerDied
        if self._process is None or self._process.poll() is not None:
            self._process = subprocess.Popen(
                [
                    sys.executable,
                    "-I",
                    "-S",
                    f"-Xutf8={sys.flags.utf8_mode}",
                    "-c",
                    _START,
                    *filter(os.path.isabs, sys.path),
                ],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        process = self._process
        assert process.stdin
        assert process.stdout
        try:
            jobs.send(process.stdin, (action, payload))
            rows: Rows = jobs.receive(process.stdout)
            return rows
        except (EOFError, OSError, ValueError):
            process.kill()
            process.wait()
            raise WorkerDied from None

    def stop(self) -> None:
        self._retired = True
        if self._process:
            self._process.kill()
            self._process.wait()


def _pool_size(files: int) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MAX_WORKERS, files // _FILES_PER_WORKER + 1)


def _shared_batch_size(work: Sequence[object]) -> int:
    return min(_BATCH, len(work) // 32 + 1)


def _batches(work: Sequence[Job], size: int) -> list[Sequence[Job]]:
    return [work[start : start + size] for start in range(0, len(work), size)]


def _checked(result: Rows | Exception) -> Rows:
    if isinstance(result, Exception):
        raise result
    return result
