"""Keeps routes, requests, events and settings current, in the database and in an overlay.

Scanning a file records what it read, as resolving does, so an edit scans only the files whose result it can change.
Their ends are then joined with everybody's, and the files whose share of the result differs get new rows.
"""

import marshal
from collections.abc import Callable, Collection, Iterable, Mapping

from synapses.frameworks.catalog import frameworks_in_use
from synapses.index.changes import readers_of
from synapses.index.discovery import Discovery
from synapses.index.linking import Linking
from synapses.index.scanning import ScanJob, Scanning, ScanSetting, graph_without_wiring
from synapses.index.stamps import UNSETTLED
from synapses.model.edge_kinds import EdgeKind
from synapses.model.facts import Resolution, Signs
from synapses.model.graph import WIRED, WRITE, SourceFile
from synapses.model.hashing import blake2b
from synapses.model.wiring import FileWiring, Scan, text_key, users_key
from synapses.store.graph_reader import GraphReader, id_range
from synapses.store.graph_writer import GraphWriter
from synapses.store.overlay import OverlaidWiring, Overlay
from synapses.store.wiring_tables import WiringTables

_FOLLOWED_BACK = frozenset(map(int, (EdgeKind.CALLS, EdgeKind.EXTENDS, EdgeKind.IMPLEMENTS)))


class StoredWiring:
    """The part of one update that concerns frameworks. Each method runs inside one of the update's transactions."""

    def __init__(self, reader: GraphReader) -> None:
        self._reader = reader
        self._tables = WiringTables(reader.connection)
        self._has_scans = self._tables.has_scans()
        self._signs: dict[int, Signs] = {}
        self._keys: set[int] = set()

    def is_out_of_date(self) -> bool:
        return self._tables.is_out_of_date()

    def facts_changed(self, keys: set[int], removed: Collection[SourceFile]) -> None:
        self._tables.replace_signs({file.id: Signs() for file in removed})
        keys = keys | {text_key(file.path) for file in removed}
        self._tables.mark_unscanned({file.id for file in removed} | readers_of(keys, self._tables.lookups()))

    def resolved(self, file: SourceFile, resolution: Resolution) -> None:
        self._signs[file.id] = Signs(*resolution.signs)
        if self._has_scans:
            self._keys.update(_keys_changed_by(file.path, resolution))

    def all_resolved(self) -> None:
        tables = self._tables
        tables.replace_signs(self._signs)
        if tables.in_use() or frameworks_in_use(tables.marks()):
            tables.mark_unscanned(self._signs.keys() | readers_of(self._keys, tables.lookups()))
        else:
            tables.mark_up_to_date()

    def update(
        self,
        files: dict[int, SourceFile],
        discovery: Discovery,
        scan: Callable[[ScanSetting, list[ScanJob]], Iterable[Scan]],
    ) -> int | None:
        """Gives the new generation, unless the list of files has to be read again."""
        tables = self._tables
        in_use, stale, ends = frameworks_in_use(tables.marks()), tables.unscanned(), tables.ends()
        is_same_use = set(in_use) == tables.in_use()
        signs = tables.signs(stale if is_same_use else None)
        scans = _scans(stale if is_same_use else {*signs, *ends}, signs, files, _setting(in_use, discovery), scan)
        for file_id, found in scans.items():
            tables.set_scan(file_id, found)
        tables.set_in_use(in_use)
        tables.mark_up_to_date()
        generation, digests = GraphWriter(self._reader.connection).raise_generation(), tables.digests()
        if _take_in(ends, scans) or b"" in digests.values():
            self._store(_joined(self._reader, files, Overlay(), ends), digests, files, generation)
        changed = {file_id for found in scans.values() if found for file_id in found.changed_files}
        tables.forget_text_of(changed, UNSETTLED)
        return None if changed else generation

    def _store(
        self, wiring: dict[int, FileWiring], digests: dict[int, bytes], files: dict[int, SourceFile], generation: int
    ) -> None:
        from synapses.extract.search_terms import documents

        new = {file_id: _digest(rows) for file_id, rows in wiring.items()}
        differing = sorted(one for one in new.keys() | digests.keys() if new.get(one) != digests.get(one))
        for file_id in digests.keys() & differing:
            self._tables.remove_wiring(file_id)
        for file_id in differing:
            if rows := wiring.get(file_id):
                self._tables.add_wiring(file_id, new[file_id], rows, documents(files[file_id].path, None, rows.nodes))
        self._tables.mark_edges_changed(differing, generation)


