"""Brings the stored graph up to date with the disk.

An update is two transactions. The first stores new facts and marks the files that need resolving; workers can
then read those facts, and the second stores the edges. In a project with a framework, a third adds the wiring.
Nobody reads a graph that has marked files, so whoever finds some after a crash simply finishes the job.
"""

import marshal
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import apsw

from synapses.index.cache import database_path, database_to_start_from, remove_unused_databases, update_lock
from synapses.index.changes import changed_keys, readers_of
from synapses.index.discovery import Discovery
from synapses.index.jobs import PARSER_FAILED, Extracted, ExtractJob
from synapses.index.linking import Linking
from synapses.index.scanning import ScanJob, Scanning, ScanSetting
from synapses.index.stamps import UNSETTLED
from synapses.index.wiring import StoredWiring
from synapses.index.workers import WorkerDied, WorkerPool
from synapses.model.errors import UserError
from synapses.model.facts import EXISTS, Interface, Resolution, lookup_key
from synapses.model.faults import Fault
from synapses.model.graph import SourceFile
from synapses.model.wiring import Scan
from synapses.store.database import connect, discard_database, random_header_number, transaction
from synapses.store.graph_reader import GraphReader
from synapses.store.graph_writer import GraphWriter
from synapses.store.wiring_tables import WiringTables

if TYPE_CHECKING:
    from synapses.index.update_log import UpdateLog

T = TypeVar("T")

