"""Saving, changing and finding records: the one versioned, anchored thing that all knowledge is made of."""

import os
import re
import time
from collections.abc import Collection, Sequence
from typing import Any

import apsw

from synapses.graph.graph import Graph
from synapses.knowledge.anchors import anchor_name, code_state_of, follow, nodes_at
from synapses.knowledge.limits import MAX_ANCHORS, MAX_CONTENT, MAX_NAME, MAX_TAGS, MAX_TITLE, require_at_most
from synapses.knowledge.store import records as stored
from synapses.knowledge.store import team
from synapses.knowledge.store.database import KnowledgeDatabase
from synapses.knowledge.store.model import WRITTEN_KINDS, CodeState, Located, Place, Record
from synapses.knowledge.wording import mentions_its_name
from synapses.model.errors import UserError
from synapses.model.graph import Node
from synapses.model.text import normalise_newlines
from synapses.query.targets import find_target

STATUSES = {
    "task": ("pending", "in_progress", "blocked", "done"),
    "decision": ("accepted", "proposed", "superseded", "rejected"),
    "gap": ("open", "closed"),
}
"""The first of each is the default."""
LINK_KINDS = ("CALLS", "REFERENCES", "IMPORTS", "IMPLEMENTS")

_MAX_QUERY_WORDS = 40
_STOP_WORDS = frozenset(
    re.findall(r"\w+", "a an and are as at be by do does for from how i in is it of on or that the this to was we")
) | {"what", "when", "where", "which", "why", "with"}


def anchors_for(graph: Graph, targets: Sequence[str]) -> tuple[list[CodeState], tuple[Place, ...]]:
    require_at_most(MAX_ANCHORS, targets, "anchors")
    nodes = {node.key: node for node in (find_target(graph, target) for target in targets)}
    places = tuple(Place(key, key, node, False) for key, node in nodes.items())
    return [code_state_of(graph, node) for node in nodes.values()], places


def create(connection: apsw.Connection, draft: Record, anchors: Sequence[CodeState] = ()) -> Record:
    now = time.time()
    status = draft.status or STATUSES.get(draft.kind, ("",))[0]
    record = draft._replace(uid=draft.uid or new_uid(), status=status, editor=draft.author, created=now, updated=now)
    return _store(connection, record, anchors)


def revise(
    connection: apsw.Connection, record: Record, editor: str, anchors: Sequence[CodeState] | None = None, **changes: Any
) -> Record:
    """Makes a new version. `anchors` replace the record's own, and vouch for the code as it is."""
    updated = max(time.time(), record.updated + team.TICK)
    revised = record._replace(**changes, editor=editor, updated=updated, version=record.version + 1)
    return _store(connection, revised, anchors)


def require(connection: apsw.Connection, number: int | None, *, even_forgotten: bool = False) -> Record:
    if number is None:
        raise UserError("This action needs `id`: the number after # in a list of records or tasks.")
    record = stored.numbered(connection, number)
    if record is None:
        raise UserError(f"There is no record or task #{number}. List them to see their ids.")
    if record.forgotten and not even_forgotten:
        raise UserError(f'#{number} was forgotten. memory(action="restore", id={number}) brings it back.')
    return record


def require_version(record: Record, version: int | None) -> None:
    """Refuses a change that was made before the latest one was read."""
    if version is not None and version != record.version:
        raise UserError(
            f"#{record.id} is now at version {record.version}, by {record.editor}, and this edit is of version "
            f"{version}. Nothing was saved. Read it again, and edit that."
        )


def new_uid() -> str:
    return os.urandom(8).hex()


def locate(database: KnowledgeDatabase, graph: Graph, records: Sequence[Record]) -> list[Located]:
    """Each record with where its anchors are now."""
    uids = [record.uid for record in records if record.targets]
    states = database.try_read(lambda connection: stored.code_states(connection, uids)) if uids else {}
    located, moves = [], []
    for record in records:
        places = tuple(follow(graph, target, states.get((record.uid, target), ())) for target in record.targets)
        located.append(Located(record, places))
        for target, key, node, stale in places:
            is_new = node and all(seen.key != key for seen in states[record.uid, target])
            if node and is_new and not graph.overlay.files:
                moves.append((record.uid, target, code_state_of(graph, node, vouched=not stale)))

    def remember(connection: apsw.Connection) -> None:
        for move in moves:
            stored.add_code_state(connection, *move)

    if moves:
        # Remembered, so that the anchor still holds when the code is next edited.
        database.try_write(remember)
    return located


