"""The knowledge database's file. It is made when first written, and never replaced because it looks wrong."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import apsw

from synapses.knowledge.store.files import (
    copy_aside,
    copy_database,
    exclusive_draft,
    is_on_a_share,
    move_aside,
    name_aside,
    open_read_only,
)
from synapses.knowledge.store.lazy_connection import DatabaseFile, LazyConnection, file_at
from synapses.knowledge.store.schema import APPLICATION_ID, MIGRATIONS
from synapses.model.errors import UserError
from synapses.store.database import BUSY_MILLISECONDS, emptied_in_place, transaction

T = TypeVar("T")

_BOOKKEEPING_MILLISECONDS = 50
_DAMAGE = (apsw.CorruptError, apsw.NotADBError, apsw.SQLError, UnicodeDecodeError)


class KnowledgeDatabase:
    """Safe to use from any thread. Readers have their own connection, so that they never wait for a writer."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.problem = ""
        """Why the latest read gave nothing, or that an earlier one found damage. Else empty."""
        self.listeners: list[Callable[[], None]] = []
        self._reader = LazyConnection(self._open_reader)
        self._writer = LazyConnection(self._open_writer)
        self._writing_thread: int | None = None
        self._damaged_contents: tuple[DatabaseFile | None, int] | None = None

    def settle(self, *, thoroughly: bool = False) -> None:
        """Called before each transaction. A subclass may change `path`, or put a database there."""

    def has_moved(self) -> bool:
        """Whether `settle` would change `path`."""
        return False

    def written(self) -> None:
        """Called after each durable write."""

    def exists(self) -> bool:
        """Whether there is anything to read. True after a failure too, so that reading reports it."""
        try:
            self._settle_outside_a_write()
            return self._file() is not None
        except (UserError, OSError):
            return True

    @contextmanager
    def reading(self) -> Iterator[apsw.Connection]:
        """One consistent state. With no database, that of an empty one."""
        self._settle_outside_a_write()
        with self._explaining_failures(), self._reader.lock:
            connection = self._reader.to(self._file())
            if connection.in_transaction:
                yield connection
                return
            with transaction(connection, write=False):
                _refuse_newer(connection, self.path)
                yield connection

    def try_read(self, read: Callable[[apsw.Connection], T], otherwise: T | None = None) -> T:
        """For answers that knowledge only adds to: a failure is left in `problem`, and an empty database is read."""
        contents = None
        try:
            with self.reading() as connection:
                # A restore changes one or the other.
                contents = self._file(), connection.pragma("schema_version")
                # Damage to one table must not be hidden by a later read of another.
                self.problem = self.problem if self._damaged_contents == contents else ""
                return read(connection)
        except UserError as error:
            self.problem = str(error)
            if isinstance(error.__cause__, apsw.CorruptError):
                self._damaged_contents = contents
            if otherwise is not None:
                return otherwise
            with closing(self._open_reader(None)) as empty:
                return read(empty)

    @contextmanager
    def writing(self, *, durable: bool = True, patience: int = BUSY_MILLISECONDS) -> Iterator[apsw.Connection]:
        """One transaction. Any commit survives a killed process; a durable one also a power cut and a lost clone."""
        self.settle(thoroughly=durable)
        with self._explaining_failures():
            if not self._writer.lock.acquire(timeout=patience / 1000):
                raise apsw.BusyError
            try:
                if self._file() is None:
                    self.start_from(None)
                connection = self._writer.to(file := self._file())
                connection.set_busy_timeout(patience)
                connection.pragma("synchronous", "full" if durable else "normal")
                with transaction(connection):
                    self._writing_thread = threading.get_ident()
                    _refuse_newer(connection, self.path)
                    yield connection
                    if durable and (self.has_moved() or self._file() != file):
                        raise UserError("The project's folder changed during the write. Nothing was saved; try again.")
            finally:
                self._writing_thread = None
                self._writer.lock.release()
        if durable:
            self.written()
        self.notify()

    def try_write(self, write: Callable[[apsw.Connection], object], *, create: bool = False) -> bool:
        """For bookkeeping, which must neither fail an answer nor hold it up. Says whether it was written."""
        if self._writing_thread == threading.get_ident() or not (create or self.exists()):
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
            self._writer.to(self._file()).pragma("wal_checkpoint", "truncate")

    def notify(self) -> None:
        for listener in self.listeners:
            listener()

    def revision(self) -> object:
        """A value that differs after any process has written."""
        unreadable: object = "unreadable"
        return self.try_read(lambda connection: (self._file(), connection.pragma("data_version")), unreadable)

    def check(self) -> str:
        """Reads every page. Says what is wrong and what to do; nothing if all is well."""
        self.try_read(_require_intact)
        return self.problem

    def start_from(self, source: Path | None) -> None:
        """Makes the database, unless there is one. It is built elsewhere, so a file in its place is always whole."""
        with self._explaining_failures(), exclusive_draft(self.path) as draft:
            if self._file() is None:
                _build(draft, source)
                move_aside(self.path)
                os.replace(draft, self.path)

    def replace_with(self, source: Path) -> Path | None:
        """Starts again from a copy of `source`. Returns where the present database has been put."""
        is_sound = self._file() is not None and not self.check()
        with self._explaining_failures(), self._writer.lock, exclusive_draft(self.path) as draft:
            if not is_sound:
                _build(draft, source)
                self._close_connections()
                return _replace_damaged(self.path, draft)
            # Written in place, because Windows cannot rename a file that another process has open.
            connection = self._writer.to(self._file())
            _build(draft, source, connection.pragma("page_size"))
            copy_database(self.path, kept := name_aside(self.path))
            _overwrite(connection, draft)
            return kept

    def rescue(self, keep: Callable[[apsw.Connection], None]) -> bool:
        """If the file that was last written has been deleted, `keep` is given the connection that can still read it."""
        with self._explaining_failures(), self._writer.lock:
            connection = self._writer.to_deleted_file()
            if connection:
                keep(connection)
            return connection is not None

    def close(self) -> None:
        self._close_connections()

    def _close_connections(self) -> None:
        # The writer goes last, because only it can fold the log into the file.
        self._reader.close()
        self._writer.close()

    def _settle_outside_a_write(self) -> None:
        """Settling may write, and would wait for this thread's own transaction."""
        if self._writing_thread != threading.get_ident():
            self.settle()

    def _file(self) -> DatabaseFile | None:
        return file_at(self.path)

    def _open_reader(self, file: DatabaseFile | None) -> apsw.Connection:
        if file is None:
            connection = apsw.Connection(":memory:")
            _migrate(connection)
            return connection
        if _version(file.path) < len(MIGRATIONS):
            with self._writer.lock:
                self._writer.to(file)
        return open_read_only(file.path)

    def _open_writer(self, file: DatabaseFile | None) -> apsw.Connection:
        path = file.path if file else self.path
        version = _version(path, thorough=True)
        if version < len(MIGRATIONS):
            with exclusive_draft(path) as draft:
                if not (kept := path.with_name(f"{path.stem}.version-{version}.sqlite")).exists():
                    copy_database(path, draft)
                    os.replace(draft, kept)
        connection = apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READWRITE)
        connection.set_busy_timeout(BUSY_MILLISECONDS)
        connection.pragma("secure_delete", "on")
        if is_on_a_share(path):
            # That needs the database to itself, and is tried again by the next process.
            with suppress(apsw.BusyError):
                connection.pragma("journal_mode", "delete")
        if version < len(MIGRATIONS):
            _migrate(connection)
        return connection

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        with explaining_failures(self.path):
            try:
                yield
            except _DAMAGE:
                # On Windows an open file could not be moved aside.
                self._reader.close_if_idle()
                self._writer.close_if_idle()
                raise


