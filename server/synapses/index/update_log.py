"""What an update writes to the log. Workers send their tracebacks back, so that all go through one logger."""

import logging
from collections.abc import Sequence

from synapses.model.faults import Fault

FAULT_MESSAGE = "Synapses failed on %s\n%s"

_log = logging.getLogger("synapses.index")


class UpdateLog:
    def __init__(self) -> None:
        self._causes_seen: set[str] = set()

    def fault(self, path: str, fault: Fault) -> None:
        """One mistake can fail thousands of sites, so only the first of each cause is an error."""
        level = logging.DEBUG if fault.cause in self._causes_seen else logging.ERROR
        self._causes_seen.add(fault.cause)
        _log.log(level, FAULT_MESSAGE, f"{path}:{fault.line}" if fault.line else path, fault.traceback)

    def skipped(self, path: str, problem: str) -> None:
        _log.info("Skipped %s: %s", path, problem)

    def updated(self, parsed: Sequence[str], removed: Sequence[str], resolved: Sequence[str]) -> None:
        for verb, paths in (("Parsed", parsed), ("Removed", removed), ("Resolved", resolved)):
            for path in paths if _log.isEnabledFor(logging.DEBUG) else ():
                _log.debug("%s %s", verb, path.lstrip("\0"))
