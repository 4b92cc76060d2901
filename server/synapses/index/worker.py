"""The program that a worker process runs. It ends when its parent closes the pipe."""

import faulthandler
import gc
import marshal
import os
import re
import signal
import sys
import time
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from synapses.extract.extractor import Unextractable, extract
from synapses.extract.grammars import GrammarUnavailable
from synapses.extract.search_terms import forget_identifiers
from synapses.frameworks.catalog import cue_keys
from synapses.index import jobs
from synapses.index.jobs import Extracted, ExtractJob
from synapses.index.source_files import UnreadableFile, digest_of, read_text, refuse_if_large
from synapses.languages.catalog import FOLDER, language_named
from synapses.model.faults import fault_row
from synapses.model.files import is_broken_pipe, take_standard_streams
from synapses.model.limits import MAX_NESTING, PARSE_SECONDS
from synapses.model.log import LEVEL_VARIABLE

if TYPE_CHECKING:
    from synapses.index.linking import Linking
    from synapses.index.scanning import ScanJob, Scanning, ScanSetting
    from synapses.model.graph import SourceFile
    from synapses.store.graph_reader import GraphReader

_SLACK_SECONDS = 1
# JSON can spell one, and no database could hold it.
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


def main() -> None:
    requests, replies = take_standard_streams()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A crash in a grammar is reported as a skipped file. Its traceback goes to the parent's standard error.
    if os.environ.get(LEVEL_VARIABLE, "").lower() == "debug":
        faulthandler.enable()
    sys.setrecursionlimit(4 * MAX_NESTING)
    # Facts hold no cycles, and looking for them would take a fifth of the time.
    gc.disable()
    try:
        while True:
            action, payload = jobs.receive(requests)
            jobs.send(replies, answer(action, payload))
            if action != jobs.RESOLVE:
                # A lowering that does make a cycle would otherwise keep its whole tree for ever.
                gc.collect(0)
    except (EOFError, OSError) as error:
        if isinstance(error, EOFError) or is_broken_pipe(error):
            os._exit(0)
        raise


def answer(action: str, payload: Any) -> object:
    if action == jobs.EXTRACT:
        return _extract_all(payload)
    from synapses.store.database import transaction

    _, reader, _ = _linking(payload[0])
    # Otherwise each of thousands of small queries takes the file's locks.
    with transaction(reader.connection, write=False):
        return _resolve(*payload) if action == jobs.RESOLVE else _scan(*payload)


class _Watchdog:
    """Ends the process when time is up. It is a C thread, so it works even while a grammar holds the interpreter."""

    def __init__(self) -> None:
        self._deadline = 0.0

    def allow(self, seconds: float) -> None:
        # Starting the thread takes a tenth of a small file's time, so one start serves many files.
        if time.monotonic() + seconds > self._deadline:
            self._deadline = time.monotonic() + seconds + _SLACK_SECONDS
            faulthandler.dump_traceback_later(seconds + _SLACK_SECONDS, exit=True, file=_nowhere())


def _extract_all(batch: list[tuple[Any, ...]]) -> list[tuple[object, ...] | None]:
    watchdog, linked_folders = _Watchdog(), dict[str, bool]()
    try:
        return [_extract(ExtractJob(*job), watchdog, linked_folders) for job in batch]
    finally:
        faulthandler.cancel_dump_traceback_later()


def _extract(job: ExtractJob, watchdog: _Watchdog, linked_folders: dict[str, bool]) -> tuple[object, ...] | None:
    digest = b""
    try:
        location = os.path.realpath(os.path.join(FOLDER, job.path[1:])) if job.path.startswith("\0") else job.location
        text = read_text(location, linked_folders) if job.text is None else job.text
        digest = digest_of(job.language, text)
        if digest == job.known_digest:
            return None
        refuse_if_large(len(text))
        watchdog.allow(PARSE_SECONDS * (1 + len(text) / 1e6))
        facts = extract(
            job.file_id, job.path, job.language, text, (lambda: _last_sound_text(job)) if job.is_being_typed else None
        )
        if facts.nodes and (cues := cue_keys(language_named(job.language).family, text)):
            published = (*facts.interface.published, *((key, 0) for key in cues))
            facts = facts._replace(interface=facts.interface._replace(published=published))
        if any(_HALF_A_CHARACTER.search(key) for key, _ in facts.interface.published if not key.isascii()):
            raise Unextractable("a name in it holds half of a surrogate pair")
        interface, sites = facts.interface.serialised(), marshal.dumps(facts.sites)
        published = facts.interface.published
        return tuple(
            Extracted(digest, "", interface, sites, published, facts.nodes, facts.documents, facts.syntax_error_line)
        )
    except GrammarUnavailable as problem:
        # With no digest the file is tried again, and so is read once the install is repaired.
        return tuple(jobs.skipped(str(problem)))
    except (UnreadableFile, Unextractable) as problem:
        return tuple(jobs.skipped(str(problem), digest))
    except Exception as error:
        # A fault in one language's code costs that file only, and is listed with the others that were skipped.
        return tuple(jobs.skipped(f"Synapses failed on it: {type(error).__name__}", digest, fault_row(error)))


def _last_sound_text(job: ExtractJob) -> str:
    if job.last_sound_text is not None:
        return job.last_sound_text
    try:
        return read_text(job.location)
    except UnreadableFile:
        return ""


def _resolve(database: str, file_ids: list[int]) -> list[tuple[object, ...]]:
    linking, reader, files = _linking(database)
    return [tuple(linking.link(file_id, reader, files)) for file_id in file_ids]


def _scan(database: str, setting: "ScanSetting", work: "list[ScanJob]") -> list[tuple[object, ...]]:
    return [tuple(scan) for scan in _scanning(database, setting).scan(work)]


@lru_cache(maxsize=1)
def _scanning(database: str, setting: "ScanSetting") -> "Scanning":
    from synapses.index.scanning import Scanning, ScanSetting

    # What resolving left stays until the worker ends, so the collections between scans need not walk it.
    gc.freeze()
    return Scanning(ScanSetting(*setting), *_linking(database))


@lru_cache(maxsize=1)
def _linking(database: str) -> "tuple[Linking, GraphReader, dict[int, SourceFile]]":
    """Workers that resolved are stopped after the update, so what this holds is never out of date."""
    from synapses.index.linking import Linking
    from synapses.store.database import connect
    from synapses.store.graph_reader import GraphReader

    forget_identifiers()
    reader = GraphReader(connect(database))
    return Linking(), reader, {file.id: file for file in reader.files()}


@lru_cache(maxsize=1)
def _nowhere() -> int:
    return os.open(os.devnull, os.O_WRONLY)
