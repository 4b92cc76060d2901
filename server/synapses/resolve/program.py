"""The resolver's only window on the project. Everything read through it is recorded, misses included."""

from collections.abc import Callable, Iterable
from itertools import repeat
from operator import attrgetter
from typing import TYPE_CHECKING, TypeVar
from zlib import crc32

from synapses.model.facts import DATA, EXISTS, MEMBERS, PUBLISHED, lookup_key
from synapses.model.graph import SourceFile
from synapses.resolve.memo import Memo
from synapses.resolve.symbols import CONSTRUCTORS, File, Symbol
from synapses.store.graph_reader import GraphReader
from synapses.store.overlay import Overlay

if TYPE_CHECKING:
    from synapses.resolve.dialect import Dialect

Data = TypeVar("Data")
_PATH = attrgetter("path")


class Program:
    dialect_for: "Callable[[str], Dialect]"

    def __init__(
        self,
        reader: GraphReader,
        files: dict[int, SourceFile],
        overlay: Overlay | None,
        reusable: dict[SourceFile, File],
    ) -> None:
        """`reusable` is what `retire` gave for an earlier state of the code. Unchanged files are taken from it."""
        self.memo = Memo()
        self._reader = reader
        self._overlay = overlay = overlay or Overlay()
        self.files = {file_id: file for file_id, file in files.items() if file_id not in overlay.removed}
        self.files.update((file_id, overlaid.file) for file_id, overlaid in overlay.files.items())
        self._ids = {file.path: file_id for file_id, file in self.files.items()}
        self._loaded: dict[int, File] = {}
        self._reusable = reusable

    def load(self, file_id: int) -> File:
        if file_id not in self._loaded:
            overlaid, source = self._overlay.files.get(file_id), self.files[file_id]
            if overlaid:
                file = File(source, overlaid.interface)
            elif source in self._reusable:
                file = self._reusable.pop(source)
            else:
                file = File(source, self._reader.interface(file_id))
            file.dialect = self.dialect_for(source.language).for_file(file)
            self._loaded[file_id] = file
        return self._loaded[file_id]

    def retire(self) -> dict[SourceFile, File]:
        """Ends this program's use. Gives the saved files that it loaded, with no way back from them to it."""
        loaded, self._loaded, self._reusable = self._loaded, {}, {}
        self.memo.clear()
        for file in loaded.values():
            del file.dialect
        return {self.files[file_id]: file for file_id, file in loaded.items() if file_id not in self._overlay.files}

    def file(self, path: str) -> File | None:
        self.memo.reads.add(lookup_key(path, EXISTS))
        return self.load(self._ids[path]) if path in self._ids else None

    def first_file(self, paths: Iterable[str]) -> File | None:
        return next((file for path in paths if (file := self.file(path))), None)

    def data(self, file: File, shape: Callable[..., Data]) -> Data | None:
        """What the file's lowering, or its manifest reader, said of it as a whole, as the NamedTuple that it used."""
        self.memo.reads.add(lookup_key(file.path, DATA))
        return shape(*file.data) if file.data else None

    def nearest(self, folder: str, name: str) -> File | None:
        """The file of that name in the folder or the closest one above it."""
        while True:
            if file := self.file(f"{folder}/{name}" if folder else name):
                return file
            if not folder:
                return None
            folder = folder.rpartition("/")[0]

    def members(self, scope: Symbol, name: str) -> list[Symbol] | None:
        if name == CONSTRUCTORS:
            self.all_members(scope)
            for constructor in scope.members.get(name, ()):
                self.touch(constructor)
        self.memo.reads.add(crc32(name.encode(), scope.file.key_seed))
        return scope.members.get(name)

    def record_name_in(self, key_seeds: Iterable[int], name: str) -> None:
        """Records what `members` would, for many files at once."""
        self.memo.reads.update(map(crc32, repeat(name.encode()), key_seeds))

    def all_members(self, scope: Symbol) -> dict[str, list[Symbol]]:
        """Records which names there are. Call `touch` on a symbol before relying on more than its name and kind."""
        self.memo.reads.add(lookup_key(scope.file.path, f"{MEMBERS}{scope.id}"))
        return scope.members

    def touch(self, symbol: Symbol) -> Symbol:
        """Records a symbol that was reached other than by its name."""
        self.memo.reads.add(crc32(symbol.name.encode(), symbol.file.key_seed))
        return symbol

    def published(self, key: str) -> list[Symbol]:
        """What any file published under the key, in order of path. A manifest publishes its file's root."""
        return self.memo.get(self._published, key) or []

    def is_published(self, key: str) -> bool:
        """A "yes" is recorded only as one publisher's existence. Unless its path alone makes the key, ask
        for what is published too.
        """
        return bool(self.memo.get(self._is_published, key))

    def first_published(self, key: str) -> Symbol | None:
        """The first of `published`. It loads only that file, and does not depend on what the others hold."""
        return self.memo.get(self._first_published, key)

    def _first_published(self, key: str) -> Symbol | None:
        self.memo.reads.add(lookup_key(PUBLISHED, key))
        first = min(self._publishers(key), key=lambda file_id: self.files[file_id].path, default=None)
        return None if first is None else self.touch(self.load(first).published[key][0])

    def has_publisher(self, key: str) -> bool:
        """Like `is_published`, for any key. It loads one of the publishers, and depends only on that one."""
        return bool(self.memo.get(self._has_publisher, key))

    def _has_publisher(self, key: str) -> bool:
        if found := self._publishers(key):
            return bool(self.touch(self.load(found[0]).published[key][0]))
        self.memo.reads.add(lookup_key(PUBLISHED, key))
        return False

    def _is_published(self, key: str) -> bool:
        found = self._publishers(key)
        self.memo.reads.add(lookup_key(self.files[found[0]].path, EXISTS) if found else lookup_key(PUBLISHED, key))
        return bool(found)

    def _publishers(self, key: str) -> list[int]:
        if not self._overlay.hidden_nodes:
            return self._reader.publishers(key)
        stored = [file_id for file_id in self._reader.publishers(key) if file_id not in self._overlay.hidden_nodes]
        return stored + [file_id for file_id in self._overlay.files if key in self.load(file_id).published]

    def _published(self, key: str) -> list[Symbol]:
        self.memo.reads.add(lookup_key(PUBLISHED, key))
        found: list[Symbol] = []
        for file in sorted(map(self.load, self._publishers(key)), key=_PATH):
            found += map(self.touch, file.published.get(key, ()))
        return found
