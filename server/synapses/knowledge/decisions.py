"""Decisions as files, which people can commit, review and edit, and which can be read back.

The database remembers what each file last held. So an edit of the file is told from a file that is only out of date.
"""

import json
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import apsw

from synapses.knowledge import records
from synapses.knowledge.decision_markdown import decision_markdown, parse_decision
from synapses.knowledge.paths import short_hash
from synapses.knowledge.store import erasures, patterns
from synapses.knowledge.store import records as stored
from synapses.knowledge.store.database import KnowledgeDatabase
from synapses.knowledge.store.model import CodeState, Record
from synapses.knowledge.store.transfer import Merged
from synapses.model.files import write_atomically
from synapses.model.text import decode

_FIELDS = ("title", "content", "status", "tags", "targets")
_FILE_FACT = "decision file "
_MOSTLY_THE_SAME = 0.6


class _LastSeen(NamedTuple):
    """A file when it was last written or imported."""

    record_uid: str
    uid_in_file: str
    hashes: dict[str, str]


def write_decisions(database: KnowledgeDatabase, root: Path, folder: Path) -> tuple[list[Path], list[Path]]:
    """Returns the files that are current, and those left alone because they hold edits that have not been imported."""
    with database.reading() as connection:
        decisions = {record: stored.versions(connection, record) for record in stored.newest(connection, ("decision",))}
        seen = _files_seen(connection)
    folder.mkdir(parents=True, exist_ok=True)
    present = {}
    for path in sorted(folder.glob("*.md"), key=lambda path: _fact_name(root, path) in seen):
        with suppress(UnicodeError):
            found = parse_decision(text := decode(path.read_bytes()))
            last = _last_seen(seen, root, path, found)
            present[last.record_uid if last else found.uid] = path, found, text, last
    written, kept = {}, []
    for record, versions in sorted(decisions.items()):
        slug = "-".join(re.findall(r"[^\W_]+", record.headline.lower()))[:60]
        path, on_disk, text, last = present.get(record.uid, (folder / f"{record.id:04}-{slug}.md", None, "", None))
        if path.is_symlink() or (path.exists() and (not on_disk or _edits(on_disk, last, versions))):
            kept.append(path)
            continue
        if not on_disk or _differences(on_disk, record):
            write_atomically(path, (text := decision_markdown(record, text)).encode())
        written[path] = record.uid, parse_decision(text)
    if written:
        with database.writing() as connection:
            for path, (uid, found) in written.items():
                _remember(connection, _fact_name(root, path), uid, found)
    return list(written), kept


def import_decision(
    connection: apsw.Connection,
    root: Path,
    path: Path,
    found: Record,
    editor: str,
    anchors: Callable[[Sequence[str]], list[CodeState]],
) -> Merged:
    """Only the fields that were edited in the file are changed, so an edit of another one here stays."""
    seen = _files_seen(connection)
    last = _last_seen(seen, root, path, found)
    if (last.record_uid if last else found.uid) in erasures.erased_uids(connection):
        return Merged(still_erased=1)
    own = _record_of(connection, found, last, {each.record_uid for each in seen.values()})
    if own is None:
        uid = "" if stored.with_uids(connection, [found.uid]) else found.uid
        own = records.create(connection, found._replace(uid=uid, author=found.author or editor), anchors(found.targets))
        merged = Merged(added=1)
    elif edits := _edits(found, last, stored.versions(connection, own)):
        changes = {field: getattr(found, field) for field in edits - {"targets"}}
        records.revise(connection, own, editor, anchors(found.targets) if "targets" in edits else None, **changes)
        merged = Merged(updated=1)
    else:
        merged = Merged()
    _remember(connection, _fact_name(root, path), own.uid, found)
    return merged


def _record_of(connection: apsw.Connection, found: Record, last: _LastSeen | None, filed: set[str]) -> Record | None:
    """`filed` has the uids of the records that are known to have a file."""
    uid = last.record_uid if last else found.uid
    if own := stored.with_uids(connection, [uid]).get(uid):
        # Else it is a new decision: in a copy of another's file, or under the name of a file that was deleted.
        is_own_file = bool(found.uid) and (last is not None or uid not in filed)
        is_alike = any(
            each.title == found.title or _share_words(each, found) for each in stored.versions(connection, own)
        )
        return own if is_own_file or is_alike else None
    if found.uid:
        return None
    namesakes = (each for each in stored.newest(connection, ("decision",)) if each.title == found.title)
    alike = (
        each
        for each in namesakes
        if each.content == found.content or (each.uid not in filed and _share_words(each, found))
    )
    return next(alike, None)


def _edits(found: Record, last: _LastSeen | None, versions: Sequence[Record]) -> set[str]:
    """The fields that someone changed in the file, and that the record lacks."""
    differences = _differences(found, versions[-1])
    if last:
        return {field for field in differences if _hashes(found)[field] != last.hashes[field]}
    return differences if all(_differences(found, version) for version in versions) else set()


def _differences(found: Record, record: Record) -> set[str]:
    """Only an exported file is expected to say everything."""
    said = ("title", "content", "tags", "targets") if found.uid else ("title", "content")
    given = (field for field in _FIELDS if field in said or getattr(found, field))
    return {field for field in given if getattr(found, field) != getattr(record, field)}


def _share_words(record: Record, other: Record) -> bool:
    ours, theirs = set(record.content.split()), set(other.content.split())
    return len(ours & theirs) > _MOSTLY_THE_SAME * len(ours | theirs)


def _last_seen(seen: dict[str, _LastSeen], root: Path, path: Path, found: Record) -> _LastSeen | None:
    last = seen.get(_fact_name(root, path))
    return last if last and found.uid in (last.uid_in_file, last.record_uid) else None


def _files_seen(connection: apsw.Connection) -> dict[str, _LastSeen]:
    return {name: _LastSeen(*json.loads(value)) for name, value in patterns.facts_under(connection, _FILE_FACT).items()}


def _remember(connection: apsw.Connection, fact_name: str, uid: str, found: Record) -> None:
    patterns.put_fact(connection, fact_name, json.dumps(_LastSeen(uid, found.uid, _hashes(found))))


def _hashes(found: Record) -> dict[str, str]:
    return {field: short_hash(json.dumps(getattr(found, field))) for field in _FIELDS}


def _fact_name(root: Path, path: Path) -> str:
    path = path.resolve()
    return _FILE_FACT + short_hash(os.path.normcase(path.relative_to(root) if path.is_relative_to(root) else path))
