"""Builds the overlay for unsaved or proposed text, redoing only what the latest change touches."""

import marshal
from collections.abc import Mapping

from synapses.index.changes import changed_keys, readers_of
from synapses.index.discovery import Discovery
from synapses.index.jobs import Extracted, ExtractJob
from synapses.index.linking import Linking
from synapses.index.source_files import digest_of
from synapses.index.update import StoredGraph
from synapses.index.wiring import with_wiring
from synapses.index.workers import WorkerPool
from synapses.model.facts import Interface, Resolution
from synapses.model.graph import SourceFile
from synapses.store.overlay import OverlaidFile, Overlay

# Far above any id that the database gives out.
_FIRST_UNSAVED_ID = 1 << 30


class OverlayBuilder:
    def __init__(self, stored: StoredGraph, workers: WorkerPool) -> None:
        self._stored = stored
        self._workers = workers
        self._linking = Linking()
        self._latest: Overlay | None = None
        self._extracted: dict[ExtractJob, OverlaidFile] = {}
        self._linked: tuple[frozenset[SourceFile], dict[int, Resolution]] = frozenset(), {}
        """Both are of the latest text that was not typed. Mostly that is the last commit, which is asked for again."""

    def unlinked(self, previous: Overlay, texts: Mapping[str, str | None], discovery: Discovery) -> Overlay:
        """As `build`, with the files' definitions and sites, but none of the edges that follow from them."""
        files, removed = self._overlaid_files(previous, texts, discovery, typed=False)
        return Overlay(files, removed=removed)

    def build(
        self, previous: Overlay, texts: Mapping[str, str | None], discovery: Discovery, *, typed: bool
    ) -> Overlay:
        """The overlay in which exactly these files differ from the disk. It is `previous` if nothing changed."""
        whole, previous = previous, previous.wiring.unwired if previous.wiring else previous
        files, removed = self._overlaid_files(previous, texts, discovery, typed)
        changed = {i for i in files.keys() | previous.files.keys() if files.get(i) is not previous.files.get(i)}
        changed |= removed ^ previous.removed
        if not changed:
            return whole
        overlay = Overlay(files, removed=removed)
        if not files and not removed:
            return overlay
        keys: set[int] = set()
        for file_id in changed:
            overlaid = files.get(file_id) or previous.files.get(file_id)
            path = (overlaid.file if overlaid else self._stored.files[file_id]).path
            keys |= changed_keys(path, self._interface(previous, file_id), self._interface(overlay, file_id))
        stale = changed | readers_of(keys, ((i, resolution.lookups) for i, resolution in previous.resolutions.items()))
        stale |= readers_of(keys, self._stored.reader.lookups()) - previous.resolutions.keys()
        if keys or previous is not self._latest:
            self._linking.forget()
        stored = self._stored
        present = [i for i in sorted(stale) if i in files or (i in stored.files and i not in removed)]
        resolutions = {i: resolution for i, resolution in previous.resolutions.items() if i not in stale}
        known = {} if typed else self._resolutions_known_for(overlay)
        for i in present:
            if i not in known:
                known[i] = self._linking.link(i, stored.reader, stored.files, overlay)
            resolutions[i] = known[i]
        self._latest = Overlay(files, resolutions, removed)
        paths = {i: (files.get(i) or previous.files.get(i) or stored.files[i]) for i in stale}
        stale_paths = {i: (one.file if isinstance(one, OverlaidFile) else one).path for i, one in paths.items()}
        return with_wiring(
            self._latest, whole, keys, stale_paths, stored.reader, stored.files, discovery, self._linking
        )

    def _resolutions_known_for(self, overlay: Overlay) -> dict[int, Resolution]:
        """They hold for as long as every file reads the same, whichever of them are stored and whichever overlaid."""
        shown = (file for file_id, file in self._stored.files.items() if file_id not in overlay.hidden_nodes)
        state = frozenset((*shown, *(overlaid.file for overlaid in overlay.files.values())))
        if state != self._linked[0]:
            self._linked = state, {}
        return self._linked[1]

    def _interface(self, overlay: Overlay, file_id: int) -> Interface | None:
        if file_id in overlay.files:
            return overlay.files[file_id].interface
        stored = file_id in self._stored.files and file_id not in overlay.removed
        return self._stored.reader.interface(file_id) if stored else None

    def _overlaid_files(
        self, previous: Overlay, texts: Mapping[str, str | None], discovery: Discovery, typed: bool
    ) -> tuple[dict[int, OverlaidFile], frozenset[int]]:
        before = {overlaid.file.path: overlaid for overlaid in previous.files.values()}
        next_id = max([_FIRST_UNSAVED_ID, *previous.files])
        files, removed, jobs = {}, set(), []
        for path, text in texts.items():
            earlier = before.get(path)
            stored = self._stored.files.get(self._stored.ids.get(path, 0))
            language = stored.language if stored else discovery.language_if_created(path)
            if text is None or language is None:
                removed.update([stored.id] if stored else [])
            elif earlier and earlier.text == text:
                files[earlier.file.id] = earlier
            elif not stored or stored.digest != digest_of(language, text):
                known = stored or (earlier and earlier.file)
                next_id += 1
                file_id = known.id if known else next_id
                sound = earlier.last_sound_text if typed and earlier else None
                jobs.append(ExtractJob(file_id, path, discovery.locate(path), language, b"", text, typed, sound))
        done = {job: self._extracted[job] for job in jobs if job in self._extracted}
        todo = [job for job in jobs if job not in done]
        for job, extracted in zip(todo, self._workers.extract(todo), strict=True):
            assert extracted is not None, "only a job with a known digest can come back unchanged"
            done[job] = _overlaid(job, extracted)
        if jobs and not typed:
            self._extracted = done
        files.update((job.file_id, done[job]) for job in jobs)
        return files, frozenset(removed)


def _overlaid(job: ExtractJob, extracted: Extracted) -> OverlaidFile:
    return OverlaidFile(
        SourceFile(job.file_id, job.path, job.language, extracted.digest, extracted.problem),
        job.text or "",
        Interface(*marshal.loads(extracted.interface)),
        marshal.loads(extracted.sites),
        extracted.nodes,
        extracted.documents,
        extracted.syntax_error_line,
        job.last_sound_text if extracted.syntax_error_line else job.text,
    )
