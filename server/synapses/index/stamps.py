"""Tells which of many files or folders changed, at the cost of one `lstat` each at most. Every answer waits for it."""

import os
import time
from operator import attrgetter

from synapses.index.disk_events import DiskEvents

UNSETTLED = 0
"""The stamp of something so recently changed that the file system's clock could hide a second change."""
CLOCK_TICK_NANOSECONDS = 30_000_000
_COARSE_TICK_NANOSECONDS = 2_100_000_000
# Watches take a moment to set, which a process that answers once or twice need not spend.
_REFRESHES_BEFORE_WATCHING = 2
_STATE = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", "st_ino")

_State = tuple[int, int, int, int]


class Stamps:
    def __init__(self, locations: dict[str, str], events: DiskEvents | None = None) -> None:
        self.current: dict[str, int] = {}
        """For each name that exists, a number that changes whenever it does."""
        self._locations = {name: os.fsencode(location) for name, location in locations.items()}
        self._states: list[_State | None] = []
        self._arrange(dict.fromkeys(locations))
        self._unsettled: list[str] = []
        self._events = events
        self._refreshes = 0
        self._vouched_for_at: int | None = None
        """The count of changes at which all files had a watch, and were as last seen."""

    def refresh(self) -> list[str]:
        """The names that appeared, went or may have changed since the last call."""
        now = time.time_ns()
        states = self._states_now()
        appeared = {name: state for name in self._missing if (state := _state_of(self._locations[name]))}
        if states == self._states and not appeared and not self._unsettled:
            return []
        self._vouched_for_at = None
        every = dict.fromkeys(self._missing) | dict(zip(self._present, states, strict=True)) | appeared
        differing = (name for name, old, new in zip(self._present, self._states, states, strict=True) if old != new)
        changed = list(dict.fromkeys((*differing, *appeared, *self._unsettled)))
        for name in changed:
            if state := every[name]:
                self.current[name] = _stamp(state, now)
            else:
                self.current.pop(name, None)
        self._unsettled = [name for name in changed if self.current.get(name) == UNSETTLED]
        if appeared or None in states:
            self._arrange(every)
        else:
            self._states = states
        return changed

    def changed_since(self, moment: int) -> list[str]:
        recent = moment - CLOCK_TICK_NANOSECONDS
        return [
            name for name, state in zip(self._present, self._states, strict=True) if state and max(state[:2]) > recent
        ]

    def _states_now(self) -> list[_State | None]:
        self._refreshes += 1
        if self._events and self._refreshes > _REFRESHES_BEFORE_WATCHING and not self._unsettled:
            count = self._events.count_of_changes()
            if count is not None and count == self._vouched_for_at:
                return self._states
            is_watched = self._events.watch_files(zip(self._present_locations, self._states, strict=True))
            self._vouched_for_at = count if is_watched else None
        try:
            return list(map(_STATE, map(os.lstat, self._present_locations)))
        except OSError:
            return list(map(_state_of, self._present_locations))

    def _arrange(self, states: dict[str, _State | None]) -> None:
        self._present = [name for name, state in states.items() if state]
        self._missing = [name for name, state in states.items() if not state]
        self._present_locations = [self._locations[name] for name in self._present]
        self._states = [states[name] for name in self._present]


def _state_of(location: bytes) -> _State | None:
    try:
        return _STATE(os.lstat(location))
    except PermissionError:
        # It may well be there, in a folder that is closed to us. Reading it then fails with a reason.
        return 0, 0, 0, 0
    except OSError:
        return None


def _stamp(state: _State, now: int) -> int:
    modified, changed, _, _ = state
    # A time in whole seconds marks a file system with a coarse clock.
    margin = CLOCK_TICK_NANOSECONDS if modified % 1_000_000_000 else _COARSE_TICK_NANOSECONDS
    return UNSETTLED if abs(now - modified) < margin or abs(now - changed) < margin else hash(state)
