"""Makes one node of each event and each setting, and leads their ends to it."""

from collections import defaultdict
from collections.abc import Sequence

from synapses.frameworks.ends import EventEnd, SettingEnd
from synapses.frameworks.joining.rows import Rows
from synapses.model.edge_kinds import EdgeKind
from synapses.model.graph import WRITE, file_id_of
from synapses.model.paths import project_of

_ROLES = ("declares", "serves", "handles", "sends")


def add_events(rows: Rows, ends: Sequence[EventEnd]) -> None:
    by_key = defaultdict(list)
    named = {end.key: end.channel for end in ends if end.role == "names"}
    for end in ends:
        if end.role != "names":
            by_key[named.get(end.key, end.key)].append(end)
    for group in by_key.values():
        channels = list(dict.fromkeys(end.channel for end in group if end.channel and end.role != "sends")) or [""]
        for channel in channels:
            _add_event(rows, [end for end in group if not channel or end.channel in (channel, "")], channel)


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


def _add_event(rows: Rows, ends: Sequence[EventEnd], channel: str) -> None:
    """What only one side speaks of is a library's own event, such as a stream's `data`, unless the rules know it."""
    roles = {end.role for end in ends}
    if roles.isdisjoint(("declares", "serves")) and not {"handles", "sends"} <= roles:
        return
    first = min(ends, key=lambda end: (_ROLES.index(end.role), rows.is_test(end.source)))
    node = rows.node("event", first.name, first.source, first.place, first.end_line)
    # An end whose channel is not known may be on another one.
    channels = {end.channel for end in ends}
    senders = {end.source for end in ends if end.role == "sends" and not end.is_guess}
    for end in ends:
        is_guess = end.is_guess or (len(channels) > 1 and (not end.channel or not channel))
        if end.role == "sends":
            if not (end.is_guess and end.source in senders):
                rows.edge(end.source, EdgeKind.SENDS, node, end.place, possible=is_guess)
        elif end.role != "declares":
            is_here = file_id_of(end.source) == file_id_of(node)
            handler = end.handler or end.source
            rows.edge(node, EdgeKind.HANDLED_BY, handler, end.place if is_here else first.place, possible=is_guess)