@contextmanager
def explaining_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise UserError(
            f"The knowledge database {path} is damaged ({error}). It has not been changed. "
            "Run `synapses knowledge restore` to move it aside and go on from the latest snapshot."
        ) from error
    except apsw.BusyError as error:
        raise UserError(f"Another process keeps {path} locked. Nothing was saved; try again.") from error
    except (apsw.FullError, apsw.IOError, apsw.CantOpenError, apsw.ReadOnlyError, OSError) as error:
        raise UserError(
            f"Cannot use the knowledge database {path}: {error}. Nothing was saved, and what it held is "
            "intact. Free some disk space or check the folder's permissions, then try again."
        ) from error
    except UnicodeEncodeError as error:
        raise UserError("The text holds half of a surrogate pair, so it is not valid Unicode.") from error


@contextmanager
def reading_copy(path: Path) -> Iterator[apsw.Connection]:
    """Reads a snapshot, or another database, without changing it."""
    with _explaining_a_bad_copy(path), closing(open_read_only(path)) as connection:
        if _checked_version(connection, path) < len(MIGRATIONS):
            with closing(apsw.Connection(":memory:")) as migrated:
                with migrated.backup("main", connection, "main") as backup:
                    backup.step()
                _migrate(migrated)
                yield migrated
            return
        with transaction(connection, write=False):
            yield connection