_RETRY_SECONDS = 60

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the files done and the files in all. A stage ends when the two are equal."""


class UpdateReport(NamedTuple):
    parsed: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    resolved: tuple[str, ...] = ()


class StoredGraph:
    def __init__(self, root: Path, workers: WorkerPool, progress: Progress | None) -> None:
        self.generation = -1
        self.files: dict[int, SourceFile] = {}
        self.ids: dict[str, int] = {}
        self._root = root
        self._workers = workers
        self._workers_hold_state = False
        self._linking = Linking()
        self._generation_with_same_interfaces = -1
        self._progress = progress or (lambda stage, done, total: None)
        self._stamps: dict[str, int] = {}
        self._checked: dict[str, int] | None = None
        self._linked: list[Path] = []
        self.path = database_path(root)
        self._failed: set[str] = set()
        """Files that were skipped for a reason that may pass, such as another program's lock."""
        self._retry_after = 0.0
        self._reader: GraphReader | None = None
        self._identity: tuple[int, int, int] | None = None

    @property
    def reader(self) -> GraphReader:
        assert self._reader, "the database is open only once `current` has run"
        return self._reader

    @contextmanager
    def current(self, discovery: Discovery, check_disk: bool) -> Iterator[UpdateReport]:
        """Updates the database if need be, then holds a snapshot of it that other processes cannot change."""
        if (linked := [folder for _, folder, _ in discovery.scope.links]) != self._linked:
            self.close()
            self._linked, self.path = linked, database_path(self._root, linked)
        report = UpdateReport()
        while True:
            if self._reader is None or self._is_replaced():
                self._open()
                check_disk = True
            stamps = discovery.scan() if check_disk else None
            with transaction(self.reader.connection, write=False):
                if self._is_replaced():
                    continue
                self._catch_up()
                is_whole = not self.reader.pending_files() and not WiringTables(self.reader.connection).is_out_of_date()
                if is_whole and (stamps is None or not self._differs(stamps, discovery)):
                    yield report
                    return
            try:
                with update_lock(self.path), self._stopping_used_workers():
                    if self._is_replaced():
                        continue
                    report = self._update(discovery, stamps)
            except (apsw.FullError, apsw.IOError, apsw.ReadOnlyError) as error:
                raise UserError(f"Cannot write the graph to {self.path.parent}: {error}. Is the disk full?") from error
            check_disk = False

    def discard(self) -> None:
        self.close()
        with update_lock(self.path):
            try:
                discard_database(self.path)
            except (OSError, apsw.Error) as error:
                raise UserError(
                    f"Cannot replace {self.path}: {error}. Close the other programs that run Synapses."
                ) from error

    def close(self) -> None:
        if self._reader:
            self._reader.connection.close()
        self._reader, self.generation, self._generation_with_same_interfaces = None, -1, -1

    def _open(self) -> None:
        self.close()
        with update_lock(self.path):
            if not self.path.exists():
                remove_unused_databases()
            if not self.path.exists() and (other := database_to_start_from(self._root)):
                self._copy_from(other)
            self._reader = GraphReader(connect(self.path))
            writer = GraphWriter(self._reader.connection)
            if not writer.has_schema():
                with transaction(self._reader.connection):
                    writer.create_schema()
                    self._reader.connection.pragma("user_version", random_header_number())
            self._identity = _identity(self.path, self._reader.connection)

    def _is_replaced(self) -> bool:
        return self._identity != _identity(self.path, self.reader.connection)

    def _copy_from(self, other: Path) -> None:
        with suppress(apsw.Error), connect(self.path).backup("main", connect(other), "main") as backup:
            backup.step()

    def _catch_up(self) -> None:
        if (generation := self.reader.generation()) != self.generation:
            files, stamps = self.reader.files(), self.reader.stamps()
            self.files, self.ids, self._failed, self._stamps = {}, {}, set(), stamps
            self._take_in(generation, files, [])

    def _take_in(self, generation: int, changed: list[SourceFile], removed: list[str]) -> None:
        if generation == self.generation:
            return
        if generation != self._generation_with_same_interfaces:
            self._linking.forget()
        # Earlier graphs hold the old dictionaries.
        files, ids = self.files.copy(), self.ids.copy()
        for path in removed:
            del files[ids.pop(path)]
        for file in changed:
            files[file.id], ids[file.path] = file, file.id
        self._failed.difference_update(removed, (file.path for file in changed))
        self._failed.update(file.path for file in changed if _may_pass(file))
        self.files, self.ids, self.generation = files, ids, generation

    def _differs(self, stamps: dict[str, int], discovery: Discovery) -> bool:
        if self._failed and time.monotonic() > self._retry_after:
            return True
        if stamps is self._checked and stamps is self._stamps:
            return False
        if stamps != self._stamps or UNSETTLED in stamps.values():
            return True
        if any(discovery.languages[file.path] != file.language for file in self.files.values()):
            return True
        self._stamps = self._checked = stamps
        return False

    def _update(self, discovery: Discovery, stamps: dict[str, int] | None) -> UpdateReport:
        connection = self.reader.connection
        writer = GraphWriter(connection)
        parsed: list[str] = []
        removed: list[str] = []
        with transaction(connection):
            generation = self.generation
            self._catch_up()
            if stamps is not None:
                if generation != self.generation:
                    # Another process worked while this one waited, and may have seen a later state of the disk.
                    stamps = discovery.scan()
                parsed, removed = self._store_facts(writer, discovery, stamps)
                stored_generation, stored = self.reader.generation(), self.reader.files(changed_since=self.generation)
        if stamps is not None:
            self._stamps = stamps
            self._take_in(stored_generation, stored, removed)
        with transaction(connection):
            self._catch_up()
            self._generation_with_same_interfaces = -1
            resolved, wiring = self.reader.pending_files(), StoredWiring(self.reader)
            if resolved:
                generation = writer.raise_generation()
                for file_id, resolution in self._tracked("Resolving", self._resolve(resolved), len(resolved)):
                    writer.remove_resolution(file_id)
                    writer.add_resolution(file_id, generation, resolution)
                    wiring.resolved(self.files[file_id], resolution)
                    for fault in resolution.faults:
                        self._log.fault(self.files[file_id].path, Fault(*fault))
                writer.create_indexes()
            wiring.all_resolved()
        if resolved:
            self.generation = generation
        if wiring.is_out_of_date():
            with transaction(connection):
                wired_generation = wiring.update(self.files, discovery, self._logged_scans)
            self.generation = wired_generation or self.generation
        report = UpdateReport(tuple(parsed), tuple(removed), tuple(self.files[file_id].path for file_id in resolved))
        if any(report):
            self._log.updated(*report)
        return report

    @cached_property
    def _log(self) -> "UpdateLog":
        # `logging` is slow to import, and a run with nothing to update is mostly start-up.
        from synapses.index.update_log import UpdateLog

        return UpdateLog()

    def _note_problems(self, writer: GraphWriter, job: ExtractJob, extracted: Extracted) -> None:
        if extracted.syntax_error_line:
            writer.add_syntax_error(job.file_id, extracted.syntax_error_line)
        if extracted.fault:
            self._log.fault(job.path, Fault(*extracted.fault))
        elif extracted.problem:
            self._log.skipped(job.path.lstrip("\0"), extracted.problem)

    def _store_facts(
        self, writer: GraphWriter, discovery: Discovery, stamps: dict[str, int]
    ) -> tuple[list[str], list[str]]:
        jobs = self._jobs(writer, discovery, stamps)
        removed = sorted(self.ids.keys() - stamps.keys())
        generation, keys, parsed = self.generation + 1, set(), []
        if not self.files:
            writer.expect_files(len(jobs))
        for path in removed:
            keys |= changed_keys(path, self._remove(writer, self.ids[path]), None)
        for job, extracted in zip(jobs, self._tracked("Parsing", self._workers.extract(jobs), len(jobs)), strict=True):
            old = self.files.get(job.file_id)
            file = extracted and SourceFile(job.file_id, job.path, job.language, extracted.digest, extracted.problem)
            if file and old and file.problem == old.problem == PARSER_FAILED:
                file = file._replace(digest=b"twice")
            if extracted is None or file is None or file == old:
                writer.set_stamps([(stamps[job.path], job.path)])
                continue
            if old and old.language != job.language:
                keys.add(lookup_key(job.path, EXISTS))
            if self.files:
                before = self._remove(writer, job.file_id) if old else None
                keys |= changed_keys(job.path, before, Interface(*marshal.loads(extracted.interface)))
            writer.add_file(
                file, stamps[job.path], generation, extracted.interface, extracted.sites, extracted.published
            )
            self._note_problems(writer, job, extracted)
            writer.add_nodes(extracted.nodes, extracted.documents)
            writer.mark_pending([job.file_id])
            parsed.append(job.path)
        if parsed or removed:
            writer.mark_pending(readers_of(keys, self.reader.lookups()))
            StoredWiring(self.reader).facts_changed(keys, [self.files[self.ids[path]] for path in removed])
            writer.raise_generation()
            self._generation_with_same_interfaces = generation if self.files and not keys else -1
        return [path for path in parsed if not path.startswith("\0")], removed

    def _jobs(self, writer: GraphWriter, discovery: Discovery, stamps: dict[str, int]) -> list[ExtractJob]:
        jobs, last_id = [], writer.last_file_id()
        retried = self._failed if time.monotonic() > self._retry_after else set()
        if retried:
            self._retry_after = time.monotonic() + _RETRY_SECONDS
        for path, stamp in stamps.items():
            language, old = discovery.languages[path], self.files.get(self.ids.get(path, 0))
            if old is None:
                last_id += 1
                jobs.append(ExtractJob(last_id, path, discovery.locate(path), language, b""))
            elif stamp == UNSETTLED or stamp != self._stamps[path] or language != old.language or path in retried:
                jobs.append(ExtractJob(old.id, path, discovery.locate(path), language, old.digest))
        return sorted(jobs)

    def _remove(self, writer: GraphWriter, file_id: int) -> Interface:
        interface = self.reader.interface(file_id)
        writer.remove_file(file_id, interface.published)
        return interface

    def _resolve(self, file_ids: list[int]) -> Iterator[tuple[int, Resolution]]:
        left = dict.fromkeys(file_ids)
        if self._workers.worth_it_for(len(file_ids) // 2):
            # Whatever killed a worker will either not happen here, or happen with an error that names it.
            with suppress(WorkerDied):
                self._workers_hold_state = True
                for file_id, resolution in self._workers.resolve(str(self.path), file_ids):
                    del left[file_id]
                    yield file_id, resolution
        for file_id in left:
            if self._workers.closed:
                raise UserError("Synapses is shutting down.")
            yield file_id, self._linking.link(file_id, self.reader, self.files)

    def _logged_scans(self, setting: ScanSetting, work: list[ScanJob]) -> Iterator[Scan]:
        for (path, _), scan in zip(work, self._scan(setting, work), strict=True):
            for fault in scan.faults:
                self._log.fault(path, Fault(*fault))
            yield scan

    def _scan(self, setting: ScanSetting, work: list[ScanJob]) -> Iterator[Scan]:
        if self._workers_hold_state or self._workers.worth_it_for(len(work) // 4):
            with suppress(WorkerDied):
                self._workers_hold_state = True
                return self._workers.scan(str(self.path), setting, work)
        return Scanning(setting, self._linking, self.reader, self.files).scan(work)

    @contextmanager
    def _stopping_used_workers(self) -> Iterator[None]:
        """One that has resolved or scanned remembers this state of the code, and so cannot serve the next."""
        self._workers_hold_state = False
        try:
            yield
        finally:
            if self._workers_hold_state:
                self._workers.shrink(0)

    def _tracked(self, stage: str, results: Iterable[T], total: int) -> Iterator[T]:
        for done, result in enumerate(results, 1):
            self._progress(stage, done, total)
            yield result


def _may_pass(file: SourceFile) -> bool:
    """A parser that fails twice on one text is not tried again: each try could take its whole time limit."""
    return file.problem.startswith("unreadable") or (
        not file.digest and (file.problem == PARSER_FAILED or "grammar cannot be loaded" in file.problem)
    )


def _identity(path: Path, connection: apsw.Connection) -> tuple[int, int, int] | None:
    """Tells when the cache was deleted, or rebuilt by another process, which on Windows keeps the file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino, connection.pragma("user_version")