def anchored_to(
    database: KnowledgeDatabase, graph: Graph, nodes: Sequence[Node], kinds: Collection[str], limit: int
) -> list[Located]:
    """The records on those nodes, which are all of one file or folders above it. Newest first; -1 is no limit.

    With a file's own node come the records of code that has gone from that file.
    """
    keys = {node.key for node in nodes}

    def candidates(connection: apsw.Connection) -> list[Record]:
        if not stored.has_anchors(connection):
            return []
        names = {anchor_name(node) for node in nodes}
        fingerprints = {node.fingerprint for node in nodes} - {0}
        naming_themselves = {node.kind for node in nodes if mentions_its_name(graph, node)}
        displaced = [
            key
            for key, file, kind in stored.anchor_keys_near(
                connection, nodes[0].file, names, fingerprints, naming_themselves
            )
            if key not in graph.files and key not in keys and not nodes_at(graph, key, file, kind)
        ]
        found = stored.anchored_at(connection, keys, kinds, limit)
        found += stored.anchored_at(connection, displaced, kinds, -1) if displaced else []
        return sorted(set(found), key=lambda record: -record.updated)

    return [
        each
        for each in locate(database, graph, database.try_read(candidates))
        if any((place.key if place.node else place.key.partition("::")[0]) in keys for place in each.places)
    ][: limit if limit >= 0 else None]


def stale_in(database: KnowledgeDatabase, graph: Graph, path: str, limit: int) -> list[Located]:
    """Of the records that were last seen in the file. Only anchors that no longer match are followed."""
    present = {(node.key, node.fingerprint) for node in graph.nodes_in(path)} if path in graph.files else set()
    unmatched = database.try_read(
        lambda connection: stored.unmatched_in(connection, path, present, WRITTEN_KINDS, limit)
    )
    return [each for each in locate(database, graph, unmatched) if each.stale]


def search(connection: apsw.Connection, query: str, kind: str | None, limit: int) -> list[Record]:
    """Records with every word, then those with some. Text with no spaces between its words is matched as it is."""
    words = query_words(query)
    found = stored.matching(connection, words, kind, limit, every_word=True) if words else []
    if len(found) < limit and len(words) > 1:
        found += stored.matching(connection, words, kind, limit, every_word=False)
    found = found or stored.containing(connection, query.strip()[:MAX_TITLE], kind, limit)
    return list(dict.fromkeys(found))[:limit]


def query_words(query: str) -> list[str]:
    words = dict.fromkeys(re.findall(r"[^\W_]+", stored.with_words_split(query[:MAX_CONTENT]).lower()))
    return ([word for word in words if word not in _STOP_WORDS] or list(words))[:_MAX_QUERY_WORDS]


def _store(connection: apsw.Connection, record: Record, anchors: Sequence[CodeState] | None) -> Record:
    if anchors is not None:
        record = record._replace(targets=tuple(anchor.key for anchor in anchors))
        for anchor in anchors:
            stored.add_code_state(connection, record.uid, anchor.key, anchor)
    return stored.put(connection, _checked(record))


def _checked(record: Record) -> Record:
    require_at_most(MAX_CONTENT, record.content, "content")
    require_at_most(MAX_TITLE, record.title, "title")
    require_at_most(MAX_TAGS, record.tags, "tags")
    for tag in record.tags:
        require_at_most(MAX_NAME, tag, "tag")
    tags = tuple(dict.fromkeys(" ".join(tag.split()) for tag in record.tags if tag.strip()))
    content = normalise_newlines(record.content).strip()
    record = record._replace(title=" ".join(record.title.split()), content=content, tags=tags)
    if not record.text or (record.kind in ("plan", "task") and not record.title):
        raise UserError(f"A {record.kind} needs {'a `title`' if record.kind in ('plan', 'task') else 'some text'}.")
    if record.status not in (allowed := STATUSES.get(record.kind, ("",))):
        choices = f"is one of {', '.join(allowed)}" if allowed[0] else "is not kept"
        raise UserError(f"The status of a {record.kind} {choices}; got {record.status[:MAX_NAME]!r}.")
    if record.kind == "note" and not record.targets:
        raise UserError("A note is shown on its code, so it needs an anchor.")
    if record.kind == "link" and (len(record.targets) != 2 or record.title not in LINK_KINDS):
        raise UserError(f"A link joins two different targets, and its title is one of {', '.join(LINK_KINDS)}.")
    return record
