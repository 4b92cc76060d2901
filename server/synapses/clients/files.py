"""Changes a client's files so that `--undo` can put back every byte."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from synapses.model.errors import UserError
from synapses.model.files import write_atomically
from synapses.model.folders import data_folder


class _Splice(NamedTuple):
    """The way back from one change. It holds only the bytes that were replaced, since such files hold secrets."""

    digest_after: str
    existed: bool
    kept_at_start: int
    kept_at_end: int
    replaced_hex: str


def located(name: str | Path, root: Path) -> Path:
    if not (root / name).resolve().is_relative_to(root):
        raise UserError(f"{root / name} leads outside the project, so it was left alone.")
    return root / name


@contextmanager
def undoably(file: Path) -> Iterator[None]:
    """Records what the block does to the file."""
    before = _content(file)
    yield
    if (after := _content(file)) is None:
        _journal_of(file).unlink(missing_ok=True)
    elif after != before:
        old = before or b""
        start = _common_length(old, after)
        end = _common_length(old[start:][::-1], after[start:][::-1])
        splice = _Splice(sha256(after).hexdigest(), before is not None, start, end, old[start : len(old) - end].hex())
        _journal_of(file).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(_journal_of(file), json.dumps([*_splices_of(file), splice]).encode(), mode=0o600)


def restore(file: Path) -> bool:
    """Takes back the recorded changes, as far as nobody has changed the file since. Says whether there were any."""
    content = present = _content(file)
    for splice in reversed(_splices_of(file)):
        if content is None or sha256(content).hexdigest() != splice.digest_after:
            break
        start, end = content[: splice.kept_at_start], content[len(content) - splice.kept_at_end :]
        content = start + bytes.fromhex(splice.replaced_hex) + end if splice.existed else None
    if content is not None and content != present:
        write_atomically(file.resolve(), content)
    elif content != present:
        file.resolve().unlink()
    _journal_of(file).unlink(missing_ok=True)
    return content != present


def remove_empty_folders(file: Path, root: Path) -> None:
    for folder in file.parents:
        if root not in folder.parents or folder.is_symlink() or not folder.is_dir() or any(folder.iterdir()):
            break
        folder.rmdir()


def _content(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None


def _common_length(first: bytes, second: bytes) -> int:
    return len(os.path.commonprefix([first, second]))


def _journal_of(file: Path) -> Path:
    return data_folder() / "connections" / f"{sha256(os.fsencode(file.resolve())).hexdigest()[:32]}.json"


def _splices_of(file: Path) -> list[_Splice]:
    """Without them, undoing takes out our parts one by one, and may leave other white space."""
    with suppress(OSError, ValueError, TypeError):
        return [_Splice(*fields) for fields in json.loads(_journal_of(file).read_bytes())]
    return []
