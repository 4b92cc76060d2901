"""A row of a tree or a list, as plain text. Icons are named as in VS Code's set."""

from collections.abc import Sequence
from posixpath import basename
from typing import Literal, NamedTuple

from synapses.editor.card_markdown import label_of
from synapses.editor.file_labels import file_labels
from synapses.editor.symbols import Spot, spot_of
from synapses.model.graph import Node
from synapses.render.text import one_line, shorten

MAX_CHILDREN = 200
_OPEN_UP_TO = 6
_LABEL_LENGTH = 160
_NODE_ICONS = {
    "trait": "symbol-interface",
    "type": "symbol-class",
    "macro": "symbol-function",
    "variant": "symbol-enum-member",
    "section": "symbol-text",
    "block": "symbol-object",
    "route": "globe",
    "setting": "gear",
}

Role = Literal["", "record", "staleRecord", "lostRecord", "task", "plan", "claim", "addedRule", "tests"]


class Item(NamedTuple):
    label: str
    description: str = ""
    icon: str = ""
    tooltip: str = ""
    spot: Spot | None = None
    role: Role = ""
    """Which actions it has. They take the fields that follow."""
    identifier: int = 0
    version: int = 0
    name: str = ""
    """A record's title, a rule's id, or the holder of a claim."""
    content: str = ""
    """A record's text, or the scope of a claim."""
    expanded: bool = True
    children: Sequence["Item"] = ()


def node_item(node: Node, spot: Spot | None = None) -> Item:
    spot = spot or spot_of(node)
    icon = _NODE_ICONS.get(node.kind, f"symbol-{node.kind}")
    return Item(label_of(node), short_place(spot), icon, f"{spot.file}:{spot.line}", spot)


def group(title: str, items: list[Item], is_counted: bool = True) -> Item:
    count = f"{len(items):,}" if is_counted else "nearest"
    children = _told_apart(with_count_of_rest(items))
    return Item(as_label(title), count, expanded=len(items) <= _OPEN_UP_TO, children=children)


def with_count_of_rest(items: list[Item]) -> list[Item]:
    """A last row counts what does not fit."""
    rest = len(items) - MAX_CHILDREN
    return [*items[:MAX_CHILDREN], Item("", f"and {rest:,} more")] if rest > 0 else items


def _told_apart(items: list[Item]) -> list[Item]:
    """Nine rows that all read `main.go:30` get their folders."""
    labels = file_labels(item.spot.file for item in items if item.spot)

    def with_folders(text: str, spot: Spot | None) -> str:
        if not spot or not text.endswith(short_place(spot)):
            return text
        return f"{text.removesuffix(short_place(spot))}{labels[spot.file]}:{spot.line}"

    return [
        item._replace(label=with_folders(item.label, item.spot), description=with_folders(item.description, item.spot))
        for item in items
    ]


def short_place(spot: Spot) -> str:
    return f"{basename(spot.file)}:{spot.line}"


def as_label(text: str) -> str:
    return shorten(one_line(text), _LABEL_LENGTH)


def joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))
