"""File operations that several layers need to get right in the same way."""

import errno
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO


def true_path(path: Path) -> Path:
    """The one spelling of a place: absolute, without links, and in the letter case that the disk has."""
    path = path.resolve()
    if sys.platform == "darwin":
        import fcntl

        # Windows gives the case on resolving; macOS only for an open file.
        with suppress(OSError):
            descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
            try:
                return Path(os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0")))
            finally:
                os.close(descriptor)
        return path if path == path.parent else true_path(path.parent) / path.name
    return path


def take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Private copies of standard input and output, so that no print can break a protocol and no child inherits it."""
    requests, responses = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, responses


def is_broken_pipe(error: BaseException) -> bool:
    """On Windows, a write to a pipe that nobody reads fails as an invalid argument."""
    if sys.platform == "win32" and isinstance(error, OSError) and not (error.winerror or error.filename):
        return error.errno in (errno.EINVAL, errno.EPIPE)
    return isinstance(error, BrokenPipeError)


def write_atomically(file: Path, data: bytes, *, mode: int | None = None) -> None:
    """No reader sees half of it. Without `mode`, an existing file keeps its permissions."""
    if mode is None and file.exists():
        mode = file.stat().st_mode & 0o777
    temporary = file.with_name(f".{file.name}.{os.urandom(4).hex()}")
    try:
        with open(temporary, "xb", opener=lambda path, flags: os.open(path, flags, mode or 0o666)) as output:
            output.write(data)
        if mode:
            temporary.chmod(mode)
        temporary.replace(file)
    finally:
        with suppress(OSError):
            temporary.unlink()
