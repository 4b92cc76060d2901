"""Worker processes. A grammar can hang or crash, so parsing never happens in the process that serves."""

import os
import queue
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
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
        for result in self._map(self._extract, work, _BATCH):
            yield result and Extracted(*result)

    def resolve(self, database: str, file_ids: Sequence[int]) -> Iterator[Resolution]:
        """The results in order. Raises WorkerDied."""
        for result in self._map(lambda worker, batch: worker.ask(jobs.RESOLVE, (database, batch)), file_ids, _BATCH):
            yield Resolution(*result)

    def scan(self, database: str, setting: ScanSetting, work: Sequence[ScanJob]) -> Iterator[Scan]:
        """The results in order. Raises WorkerDied."""
        for result in self._map(
            lambda worker, batch: worker.ask(jobs.SCAN, (database, tuple(setting), batch)), work, _BATCH
        ):
            yield Scan(*result)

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

    def _map(self, run: Callable[["_Worker", Sequence[Job]], Rows], work: Sequence[Job], size: int) -> Iterator[Row]:
        if self.closed:
            raise UserError("Synapses is shutting down.")
        count = _pool_size(len(work)) if work else 0
        self._workers += [_Worker() for _ in range(count - len(self._workers))]
        if count == 1:
            for start in range(0, len(work), size):
                yield from run(self._workers[0], work[start : start + size])
            return
        size = min(size, len(work) // 32 + 1)
        todo: queue.SimpleQueue[tuple[Sequence[Job], _Reply] | None] = queue.SimpleQueue()

        def serve(worker: _Worker) -> None:
            for batch, reply in iter(todo.get, None):
                try:
                    reply.put(run(worker, batch))
                except Exception as error:
                    reply.put(error)

        threads = [threading.Thread(target=serve, args=(worker,), daemon=True) for worker in self._workers[:count]]
        for thread in threads:
            thread.start()
        # Only a few batches are out at a time, so that results do not pile up in memory behind a slow one.
        waiting: deque[_Reply] = deque()
        try:
            for start in range(0, len(work), size):
                waiting.append(queue.SimpleQueue())
                todo.put((work[start : start + size], waiting[-1]))
                if len(waiting) > _BATCHES_AHEAD_PER_WORKER * count:
                    yield from _result(waiting.popleft())
            while waiting:
                yield from _result(waiting.popleft())
        finally:
            for _ in threads:
                todo.put(None)
            if waiting:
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
                [sys.executable, "-I", "-S", "-c", _START, *filter(os.path.isabs, sys.path)],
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


def _result(reply: _Reply) -> Rows:
    result = reply.get()
    if isinstance(result, Exception):
        raise result
    return result
