"""The hover card: what is known about a symbol, on one screen.

It leaves out the signature and the full doc comment, which the language's own hover shows.
"""

import re
from collections.abc import Callable, Sequence
from posixpath import basename
from typing import NamedTuple

from synapses.editor.file_labels import file_labels
from synapses.knowledge.store.model import Claim, Located
from synapses.model.graph import WIRED_KINDS, Node
from synapses.render.text import code, escape, one_line, shorten
from synapses.rules.violation import BoundRule

NOT_IN_FORCE = ("proposed", "rejected", "superseded", "closed")
_LINKS_PER_GROUP = 4
_LINE_WIDTH = 96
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
    why_it_runs: str = ""
    """Of a definition that no code in the project is proven to use."""


LinkToGroup = Callable[[str], str]
"""From a group's title, the address of a link that lists all of it; empty for a client that has no such links."""


def render_card(
    card: Card, uri_of: Callable[[str], str], link_to: LinkToGroup, *, possible: bool = False, outdated: bool = False
) -> str:
    node = card.node
    place = _link(f"{basename(node.file)}:{node.line}" if node.parent else node.file, uri_of(node.file), node.line)
    project = f" of {code(node.file[1:].partition('/')[0])}" if node.file.startswith("@") else ""
    name = f"{code(shorten(label_of(node), _LINE_WIDTH))} · " if node.parent else ""
    heading = f"**Synapses** · {'possibly ' if possible else ''}{node.kind} {name}{place}{project}"
    heading += " · *the latest changes are not in yet*" * outdated
    summaries = [_prose(text) for text in (node.summary, card.model_summary, card.why_it_runs) if text]
    remarks = [*_few(list(map(_claim_line, card.claims))), *_few(list(map(_record_line, card.records)))]
    rules = _few([f"**Rule** {code(rule.id)} {_prose(rule.description or rule.summary)}" for rule in card.rules])
    # An editor shows about ten lines before it scrolls, so what the code cannot tell comes first.
    blocks = ([heading, *summaries], remarks, _group_lines(card.groups, uri_of, link_to), rules)
    return "\n\n".join("  \n".join(block) for block in blocks if block)


def label_of(node: Node) -> str:
    if node.kind in WIRED_KINDS:
        return node.name
    return node.qualified_name if node.parent else "/".join(node.file.split("/")[-2:])


def _group_lines(groups: Sequence[Group], uri_of: Callable[[str], str], link_to: LinkToGroup) -> list[str]:
    """Short groups share a line."""
    lines: list[str] = []
    room = 0
    for group in groups:
        text, width = _group_text(group, uri_of, link_to(group.title))
        if width <= room:
            lines[-1] += f" · {text}"
        else:
            lines.append(text)
            room = _LINE_WIDTH
        room -= width + 3
    return lines


def _group_text(group: Group, uri_of: Callable[[str], str], address_of_all: str) -> tuple[str, int]:
    """The Markdown, and how many characters of it are seen."""
    links: list[str] = []
    width = len(group.title)
    first = group.entries[:_LINKS_PER_GROUP]
    names = [label_of(entry.node) for entry in first]
    files = file_labels(entry.node.file for entry in first)
    for entry, name in zip(first, names, strict=True):
        place = f" ({files[entry.node.file]})" if names.count(name) > 1 else ""
        label = shorten(name, _LINE_WIDTH // 2) + place
        if len(links) > 2 and width + len(label) > _LINE_WIDTH:
            break
        width += len(label) + 2
        links.append(_link(label, uri_of(entry.node.file), entry.line))
    rest = len(group.entries) - len(links)
    more = "" if not rest else f"+{rest:,}" if group.counted else "more"
    ending = more and (f" [{more}]({address_of_all})" if address_of_all else f" {more}")
    return f"**{group.title}** {', '.join(links)}{ending}", width + len(more) + 1


def _record_line(located: Located) -> str:
    record = located.record
    stale = " · stale: the code has changed since" if located.stale else ""
    kind = f"{record.status} {record.kind}" if record.status in NOT_IN_FORCE else record.kind
    return f"**{kind.capitalize()}** {_prose(record.text)} · {code(shorten(record.author, 40))}{stale}"


def _claim_line(claim: Claim) -> str:
    return f"**Working here** {code(shorten(claim.agent, 40))} {_prose(claim.reason)}"


def _few(lines: list[str]) -> list[str]:
    rest = len(lines) - _REMARKS_PER_KIND
    return lines if rest <= 1 else [*lines[:_REMARKS_PER_KIND], f"… and {rest} more"]


def _link(label: str, uri: str, line: int) -> str:
    return f"[{escape(label)}]({uri}#L{line})"


def _prose(text: str) -> str:
    return _SELF_LINKING.sub(r"\\\g<0>", escape(shorten(one_line(text), _PROSE_LENGTH)))
