"""Reads a file of the project, or says why it will not."""

import os
import stat
from hashlib import blake2b

from synapses.model.limits import MAX_FILE_BYTES
from synapses.model.text import decode

LINK = "a symbolic link"
NOT_REGULAR = "not a regular file"


class UnreadableFile(Exception):
    pass


def read_text(location: str) -> str:
    try:
        if leads_through_link(location):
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


def leads_through_link(location: str) -> bool:
    """A link, or a folder on the way that is one, could lead out of the project."""
    return os.path.normcase(os.path.realpath(location)) != os.path.normcase(os.path.normpath(location))


def refuse_if_large(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise UnreadableFile(f"larger than {MAX_FILE_BYTES // 1_000_000} MB")


def digest_of(language: str, text: str) -> bytes:
    """Identifies all that a file's facts depend on, apart from its path."""
    return blake2b(f"{language}\0{text}".encode(errors="replace"), digest_size=12).digest()


def entries_of(folder: str) -> list[os.DirEntry[str]]:
    """Nothing, if the folder has gone or cannot be read."""
    try:
        return list(os.scandir(folder))
    except OSError:
        return []