@contextmanager
def _explaining_a_bad_copy(path: Path) -> Iterator[None]:
    with explaining_failures(path):
        try:
            yield
        except _DAMAGE as error:
            raise UserError(
                f"Knowledge cannot be restored from {path}: it is damaged, or is not a knowledge database. "
                "Nothing was changed. Move it away to go on without it."
            ) from error


def _build(draft: Path, source: Path | None, page_size: int | None = None) -> None:
    if source:
        with _explaining_a_bad_copy(source):
            _version(source)
            copy_database(source, draft)
    with closing(apsw.Connection(str(draft))) as connection:
        _migrate(connection)
        if page_size:
            connection.pragma("page_size", page_size)
            connection.execute("VACUUM")
        elif not is_on_a_share(draft):
            connection.pragma("journal_mode", "wal")


def _overwrite(connection: apsw.Connection, draft: Path) -> None:
    with closing(apsw.Connection(str(draft))) as fresh, connection.backup("main", fresh, "main") as backup:
        backup.step()


def _replace_damaged(path: Path, draft: Path) -> Path | None:
    """Returns where the damaged file now is."""
    try:
        aside = move_aside(path)
    except PermissionError:
        # Windows cannot rename a file that another process has open.
        aside = copy_aside(path)
        try:
            with closing(emptied_in_place(path)) as connection:
                _overwrite(connection, draft)
        except apsw.Error as error:
            raise UserError(
                f"Cannot replace {path}: {error}. If an editor or an agent has this project open, close it and try "
                f"again. A copy of it is in {aside}."
            ) from error
    else:
        os.replace(draft, path)
    return aside


def _version(path: Path, *, thorough: bool = False) -> int:
    """Looks without the power to write, so that a file that is refused stays as it was."""
    with closing(open_read_only(path)) as connection:
        version = _checked_version(connection, path)
        if thorough:
            _require_intact(connection)
        return version


def _checked_version(connection: apsw.Connection, path: Path) -> int:
    if connection.pragma("application_id") != APPLICATION_ID:
        raise apsw.NotADBError("it is empty, or is not a knowledge database")
    _refuse_newer(connection, path)
    return int(connection.pragma("user_version"))


def _refuse_newer(connection: apsw.Connection, path: Path) -> None:
    if (version := connection.pragma("user_version")) > len(MIGRATIONS):
        raise UserError(
            f"The knowledge database {path} was written by a newer Synapses (schema {version}; this one "
            f"reads up to {len(MIGRATIONS)}). It has not been changed. Upgrade Synapses."
        )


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
