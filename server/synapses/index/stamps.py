"""Tells which of many files or folders changed, at the cost of one `lstat` each. Every answer waits for it."""

import os
import time
from operator import attrgetter

UNSETTLED = 0
"""The stamp of something so recently changed that the file system's clock could hide a second change."""
CLOCK_TICK_NANOSECONDS = 30_000_000
_COARSE_TICK_NANOSECONDS = 2_100_000_000
_STATE = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", "st_ino")

_State = tuple[int, int, int, int]


class Stamps:
    def __init__(self, locations: dict[str, str]) -> None:
        self.current: dict[str, int] = {}
        """For each name that exists, a number that changes whenever it does."""
        self._locations = {name: os.fsencode(location) for name, location in locations.items()}
        self._states: list[_State | None] = []
        self._arrange(dict.fromkeys(locations))
        self._unsettled: list[str] = []

    def refresh(self) -> list[str]:
        """The names that appeared, went or may have changed since the last call."""
        now = time.time_ns()
        try:
            states: list[_State | None] = list(map(_STATE, map(os.lstat, self._present_locations)))
        except OSError:
            states = list(map(_state_of, self._present_locations))
        appeared = {name: state for name in self._missing if (state := _state_of(self._locations[name]))}
        if states == self._states and not appeared and not self._unsettled:
            return []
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
