"""A settings file that is read again when it changes, and that keeps its last good value while it is broken."""

import json
import os
import stat
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from synapses.model.text import decode, normalise_newlines
from synapses.schema.declarations import Mistake
from synapses.settings.document import Document, Span

T = TypeVar("T")
MAX_SETTINGS_BYTES = 1_000_000


class SettingsProblem(NamedTuple):
    """Lines count from 1; the column and the length are in UTF-8 bytes."""

    file: str
    line: int
    column: int
    length: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column + 1}: {self.message}"


class Loaded(NamedTuple, Generic[T]):
    value: T
    """The same object until the file changes. If the file has never been good: its parts that have no problem."""
    problems: tuple[SettingsProblem, ...]
    document: Document
    """The text that `value` came from."""


class SettingsFile(Generic[T]):
    """Safe to use from any thread."""

    def __init__(
        self,
        path: Path,
        kind: type[T],
        *,
        name: str = "",
        trusted: bool = False,
        check: Callable[[T], Iterable[Mistake]] = lambda value: (),
        max_bytes: int = MAX_SETTINGS_BYTES,
    ) -> None:
        """An untrusted file may not be a link, which could lead out of its project."""
        self.path = path
        self._name = name or str(path)
        self._kind, self._trusted, self._check, self._max_bytes = kind, trusted, check, max_bytes
        self._seen: tuple[bytes | str | None, Loaded[T]] | None = None
        self._last_good: Loaded[T] | None = None

    def load(self) -> Loaded[T]:
        """Cheap enough for every request: it reads the bytes, and parses them only if they changed."""
        content, seen = self._content(), self._seen
        if seen and seen[0] == content:
            return seen[1]
        try:
            loaded = (
                self._unusable(content) if isinstance(content, str) else self.parse(decode(content) if content else "")
            )
        except UnicodeError as error:
            loaded = self._unusable(f"The file cannot be read: {error}.")
        if not self._trusted and not loaded.problems and not loaded.document.text.strip() and content is not None:
            # It was cut short, or is being saved. Taking it for no settings would turn every rule off.
            loaded = self._unusable("The file is empty. Delete it, or write {} in it.")
        if not loaded.problems:
            self._last_good = loaded if content else self._last_good
        elif self._last_good:
            loaded = self._last_good._replace(problems=loaded.problems)
        self._seen = content, loaded
        return loaded

    def parse(self, text: str) -> Loaded[T]:
        """What the file would give if it held this text, such as an editor's unsaved buffer."""
        if len(text) > self._max_bytes:
            return self._unusable(self._too_large())
        document = Document(normalise_newlines(text).removeprefix("\ufeff"))
        try:
            value, mistakes = self._structure(document.parse())
        except json.JSONDecodeError as error:
            reason = error.msg.removesuffix(" at").removesuffix(" starting")
            return self._unusable(f"This is not valid JSON: {reason}.", document.span_of_text(error.pos, error.pos + 1))
        except (RecursionError, ValueError):
            return self._unusable("The file is nested too deeply, or holds a number that is too long.")
        mistakes += [Mistake(key, f'"{key[-1]}" is given twice.', True) for key in document.repeated_keys()]
        if value is not None:
            for mistake in self._check(value):
                mistakes.append(mistake)
                key = str(mistake.location[0])
                value = value._replace(**{key: value._field_defaults[key]})
        problems = [
            SettingsProblem(self._name, *document.span(mistake.location, of_key=mistake.at_key), mistake.message)
            for mistake in mistakes
        ]
        return Loaded(self._kind() if value is None else value, tuple(sorted(problems)), document)

    def _structure(self, written: object) -> tuple[Any, list[Mistake]]:
        """With mistakes, the value holds the top-level keys and list items that have none, or is None."""
        if written == {}:
            return self._kind(), []
        # Most projects have no settings, and need not wait for cattrs to load.
        from synapses.schema.structuring import structure

        if not isinstance(written, dict):
            return structure(written, self._kind)
        written.pop("$schema", None)
        value, mistakes = structure(written, self._kind)
        left = mistakes
        while left and (sound := _without(written, left)) != written:
            written = sound
            value, left = structure(written, self._kind)
        return value, mistakes

    def _content(self) -> bytes | str | None:
        """The file's bytes, or why they cannot be had; None if there is no such file."""
        try:
            status = os.stat(self.path, follow_symlinks=self._trusted)
            if not stat.S_ISREG(status.st_mode):
                return "This must be a regular file, not a link or a folder."
            return self._too_large() if status.st_size > self._max_bytes else self.path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            return f"The file cannot be read: {error.strerror}."

    def _too_large(self) -> str:
        return f"The file is larger than the limit of {self._max_bytes // 1_000_000} MB."

    def _unusable(self, message: str, span: Span | None = None) -> Loaded[T]:
        return Loaded(self._kind(), (SettingsProblem(self._name, *(span or Span()), message),), Document(""))


def _without(written: dict[str, object], mistakes: list[Mistake]) -> dict[str, object]:
    """A list loses only its faulty items, so that a mistake in one rule leaves the others in force."""
    faulty = {mistake.location[:2] for mistake in mistakes}
    lost = {place[0] for place in faulty if place and not isinstance(place[-1], int)}
    return {
        key: [item for at, item in enumerate(value) if (key, at) not in faulty] if isinstance(value, list) else value
        for key, value in written.items()
        if key not in lost
    }
