"""Finds the files that hold a piece of text, whatever their type. Their bytes are kept until they change."""

import os
import re
import stat
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Mapping
from contextlib import suppress

from synapses.graph.file_texts import FoundTexts
from synapses.index.discovery import Discovery
from synapses.index.source_files import CLOSED_FOLDER, leads_through_link
from synapses.index.stamps import Stamps
from synapses.index.vocabulary import Vocabulary
from synapses.model.graph import SourceFile
from synapses.model.limits import MAX_SEARCHED_FILE_BYTES
from synapses.model.text import BINARY_PROBE_LENGTH, decode

_MOST_BYTES_KEPT = 128_000_000
_BYTES_LEARNT_AT_ONCE = 1_000_000
_ASCII_RUNS = re.compile(r"[ -~]+")


class _Content:
    __slots__ = ("data", "is_binary", "problem", "text", "version")

    def __init__(self, version: bytes | int, data: bytes, problem: str = "", *, is_binary: bool = False) -> None:
        self.version = version
        self.data = data
        """In an encoding that writes ASCII as ASCII. Empty for a file that is not text."""
        self.problem = problem
        self.is_binary = is_binary
        self.text: str | None = None


class TextFiles:
    """Decoding costs far more than searching, so only a file whose bytes could match is decoded."""

    def __init__(self, discovery: Discovery) -> None:
        self._discovery = discovery
        self._contents: dict[str, _Content] = {}
        self._bytes_kept = 0
        self._indexed: Mapping[str, SourceFile] = {}
        self._listed: Mapping[str, str] = {}
        self._others: dict[str, str] = {}
        self._stamps = Stamps({})
        self._binary: set[str] = set()
        self._binary_left_out = 0
        self._vocabulary = Vocabulary()

    def holding(
        self,
        fragment: str,
        indexed: Mapping[str, SourceFile],
        candidates: Iterable[str],
        unsaved: Mapping[str, str | None],
        others: bool,
        whole_word: bool,
    ) -> FoundTexts:
        versions: dict[str, bytes | int] = {path: indexed[path].digest for path in candidates}
        stamps = self._stamps_of_others(indexed) if others else {}
        searched = versions.keys() | stamps.keys()
        if whole_word:
            self._learn_words(stamps)
        is_ruled_out = whole_word and self._vocabulary.rules_out(fragment)
        versions.update(stamps.items() - self._vocabulary.versions.items() if is_ruled_out else stamps)
        needle = max(_ASCII_RUNS.findall(fragment), key=len, default="").encode()
        texts = {path: text for path, text in unsaved.items() if text and fragment in text}
        unsearched = dict.fromkeys(self._discovery.excluded, "excluded in the settings")
        unsearched |= dict.fromkeys(self._discovery.closed_folders, CLOSED_FOLDER)
        linked_folders: dict[str, bool] = {}
        for path, version in versions.items():
            if path in unsaved:
                continue
            content = self._contents.get(path)
            if content is None or content.version != version:
                content = self._load(path, version, linked_folders)
            if needle in content.data:
                if content.text is None:
                    content.text = _text_of(content.data)
                if fragment in content.text:
                    texts[path] = content.text
            # A file that is still being written may be full of zeros for now.
            elif content.is_binary and version:
                self._binary.add(path)
            if content.problem:
                unsearched[path] = content.problem
        return FoundTexts(dict(sorted(texts.items())), dict(sorted(unsearched.items())), searched)

    def _learn_words(self, stamps: Mapping[str, int]) -> None:
        """Of files that earlier questions read, and a few at a time, so that no one answer waits for all."""
        room = _BYTES_LEARNT_AT_ONCE
        for path, stamp in stamps.items() - self._vocabulary.versions.items():
            content = self._contents.get(path)
            if room < 0 or self._vocabulary.is_full:
                return
            if content and stamp and content.version == stamp and not (content.problem or content.is_binary):
                self._vocabulary.add(path, stamp, content.text or _text_of(content.data))
                room -= len(content.data)

    def _stamps_of_others(self, indexed: Mapping[str, SourceFile]) -> dict[str, int]:
        """The check before each answer covers only the indexed files.

        Images and the like are most of the others. They are looked at again only when a file comes or goes.
        """
        listed = self._discovery.listed
        if listed is not self._listed:
            for path in self._contents.keys() - listed.keys():
                self._forget(path)
            self._binary = set()
        if indexed is not self._indexed or listed is not self._listed or len(self._binary) != self._binary_left_out:
            others = {path: place for path, place in listed.items() if path not in indexed and path not in self._binary}
            if others != self._others:
                self._others, self._stamps = others, Stamps(others, self._discovery.events)
            self._indexed, self._listed, self._binary_left_out = indexed, listed, len(self._binary)
        for path in self._stamps.refresh():
            # One that has only just changed has no stamp to tell its versions apart.
            if not self._stamps.current.get(path):
                self._forget(path)
        return self._stamps.current

    def _load(self, path: str, version: bytes | int, linked_folders: dict[str, bool]) -> _Content:
        self._forget(path)
        location = self._listed.get(path) or self._discovery.locate(path)
        is_linked = leads_through_link(os.path.dirname(location), linked_folders)
        try:
            content = _Content(version, b"") if is_linked else _read(location, version)
        except FileNotFoundError:
            return _Content(version, b"")
        except OSError as error:
            return _Content(version, b"", f"unreadable: {error.strerror}")
        if self._bytes_kept + len(content.data) <= _MOST_BYTES_KEPT:
            self._contents[path] = content
            self._bytes_kept += len(content.data)
        return content

    def _forget(self, path: str) -> None:
        if content := self._contents.pop(path, None):
            self._bytes_kept -= len(content.data)


def _read(location: str, version: bytes | int) -> _Content:
    status = os.lstat(location)
    if not stat.S_ISREG(status.st_mode):
        return _Content(version, b"")
    with open(location, "rb") as file:
        start = file.read(BINARY_PROBE_LENGTH)
        is_wide = start.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
        if b"\0" in start and not is_wide:
            return _Content(version, b"", is_binary=True)
        if status.st_size > MAX_SEARCHED_FILE_BYTES:
            return _Content(version, b"", f"larger than {MAX_SEARCHED_FILE_BYTES // 1_000_000} MB")
        data = start + file.read()
    return _Content(version, _text_of(data).encode() if is_wide else data)


def _text_of(data: bytes) -> str:
    with suppress(UnicodeError):
        return decode(data)
    return ""