def with_wiring(
    overlay: Overlay,
    previous: Overlay,
    changed_keys: set[int],
    stale_files: Mapping[int, str],
    reader: GraphReader,
    stored_files: dict[int, SourceFile],
    discovery: Discovery,
    linking: Linking,
) -> Overlay:
    """The overlay with the wiring that follows from it. The keys and files are those that differ from `previous`."""
    tables = WiringTables(reader.connection)
    own_signs = {file_id: Signs(*resolution.signs) for file_id, resolution in overlay.resolutions.items()}
    in_use = frameworks_in_use(tables.marks(overlay.hidden_edges).union(*(one.marked for one in own_signs.values())))
    before = previous.wiring or OverlaidWiring(Overlay(), tuple(sorted(tables.in_use())), {}, None, {})
    if not in_use and not before.in_use and not before.scans:
        return overlay
    keys = changed_keys.union(
        *(_keys_changed_by(path, overlay.resolutions.get(one)) for one, path in stale_files.items())
    )
    stale = stale_files.keys() | readers_of(keys, ((one, scan.lookups) for one, scan in before.scans.items() if scan))
    stale |= readers_of(keys, tables.lookups()) - before.scans.keys()
    is_same_use, ends = set(in_use) == set(before.in_use), tables.ends()
    signs = tables.signs(stale if is_same_use else None) | own_signs
    files = {file_id: file for file_id, file in stored_files.items() if file_id not in overlay.removed}
    files.update((file_id, overlaid.file) for file_id, overlaid in overlay.files.items())
    scans = _scans(
        stale if is_same_use else {*signs, *ends, *before.scans},
        signs,
        files,
        _setting(in_use, discovery),
        lambda setting, jobs: Scanning(setting, linking, reader, stored_files, overlay).scan(jobs),
    )
    _take_in(ends, before.scans)
    joined, digests = None if _take_in(ends, scans) else before.joined, tables.digests()
    if joined is None:
        joined = _joined(reader, files, overlay, ends)
    # Of a file whose edges or nodes the overlay hides, it has to supply the wired ones too.
    shown = {
        file_id: joined.get(file_id, FileWiring([], []))
        for file_id in (joined.keys() | digests.keys()) & files.keys()
        if file_id in overlay.hidden_edges or file_id not in joined or _digest(joined[file_id]) != digests.get(file_id)
    }
    resolutions = dict(overlay.resolutions)
    for file_id, rows in shown.items():
        unwired = resolutions.get(file_id) or _stored_resolution(reader, file_id)
        resolutions[file_id] = unwired._replace(edges=unwired.edges + rows.edges)
    wiring = OverlaidWiring(overlay, in_use, before.scans | scans, joined, shown)
    return Overlay(overlay.files, resolutions, overlay.removed, wiring)


def _scans(
    stale: Iterable[int],
    signs: Mapping[int, Signs],
    files: Mapping[int, SourceFile],
    setting: ScanSetting,
    scan: Callable[[ScanSetting, list[ScanJob]], Iterable[Scan]],
) -> dict[int, Scan | None]:
    """None for a file that has gone, or has no sign of a framework that is in use."""
    in_use = set(setting.in_use)
    found: dict[int, Scan | None] = dict.fromkeys(stale)
    wanted = [
        one
        for one in sorted(found)
        if one in files and one in signs and in_use & {*signs[one].marked, *signs[one].called}
    ]
    jobs = [(files[one].path, tuple(name for name in signs[one].marked if name in in_use)) for one in wanted]
    found.update(zip(wanted, scan(setting, jobs) if jobs else (), strict=True))
    return found


def _take_in(ends: dict[int, bytes], scans: Mapping[int, Scan | None]) -> bool:
    """Says whether any ends changed."""
    new = {file_id: scan.ends if scan else b"" for file_id, scan in scans.items()}
    differs = any(ends.get(file_id, b"") != packed for file_id, packed in new.items())
    ends.update(new)
    return differs


def _joined(
    reader: GraphReader, files: dict[int, SourceFile], overlay: Overlay, ends: Mapping[int, bytes]
) -> dict[int, FileWiring]:
    from synapses.frameworks.joining.join import join

    in_order = sorted((files[file_id].path, packed) for file_id, packed in ends.items() if packed)
    return join(graph_without_wiring(reader, files, overlay), [packed for _, packed in in_order])


def _setting(in_use: tuple[str, ...], discovery: Discovery) -> ScanSetting:
    linked = [(prefix.rstrip("/"), discovery.locate(prefix)) for prefix, _, _ in discovery.scope.links]
    return ScanSetting(in_use, (("", discovery.locate("")), *linked))


def _keys_changed_by(path: str, resolution: Resolution | None) -> set[int]:
    edges = resolution.edges if resolution else ()
    targets = {target for _, kind, target, place, _ in edges if kind in _FOLLOWED_BACK or place & WRITE}
    return {text_key(path), *map(users_key, targets)}


def _stored_resolution(reader: GraphReader, file_id: int) -> Resolution:
    edges = [row for row in reader.edges_from(*id_range(file_id)) if not row[3] & WIRED]
    return Resolution(edges, reader.loose_ends_from(*id_range(file_id)), b"", 0, [])


def _digest(wiring: FileWiring) -> bytes:
    return blake2b(marshal.dumps(tuple(wiring), 2), digest_size=12).digest()
