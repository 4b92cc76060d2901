"""Remembers answers together with what was looked up to get them."""

from collections import deque
from collections.abc import Callable, Hashable
from operator import attrgetter
from typing import Any, TypeVar

T = TypeVar("T")

_MAX_DEPTH = 60
_FEW_SOURCES = 6
_RECENT_FILES = 6
# Values of `cut_at` beyond any real depth.
_SETTLED = 1_000_000  # it rests on no cut, and is kept
_FOR_THIS_FILE = 999_999  # it rests on a cut in a cycle that is now finished
_KEYS, _SOURCES = attrgetter("keys"), attrgetter("sources")


class _Entry:
    __slots__ = ("cut_at", "keys", "sources", "value")
    value: Any
    keys: tuple[int, ...]
    sources: tuple["_Entry", ...]
    cut_at: int
    """The depth of the outermost question that was still being answered when this answer needed it."""


class Memo:
    """Caches calls, each with the look-up keys that it read.

    With `a = b; b = a`, the value of `a` needs itself. The inner question then gets None, which cuts the cycle. Answers
    that rest on a cut depend on which question was asked first, so they are dropped when the file is done. A file
    therefore resolves the same whatever was resolved before it.
    """

    def __init__(self) -> None:
        self.reads: set[int] = set()
        """The look-up keys of the answer that is being worked out."""
        self.depth = 0
        self.within_file: dict[Hashable, Any] = {}
        """For answers at depth 0, whose keys the file already has. It is emptied when the file is done."""
        self._sources: list[_Entry] = []
        self._entries: dict[Hashable, _Entry] = {}
        self._cut_at = _SETTLED
        self._unsettled: list[Hashable] = []
        self._for_this_file: list[Hashable] = []
        self._used_lately: deque[set[_Entry]] = deque(maxlen=_RECENT_FILES)
        self._last_kept = 0

    def get(self, *question: *tuple[Callable[..., T], *tuple[Any, ...]]) -> T:
        """Calls the first argument with the others. Expect None too, which is what a circular question gets."""
        entry = self._entries.get(question) or self._compute(question)
        if entry.cut_at < self._cut_at:
            self._cut_at = entry.cut_at
        self._sources.append(entry)
        return entry.value  # type: ignore[no-any-return]

    def flatten(self) -> None:
        """Takes in the keys of the answers used so far. It pays for one that rests on many, and that many use."""
        # An answer that is still being worked out has no keys yet.
        self._sources = [entry for entry in self._take_in_keys() if entry.cut_at != _SETTLED]

    def finish_file(self) -> set[int]:
        """Every key that was looked up since the last call."""
        self._used_lately.append(self._take_in_keys())
        keys = self.reads
        self.within_file.clear()
        for question in (*self._for_this_file, *self._unsettled):
            self._entries.pop(question, None)
        self.reads, self._sources, self._cut_at, self._unsettled, self._for_this_file = set(), [], _SETTLED, [], []
        return keys

    def shrink_if_grown_by(self, count: int) -> None:
        """Most answers serve one file only. Those that many need were also needed lately, and stay."""
        if len(self._entries) > self._last_kept + count:
            recent = set().union(*self._used_lately)
            self._entries = {question: entry for question, entry in self._entries.items() if entry in recent}
            self._last_kept = len(self._entries)

    def clear(self) -> None:
        """Frees the answers now. The resolver is full of cycles, so they would otherwise wait for a full collection."""
        self._entries.clear()
        self._used_lately.clear()

    def _take_in_keys(self) -> set[_Entry]:
        """Gives the answers that they came from."""
        fresh = set(self._sources)
        seen = fresh.copy()
        while fresh:
            self.reads.update(*map(_KEYS, fresh))
            fresh = set().union(*map(_SOURCES, fresh)) - seen
            seen |= fresh
        return seen

    def _compute(self, question: tuple[Any, ...]) -> _Entry:
        entry, depth = _Entry(), self.depth
        entry.value = None
        entry.keys = entry.sources = ()
        entry.cut_at = depth
        if depth >= _MAX_DEPTH:
            entry.cut_at = 0
            return entry
        self._entries[question] = entry
        outer_reads, outer_sources, outer_cut_at = self.reads, self._sources, self._cut_at
        first_unsettled = len(self._unsettled)
        self.reads, self._sources, self._cut_at = set(), [], _SETTLED
        self.depth = depth + 1
        try:
            entry.value = question[0](*question[1:])
        except RecursionError:
            self._cut_at = 0
        except BaseException:
            del self._entries[question]
            outer_sources.append(entry)
            raise
        finally:
            if self.reads:
                entry.keys = tuple(self.reads)
            entry.sources = tuple(self._sources if len(self._sources) < _FEW_SOURCES else set(self._sources))
            entry.cut_at, self.depth = self._cut_at, depth
            self.reads, self._sources, self._cut_at = outer_reads, outer_sources, outer_cut_at
        if entry.cut_at < depth:
            self._unsettled.append(question)
        elif entry.cut_at != _SETTLED:
            # This question began the cycle. Those inside it got None for it, so drop them: they can do better now.
            for inner in self._unsettled[first_unsettled:]:
                self._entries.pop(inner, None)
            del self._unsettled[first_unsettled:]
            entry.cut_at = _FOR_THIS_FILE
            self._for_this_file.append(question)
        return entry
