"""The knowledge database's file. It is made when first written, and never replaced because it looks wrong."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Protocol, TypeVar

import apsw

from synapses.knowledge.store.schema import APPLICATION_ID, MIGRATIONS
from synapses.model.errors import UserError
from synapses.store.database import BUSY_MILLISECONDS, remove_database, transaction

T = TypeVar("T")

_BOOKKEEPING_MILLISECONDS = 50


class Backups(Protocol):
    def seed(self) -> Path | None:
        """A database to start from when there is none."""

    def written(self) -> None:
        """Called after each durable write."""

    def flush(self) -> None: ...


class KnowledgeDatabase:
    """Safe to use from any thread. Readers have their own connection, so that they never wait for a writer."""

    def __init__(self, path: Path, backups: Backups | None = None) -> None:
        self.path = path
        self.problem = ""
        """Why the latest read gave nothing; empty if it worked."""
        self.listeners: list[Callable[[], None]] = []
        self._backups = backups
        self._reader = _Connection(self._open_reader)
        self._writer = _Connection(self._open_writer)

    def exists(self) -> bool:
        """Whether there is anything to read, here or in a snapshot."""
        return self._identity() is not None or bool(self._backups and self._backups.seed())

    @contextmanager
    def reading(self) -> Iterator[apsw.Connection]:
        """One consistent state. With no database, that of an empty one."""
        with self._explaining_failures(), self._reader.lock:
            if self._identity() is None and self.exists():
                self._create()
            connection = self._reader.to(self._identity())
            if connection.in_transaction:
                yield connection
                return
            with transaction(connection, write=False):
                self._refuse_newer(connection)
                yield connection

    def try_read(self, read: Callable[[apsw.Connection], T], otherwise: T | None = None) -> T:
        """For answers that knowledge only adds to: a failure is left in `problem`, and an empty database is read."""
        try:
            with self.reading() as connection:
                self.problem = ""
                return read(connection)
        except UserError as error:
            self.problem = str(error)
            if otherwise is not None:
                return otherwise
            with closing(self._open_reader(None)) as empty:
                return read(empty)

    @contextmanager
    def writing(self, *, durable: bool = True, patience: int = BUSY_MILLISECONDS) -> Iterator[apsw.Connection]:
        """One transaction. Any commit survives a killed process; a durable one also a power cut and a lost clone."""
        with self._explaining_failures():
            if not self._writer.lock.acquire(timeout=patience / 1000):
                raise apsw.BusyError
            try:
                if self._identity() is None:
                    self._create()
                connection = self._writer.to(self._identity())
                connection.set_busy_timeout(patience)
                connection.pragma("synchronous", "full" if durable else "normal")
                with transaction(connection):
                    self._refuse_newer(connection)
                    yield connection
            finally:
                self._writer.lock.release()
        if durable and self._backups:
            self._backups.written()
        self.notify()

    def try_write(self, write: Callable[[apsw.Connection], object], *, create: bool = False) -> bool:
        """For bookkeeping, which must neither fail an answer nor hold it up. Says whether it was written."""
        if not create and self._identity() is None:
            return False
        try:
            with self.writing(durable=False, patience=_BOOKKEEPING_MILLISECONDS) as connection:
                write(connection)
        except UserError:
            return False
        return True

    def empty_log(self) -> None:
        """The log holds old pages, and so deleted text, for as long as any process has the database open."""
        with self._explaining_failures(), self._writer.lock:
            self._writer.to(self._identity()).pragma("wal_checkpoint", "truncate")

    def notify(self) -> None:
        for listener in self.listeners:
            listener()

    def revision(self) -> object:
        """A value that differs after any process has written."""
        return self._identity(), self.try_read(lambda connection: connection.pragma("data_version"))

    def check(self) -> str:
        """Reads every page. Says what is wrong and what to do; nothing if all is well."""
        self.try_read(_require_intact)
        return self.problem

    def replace_with(self, source: Path) -> Path | None:
        """Starts again from a copy of `source`. The present database is moved aside, and its new path returned."""
        with self._explaining_failures(), self._reader.lock, self._writer.lock:
            self._reader.close()
            self._writer.close()
            return self._create(source)

    def close(self) -> None:
        if self._backups:
            self._backups.flush()
        # The writer goes last, because only it can fold the log into the file.
        self._reader.close()
        self._writer.close()

    def _identity(self) -> int | None:
        """Tells this file from another that has taken its place."""
        try:
            return os.stat(self.path).st_ino
        except OSError:
            return None

    def _create(self, source: Path | None = None) -> Path | None:
        """Builds the file elsewhere and renames it, so that a file in its place is always a whole database."""
        with exclusive_draft(self.path) as draft:
            if source is None and self._identity() is not None:
                return None
            if seed := source or (self._backups and self._backups.seed()):
                try:
                    copy_database(seed, draft)
                except (apsw.CorruptError, apsw.NotADBError) as error:
                    raise UserError(
                        f"Knowledge cannot be restored from {seed}: it is damaged, or is not a knowledge database. "
                        "Nothing was changed. Move it away to go on without it."
                    ) from error
            with closing(apsw.Connection(str(draft))) as connection:
                _migrate(connection)
                connection.pragma("journal_mode", "wal")
            aside = self._move_aside()
            os.replace(draft, self.path)
            return aside

    def _move_aside(self) -> Path | None:
        """The log goes with its database: left behind, it would be applied to the new one."""
        present = [suffix for suffix in ("", "-wal", "-shm") if os.path.exists(f"{self.path}{suffix}")]
        aside = self.path.with_name(f"{self.path.stem}.replaced-{os.urandom(4).hex()}.sqlite")
        for suffix in present:
            os.replace(f"{self.path}{suffix}", f"{aside}{suffix}")
        return aside if "" in present else None

    def _open_reader(self, identity: int | None) -> apsw.Connection:
        if identity is None:
            connection = apsw.Connection(":memory:")
            _migrate(connection)
            return connection
        if self._version() < len(MIGRATIONS):
            with self._writer.lock:
                self._writer.to(identity)
        return open_read_only(self.path)

    def _open_writer(self, identity: int | None) -> apsw.Connection:
        version = self._version(thorough=True)
        if version < len(MIGRATIONS):
            with exclusive_draft(self.path) as draft:
                if not (kept := self.path.with_name(f"{self.path.stem}.version-{version}.sqlite")).exists():
                    copy_database(self.path, draft)
                    os.replace(draft, kept)
        connection = apsw.Connection(str(self.path), flags=apsw.SQLITE_OPEN_READWRITE)
        connection.set_busy_timeout(BUSY_MILLISECONDS)
        connection.pragma("journal_mode", "wal")
        connection.pragma("secure_delete", "on")
        if version < len(MIGRATIONS):
            _migrate(connection)
        return connection

    def _version(self, *, thorough: bool = False) -> int:
        """Looks without the power to write, so that a file that is refused stays as it was."""
        with closing(open_read_only(self.path)) as connection:
            if connection.pragma("application_id") != APPLICATION_ID:
                raise apsw.NotADBError("it is empty, or is not a knowledge database")
            self._refuse_newer(connection)
            if thorough:
                _require_intact(connection)
            return int(connection.pragma("user_version"))

    def _refuse_newer(self, connection: apsw.Connection) -> None:
        if (version := connection.pragma("user_version")) > len(MIGRATIONS):
            raise UserError(
                f"The knowledge database {self.path} was written by a newer Synapses (schema {version}; this one "
                f"reads up to {len(MIGRATIONS)}). It has not been changed. Upgrade Synapses."
            )

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except (apsw.CorruptError, apsw.NotADBError, apsw.SQLError, UnicodeDecodeError) as error:
            raise UserError(
                f"The knowledge database {self.path} is damaged ({error}). It has not been changed. "
                "Run `synapses knowledge restore` to move it aside and go on from the latest snapshot."
            ) from error
        except apsw.BusyError as error:
            raise UserError(f"Another process keeps {self.path} locked. Nothing was saved; try again.") from error
        except (apsw.FullError, apsw.IOError, apsw.CantOpenError, apsw.ReadOnlyError, OSError) as error:
            raise UserError(
                f"Cannot use the knowledge database {self.path}: {error}. Nothing was saved, and what it held is "
                "intact. Free some disk space or check the folder's permissions, then try again."
            ) from error
        except UnicodeEncodeError as error:
            raise UserError("The text holds half of a surrogate pair, so it is not valid Unicode.") from error


def open_read_only(path: Path) -> apsw.Connection:
    # A reader of a WAL database makes files beside it. Where it cannot, nobody of ours is writing either.
    frozen = not os.access(path.parent, os.W_OK) and not os.path.exists(f"{path}-wal")
    uri = path.absolute().as_uri() + "?immutable=1" * frozen
    connection = apsw.Connection(uri, flags=apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI)
    connection.set_busy_timeout(BUSY_MILLISECONDS)
    return connection


def copy_database(source: Path, destination: Path) -> None:
    """A consistent copy, on disk when this returns. It reads every row, so a damaged source fails."""
    with closing(open_read_only(source)) as connection:
        if connection.pragma("application_id") != APPLICATION_ID:
            raise apsw.NotADBError
        connection.execute("VACUUM INTO ?", (str(destination.absolute()),))
    with open(destination, "rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def exclusive_draft(path: Path) -> Iterator[Path]:
    """A free name beside `path`, for one process at a time. What a killed holder left there is cleared away."""
    from filelock import FileLock

    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    draft = path.with_suffix(".draft")

    with FileLock(path.with_suffix(".lock"), timeout=BUSY_MILLISECONDS / 1000):
        remove_database(draft)
        try:
            yield draft
        finally:
            with suppress(OSError):
                remove_database(draft)


class _Connection:
    """A connection that is opened when it is needed, and again when the file has been replaced."""

    def __init__(self, open_connection: Callable[[int | None], apsw.Connection]) -> None:
        self.lock = threading.RLock()
        self._open = open_connection
        self._connection: apsw.Connection | None = None
        self._identity: int | None = None

    def to(self, identity: int | None) -> apsw.Connection:
        if self._connection is None or (identity != self._identity and not self._connection.in_transaction):
            self.close()
            self._connection, self._identity = self._open(identity), identity
        return self._connection

    def close(self) -> None:
        with self.lock:
            if self._connection:
                self._connection.close(force=True)
            self._connection = None


def _migrate(connection: apsw.Connection) -> None:
    with transaction(connection):
        version = connection.pragma("user_version")
        for number, step in enumerate(MIGRATIONS[version:], version + 1):
            connection.execute(step)
            connection.pragma("user_version", number)
        connection.pragma("application_id", APPLICATION_ID)


def _require_intact(connection: apsw.Connection) -> None:
    if (verdict := connection.execute("PRAGMA quick_check(1)").get) != "ok":
        raise apsw.CorruptError(" ".join(verdict.split()))
