"""The files of knowledge databases and their snapshots: opening, copying and moving them without harm."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath
from urllib.parse import quote

import apsw

from synapses.knowledge.store.schema import APPLICATION_ID
from synapses.store.database import BUSY_MILLISECONDS, remove_database

_NETWORK_FILE_SYSTEMS = re.compile(r"nfs\d?|cifs|smb\w*|afpfs|webdav|9p|drvfs|vboxsf|fuse\.sshfs")
_WSL_SHARE = re.compile(r"\\\\(\?\\UNC\\)?wsl(\$|\.localhost)\\", re.IGNORECASE)


def open_read_only(path: Path) -> apsw.Connection:
    # A reader of a WAL database makes files beside it. Where it cannot, nobody of ours is writing either.
    if lacks_locks(path) or (not os.access(path.parent, os.W_OK) and not os.path.exists(f"{path}-wal")):
        flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
        return apsw.Connection(f"{sqlite_uri(path.absolute())}?immutable=1", flags=flags)
    # Without WAL, the journal of a killed writer must be rolled back before anything can be read.
    flags = apsw.SQLITE_OPEN_READWRITE if os.path.exists(f"{path}-journal") else apsw.SQLITE_OPEN_READONLY
    connection = apsw.Connection(str(path), flags=flags)
    connection.set_busy_timeout(BUSY_MILLISECONDS)
    return connection


def sqlite_uri(path: PurePath) -> str:
    """SQLite refuses the host that `as_uri` makes of a network path's server, so the server stays in the path."""
    text = path.as_posix()
    return f"file://{'' if text.startswith('/') else '/'}{quote(os.fsencode(text), safe='/:')}"


def is_on_a_share(path: Path) -> bool:
    """WAL needs memory that all users of the database share, and two machines have none."""
    if os.name == "nt":
        # A resolved path spells a mapped drive as its server.
        return bool(re.match(r"\\\\(?![?.]\\\w:)", str(path)))
    import psutil

    mounts = [mount for mount in psutil.disk_partitions(all=True) if path.is_relative_to(mount.mountpoint)]
    nearest = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return bool(nearest and _NETWORK_FILE_SYSTEMS.fullmatch(nearest.fstype))


def lacks_locks(path: PurePath) -> bool:
    """Windows cannot lock a file of WSL, so SQLite finds every database there busy."""
    return bool(_WSL_SHARE.match(str(path)))


def copy_database(source: Path, destination: Path) -> None:
    """A consistent copy, on disk when this returns. It reads every row, so a damaged source fails."""
    with closing(open_read_only(source)) as connection:
        if connection.pragma("application_id") != APPLICATION_ID:
            raise apsw.NotADBError("it is not a knowledge database")
        connection.execute("VACUUM INTO ?", (str(destination.absolute()),))
    with open(destination, "rb+") as file:
        os.fsync(file.fileno())


def name_aside(path: Path) -> Path:
    return path.with_name(f"{path.stem}.replaced-{os.urandom(4).hex()}.sqlite")


def move_aside(path: Path) -> Path | None:
    """The log goes with its database: left behind, it would be applied to the next one."""
    present = [suffix for suffix in ("", "-journal", "-wal", "-shm") if os.path.exists(f"{path}{suffix}")]
    aside = name_aside(path)
    for suffix in present:
        os.replace(f"{path}{suffix}", f"{aside}{suffix}")
    return aside if "" in present else None


def copy_aside(path: Path) -> Path:
    """Byte for byte and with its log, since SQLite may be unable to read it."""
    from shutil import copyfile

    aside = name_aside(path)
    for suffix in ("", "-journal", "-wal"):
        with suppress(FileNotFoundError):
            copyfile(f"{path}{suffix}", f"{aside}{suffix}")
    return aside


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
