"""Reads a file of the project, or says why it will not."""

import os
import stat

from synapses.model.hashing import blake2b
from synapses.model.limits import MAX_FILE_BYTES
from synapses.model.text import decode

LINK = "a symbolic link"
NOT_REGULAR = "not a regular file"
CLOSED_FOLDER = "a folder that cannot be read"


class UnreadableFile(Exception):
    pass


def read_text(location: str, linked_folders: dict[str, bool] | None = None) -> str:
    """Files that are read at one time can share `linked_folders`. See `leads_through_link`."""
    if location.endswith(("/", os.sep)):
        raise UnreadableFile(CLOSED_FOLDER)
    try:
        if leads_through_link(os.path.dirname(location), {} if linked_folders is None else linked_folders):
            raise UnreadableFile(LINK)
        status = os.lstat(location)
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableFile(LINK if stat.S_ISLNK(status.st_mode) else NOT_REGULAR)
        refuse_if_large(status.st_size)
        with open(location, "rb") as file:
            return decode(file.read())
    except OSError as error:
        if isinstance(error, FileNotFoundError) and "\ufffd" in location:
            raise UnreadableFile("its name is not valid Unicode") from error
        raise UnreadableFile(f"unreadable: {error.strerror}") from error
    except UnicodeError as error:
        raise UnreadableFile("binary") from error


def leads_through_link(folder: str, known: dict[str, bool]) -> bool:
    """A folder on the way that is a link could lead out of the project. `known` spares a second look at any."""
    if folder not in known:
        parent = os.path.dirname(folder)
        # Windows has junctions too, which `islink` misses.
        if os.name == "nt" or parent == folder:
            known[folder] = os.path.normcase(os.path.realpath(folder)) != os.path.normcase(os.path.normpath(folder))
        else:
            known[folder] = leads_through_link(parent, known) or os.path.islink(folder)
    return known[folder]


def refuse_if_large(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise UnreadableFile(f"larger than {MAX_FILE_BYTES // 1_000_000} MB")


def digest_of(language: str, text: str) -> bytes:
    """Identifies all that a file's facts depend on, apart from its path."""
    return blake2b(f"{language}\0{text}".encode(errors="replace"), digest_size=12).digest()


def is_closed(folder: str | os.PathLike[str]) -> bool:
    """Whether it is there, but what it holds cannot be listed."""
    try:
        os.scandir(folder).close()
    except OSError as error:
        return not isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def entries_of(folder: str) -> list[os.DirEntry[str]]:
    """Nothing, if the folder has gone or cannot be read."""
    try:
        return list(os.scandir(folder))
    except OSError:
        return []
