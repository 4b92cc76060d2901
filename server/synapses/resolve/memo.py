"""Remembers answers together with what was looked up to get them."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

_MAX_DEPTH = 60
_SETTLED = 1_000_000
_FOR_THIS_FILE = 999_999


class _Entry:
    __slots__ = ("cut_at", "reads", "value")

    def __init__(self, depth: int) -> None:
        self.value: Any = None
        self.reads: Any = ()
        self.cut_at = depth
        """The depth of the outermost unfinished answer that this one leaned on."""


class Memo:
    """A question that leads back to itself gets None there. Such an answer depends on where the circle was entered,
    so it is forgotten when the file is done. A file therefore resolves the same whatever came before it.
    """

    def __init__(self) -> None:
        self.reads: set[Any] = set()
        """Look-up keys, and entries, which stand for all of their own."""
        self.depth = 0
        self._entries: dict[Hashable, _Entry] = {}
        self._cut_at = _SETTLED
        self._unsettled: list[Hashable] = []
        self._for_this_file: list[Hashable] = []

    def get(self, compute: Callable[..., T], *arguments: Any) -> T:
        """`compute(*arguments)`. Callers must expect None, which is what a circular question gets."""
        key = (compute, arguments)
        entry = self._entries.get(key) or self._compute(key)
        if entry.cut_at < self._cut_at:
            self._cut_at = entry.cut_at
        self.reads.add(entry)
        return entry.value  # type: ignore[no-any-return]

    def finish_file(self) -> set[int]:
        """Every key that was looked up since the last call."""
        keys, seen, todo = set(), set(), list(self.reads)
        while todo:
            read = todo.pop()
            if type(read) is int:
                keys.add(read)
            elif read not in seen:
                seen.add(read)
                todo += read.reads
        for key in (*self._for_this_file, *self._unsettled):
            self._entries.pop(key, None)
        self.reads, self._cut_at, self._unsettled, self._for_this_file = set(), _SETTLED, [], []
        return keys

    def _compute(self, key: tuple[Callable[..., Any], tuple[Any, ...]]) -> _Entry:
        depth = self.depth
        if depth >= _MAX_DEPTH:
            return _Entry(0)
        entry = self._entries[key] = _Entry(depth)
        outer_reads, outer_cut, first_unsettled = self.reads, self._cut_at, len(self._unsettled)
        self.reads, self._cut_at, self.depth = set(), _SETTLED, depth + 1
        try:
            entry.value = key[0](*key[1])
        except RecursionError:
            self._cut_at = 0
        except BaseException:
            del self._entries[key]
            outer_reads |= self.reads
            self.reads, self._cut_at, self.depth = outer_reads, outer_cut, depth
            raise
        entry.reads, entry.cut_at = tuple(self.reads), self._cut_at
        self.reads, self._cut_at, self.depth = outer_reads, outer_cut, depth
        if entry.cut_at < depth:
            self._unsettled.append(key)
        elif entry.cut_at != _SETTLED:
            # The circle is closed. Answers from inside it lacked this one, so they are worked out again if asked for.
            for inner in self._unsettled[first_unsettled:]:
                self._entries.pop(inner, None)
            del self._unsettled[first_unsettled:]
            entry.cut_at = _FOR_THIS_FILE
            self._for_this_file.append(key)
        return entry
