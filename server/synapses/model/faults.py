"""An exception in Synapses' own code that cost one site or one file, and not the whole index."""

import os
from typing import NamedTuple

FaultRow = tuple[int, str, str]
"""The fields of a Fault, as a plain tuple for `marshal`."""

_FRAMES_SHOWN = 30


class Fault(NamedTuple):
    line: int
    """Of the site; 0 for a whole file."""
    cause: str
    """The exception's type and where it was raised. It holds none of the project's text."""
    traceback: str


def fault_row(error: Exception, line: int = 0) -> FaultRow:
    import traceback

    frames = traceback.extract_tb(error.__traceback__, -_FRAMES_SHOWN)
    cause = f"{type(error).__name__} in {os.path.basename(frames[-1].filename)}:{frames[-1].lineno}"
    return line, cause, "".join(traceback.format_exception(error, limit=-_FRAMES_SHOWN)).rstrip()
