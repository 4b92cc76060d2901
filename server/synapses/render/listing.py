"""Nodes in sections, grouped by file, within a budget that is spent in steps of detail."""

from collections.abc import Iterable
from typing import NamedTuple

from synapses.model.graph import Node
from synapses.render.entities import name_and_line
from synapses.render.text import code


class _Entry(NamedTuple):
    node: Node
    text: str
    brief: bool

    @property
    def size(self) -> int:
        return len(self.text) + len(", " if self.brief else "  - \n")


class Listing:
    """Put every node in by name first, then put the best in again with more detail while there is room."""

    def __init__(self, characters: int, sections: Iterable[str]) -> None:
        self.room = characters
        self._sections: dict[str, dict[str, dict[int, _Entry]]] = {title: {} for title in sections}

    def put_name(self, section: str, node: Node, note: str = "") -> bool:
        """Names share the line of their file."""
        return self._put(section, _Entry(node, name_and_line(node) + note, True), 0)

    def put(self, section: str, node: Node, text: str, *, keep: int = 0) -> bool:
        """Gives the node a line of its own, in place of what it had. Says whether there was room."""
        return self._put(section, _Entry(node, text, False), keep)

    def lines(self) -> list[str]:
        lines = []
        for title, files in self._sections.items():
            lines += [f"## {title}"] if files else []
            for path, entries in files.items():
                ordered = sorted(entries.values(), key=lambda entry: entry.node.line)
                lines.append(f"- {code(path)} {', '.join(entry.text for entry in ordered if entry.brief)}".rstrip())
                lines += [f"  - {entry.text}" for entry in ordered if not entry.brief]
        return lines

    def _put(self, section: str, entry: _Entry, keep: int) -> bool:
        files, node = self._sections[section], entry.node
        cost = entry.size
        if earlier := files.get(node.file, {}).get(node.id):
            cost -= earlier.size
        if node.file not in files:
            cost += len(f"- {code(node.file)}\n") + (0 if files else len(f"## {section}\n"))
        if cost > self.room - keep:
            return False
        files.setdefault(node.file, {})[node.id] = entry
        self.room -= cost
        return True
