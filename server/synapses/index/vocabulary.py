"""All the words of many files, so that one look-up rules them all out.

The files that are not indexed can be megabytes of translations or data, and few names are in any of them.
"""

import re
import string

_WORD_BYTES = (string.ascii_letters + string.digits + "_").encode()
_ONLY_WORDS = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in range(256))
_WORD = re.compile(r"[A-Za-z0-9_]+")
_MOST_WORDS = 200_000


class Vocabulary:
    """Words are never taken out: one too many costs only a search."""

    def __init__(self) -> None:
        self._words: set[bytes] = set()
        self.versions: dict[str, bytes | int] = {}
        """Of each file whose words are all here."""

    @property
    def is_full(self) -> bool:
        return len(self._words) > _MOST_WORDS

    def add(self, path: str, version: bytes | int, text: str) -> None:
        self._words.update(text.encode(errors="replace").translate(_ONLY_WORDS).split())
        self.versions[path] = version

    def rules_out(self, name: str) -> bool:
        """Whether none of the files has the name as a whole word."""
        return any(word.encode() not in self._words for word in _WORD.findall(name))
