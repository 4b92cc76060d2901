"""The hover card: what is known about a symbol, on one screen.

It leaves out the signature and the full doc comment, which the language's own hover shows.
"""

import re
from collections.abc import Callable, Sequence
from posixpath import basename
from typing import NamedTuple

from synapses.model.graph import Node
from synapses.render.text import code, escape, one_line, shorten
from synapses.rules.violation import BoundRule
from synapses.store.knowledge_model import Claim, Located

_LINKS_PER_GROUP = 4
_GROUP_WIDTH = 76
_REMARKS_PER_KIND = 3
_PROSE_LENGTH = 200
# Markdown viewers make links of bare addresses, and some make icons of `$(name)`.
_SELF_LINKING = re.compile(r"(?i)(?<=\w):(?=//)|(?<=www)\.|(?<=\w)@(?=\w)|(?<=\$)\(")


class Entry(NamedTuple):
    node: Node
    line: int
    """Where a click leads in the node's file: its definition, or its use of the card's symbol."""
    column: int
    length: int


class Group(NamedTuple):
    title: str
    entries: list[Entry]
    """The most relevant first."""
    counted: bool = True
    """False if the search stopped early, so that there may be more."""


class Card(NamedTuple):
    node: Node
    model_summary: str
    groups: list[Group]
    rules: Sequence[BoundRule]
    records: Sequence[Located]
    claims: Sequence[Claim]


def render_card(card: Card, uri_of: Callable[[str], str], *, possible: bool = False) -> str:
    node = card.node
    place = _link(f"{basename(node.file)}:{node.line}" if node.parent else node.file, uri_of(node.file), node.line)
    project = f" of {code(node.file[1:].partition('/')[0])}" if node.file.startswith("@") else ""
    name = f"{code(shorten(node.qualified_name, _GROUP_WIDTH))} · " if node.parent else ""
    heading = f"**Synapses** · {'possibly ' if possible else ''}{node.kind} {name}{place}{project}"
    summaries = [_prose(text) for text in (node.summary, card.model_summary) if text]
    groups = [_group_line(group, uri_of) for group in card.groups]
    remarks = [
        *_few([f"**Rule** {code(rule.id)} {_prose(rule.description or rule.summary)}" for rule in card.rules]),
        *_few([_record_line(located) for located in card.records]),
        *_few([_claim_line(claim) for claim in card.claims]),
    ]
    return "\n\n".join("  \n".join(block) for block in ([heading, *summaries], groups, remarks) if block)


def label_of(node: Node) -> str:
    return node.qualified_name if node.parent else "/".join(node.file.split("/")[-2:])


def _group_line(group: Group, uri_of: Callable[[str], str]) -> str:
    links: list[str] = []
    room = _GROUP_WIDTH
    first = group.entries[:_LINKS_PER_GROUP]
    names = [label_of(entry.node) for entry in first]
    for entry, name in zip(first, names, strict=True):
        place = f" ({basename(entry.node.file)})" if names.count(name) > 1 else ""
        label = shorten(name, _GROUP_WIDTH * 2 // 3) + place
        room -= len(label) + 2
        if len(links) > 2 and room < 0:
            break
        links.append(_link(label, uri_of(entry.node.file), entry.line))
    rest = len(group.entries) - len(links)
    more = "" if not rest else f" and {rest:,} more" if group.counted else " and more"
    return f"**{group.title}** {', '.join(links)}{more}"


def _record_line(located: Located) -> str:
    record = located.record
    stale = " · stale: the code has changed since" if located.stale else ""
    return f"**{record.kind.capitalize()}** {_prose(record.text)} · {code(shorten(record.author, 40))}{stale}"


def _claim_line(claim: Claim) -> str:
    return f"**Working here** {code(shorten(claim.agent, 40))} {_prose(claim.reason)}"


def _few(lines: list[str]) -> list[str]:
    rest = len(lines) - _REMARKS_PER_KIND
    return lines if rest <= 1 else [*lines[:_REMARKS_PER_KIND], f"… and {rest} more"]


def _link(label: str, uri: str, line: int) -> str:
    return f"[{escape(label)}]({uri}#L{line})"


def _prose(text: str) -> str:
    return _SELF_LINKING.sub(r"\\\g<0>", escape(shorten(one_line(text), _PROSE_LENGTH)))
