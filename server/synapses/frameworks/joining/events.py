"""Makes one node of each event and each setting, and leads their ends to it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from synapses.frameworks.ends import EventEnd, SettingEnd
from synapses.frameworks.joining.rows import Rows
from synapses.model.edge_kinds import EdgeKind
from synapses.model.graph import WRITE, file_id_of, unpack_place
from synapses.model.paths import project_of

_ROLES = ("declares", "serves", "handles", "sends")


class _Event(NamedTuple):
    node: int
    first: EventEnd
    """The end at which it stands."""
    ends: Sequence[EventEnd]
    channel: str


def add_events(rows: Rows, ends: Sequence[EventEnd]) -> None:
    by_key = defaultdict(list)
    named = {end.key: end.channel for end in ends if end.role == "names"}
    for end in ends:
        if end.role != "names":
            by_key[named.get(end.key, end.key)].append(end)
    events: list[_Event] = []
    for group in by_key.values():
        channels = list(dict.fromkeys(end.channel for end in group if end.channel and end.role != "sends")) or [""]
        for channel in channels:
            events += _event(rows, [end for end in group if not channel or end.channel in (channel, "")], channel)
    in_place = defaultdict(list)
    for event in sorted(events, key=lambda event: -event.first.place):
        if event.first.inner_edges is not None:
            in_place[event.first.source].append(event)
    for event in events:
        _add_edges(rows, event, in_place)


def add_settings(rows: Rows, ends: Sequence[SettingEnd]) -> None:
    """A setting stands where it is first set, or else where it is first read."""
    by_name = defaultdict(list)
    for end in ends:
        by_name[project_of(rows.path_of(end.source)), end.name].append(end)
    for group in by_name.values():
        if reads := [end for end in group if not end.is_set]:
            first = min(group, key=lambda end: (rows.is_test(end.source), not end.is_set, _is_hidden(rows, end)))
            node = rows.node("setting", reads[0].name, first.source, first.place)
            for end in group:
                rows.edge(end.source, EdgeKind.REFERENCES, node, end.place | (WRITE if end.is_set else 0))


def _is_hidden(rows: Rows, end: SettingEnd) -> bool:
    """What is in a folder such as `.github` is about the project's tools, more than about the application."""
    return "/." in f"/{rows.path_of(end.source)}"


def _event(rows: Rows, ends: Sequence[EventEnd], channel: str) -> list[_Event]:
    """What only one side speaks of is a library's own event, such as a stream's `data`, unless the rules know it."""
    roles = {end.role for end in ends}
    if roles.isdisjoint(("declares", "serves")) and not {"handles", "sends"} <= roles:
        return []
    first = min(ends, key=lambda end: (_ROLES.index(end.role), rows.is_test(end.source)))
    return [_Event(rows.node("event", first.name, first.source, first.place, first.end_line), first, ends, channel)]


def _add_edges(rows: Rows, event: _Event, in_place: Mapping[int, Sequence[_Event]]) -> None:
    """`in_place` has the events whose handlers are written in each definition, the last first."""
    node, first, ends, channel = event

    def doer(source: int, place: int) -> int:
        line = unpack_place(place)[0]
        around = (one for one in in_place.get(source, ()) if one.first.place < place and line <= one.first.end_line)
        return next((one.node for one in around), source)

    # An end whose channel is not known may be on another one.
    channels = {end.channel for end in ends}
    senders = {end.source for end in ends if end.role == "sends" and not end.is_guess}
    for end in ends:
        is_guess = end.is_guess or (len(channels) > 1 and (not end.channel or not channel))
        if end.role == "sends":
            if not (end.is_guess and end.source in senders):
                rows.edge(doer(end.source, end.place), EdgeKind.SENDS, node, end.place, possible=is_guess)
        elif end is first and end.inner_edges is not None:
            for kind, target, place in end.inner_edges:
                if doer(end.source, place) == node:
                    rows.edge(node, kind, target, place)
        elif end.role != "declares":
            is_here = file_id_of(end.source) == file_id_of(node)
            handler = end.handler or end.source
            rows.edge(node, EdgeKind.HANDLED_BY, handler, end.place if is_here else first.place, possible=is_guess)
