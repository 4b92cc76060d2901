"""Sets up the log, which is standard error."""

import os

from synapses.model.errors import UserError

LEVEL_VARIABLE = "SYNAPSES_LOG"
LEVELS = ("debug", "info", "warning", "error")


def start_log(default_level: str, line_format: str = "%(levelname)s %(message)s") -> None:
    """The level is only Synapses' own: libraries log whole messages, and those may hold secrets."""
    import logging  # slow to import, and most commands never log

    level = os.environ.get(LEVEL_VARIABLE, "").lower() or default_level
    if level not in LEVELS:
        raise UserError(f"{LEVEL_VARIABLE} is {level!r}, but must be one of {', '.join(LEVELS)}.")
    logging.basicConfig(format=line_format, force=True)
    logging.getLogger("synapses").setLevel(level.upper())
