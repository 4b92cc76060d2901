"""What the commands share: finding and opening the project, with a progress bar on long work."""

import gc
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from synapses.project.roots import checked_root, root_around
from synapses.workspace.workspace import Workspace

_SECONDS_BEFORE_A_BAR = 0.7


@contextmanager
def open_workspace(folder: Path | None, *, warn: bool = True) -> Iterator[Workspace]:
    """The project in `folder`, or else the one around the working folder. For commands that answer and exit."""
    gc.disable()
    bar = _ProgressBar()
    workspace = Workspace(
        checked_root(folder or root_around(Path.cwd())), progress=bar.report if sys.stderr.isatty() else None
    )
    try:
        yield workspace
        if warn:
            for problem in (*workspace.settings_problems, *workspace.links.problems):
                print(f"Warning: {problem}", file=sys.stderr)
    finally:
        bar.stop()
        workspace.close()


class _ProgressBar:
    def __init__(self) -> None:
        self._due = time.monotonic() + _SECONDS_BEFORE_A_BAR
        self._display: Any = None

    def report(self, stage: str, done: int, total: int) -> None:
        if done == total:
            self.stop()
        elif self._display:
            self._display.update(self._display.task_ids[0], completed=done)
        elif time.monotonic() > self._due:
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            self._display = Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=5)
            self._display.add_task(stage, total=total, completed=done)
            self._display.start()

    def stop(self) -> None:
        if self._display:
            self._display.stop()
            self._display = None
