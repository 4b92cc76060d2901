"""What one chat has been told, so that it hears of each break once."""

import os
import time
from collections import Counter
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from synapses.clients.hooks.outcome import Finding, HookOutcome
from synapses.model.folders import cache_folder

_SECONDS_KEPT = 30 * 24 * 3600


class Chat:
    """A folder with an empty file for each finding. Making one is atomic, so hooks that run together need no lock."""

    def __init__(self, root: Path, client: str, chat: str) -> None:
        self._folder = cache_folder() / "chats" / _digest(str(root)) / _digest(f"{client} {chat}")

    def last_activity_in_project(self) -> float:
        """0 if this is the first chat. Old chats are forgotten here."""
        times = {folder: folder.stat().st_mtime for folder in self._folder.parent.glob("*")}
        for folder, moment in times.items():
            if moment < time.time() - _SECONDS_KEPT:
                from shutil import rmtree

                rmtree(folder, ignore_errors=True)
        return max(times.values(), default=0)

    def news_in(self, outcome: HookOutcome) -> list[Finding]:
        """A finding that has been fixed is forgotten, so that it is news if it comes back."""
        occurrences: Counter[str] = Counter()
        by_name = {}
        for finding in outcome.findings:
            occurrences[finding.identity] += 1
            by_name[_digest(f"{occurrences[finding.identity]} {finding.identity}")] = finding
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            os.utime(self._folder)
            told = set(os.listdir(self._folder))
            for name in told - by_name.keys() if outcome.was_checked else ():
                (self._folder / name).unlink(missing_ok=True)
            return [finding for name, finding in by_name.items() if name not in told and self._claim(name)]
        except OSError:
            return outcome.findings  # to repeat is better than to hide

    def _claim(self, name: str) -> bool:
        with suppress(FileExistsError):
            (self._folder / name).touch(exist_ok=False)
            return True
        return False


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:24]
