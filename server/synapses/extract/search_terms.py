"""The terms by which search finds each node of a file."""

import re
from collections.abc import Sequence

from synapses.model.facts import Document, NodeRow
from synapses.model.graph import CALLABLE_KINDS

_HUMP = re.compile(r"(?=[A-Z])(?<=[a-z0-9])")


def documents(path: str, text: str | None, nodes: Sequence[NodeRow]) -> list[Document]:
    """One for each node, in order of id. `text` is None where the file's contents must not be indexed."""
    lines = _HUMP.sub(" ", text).split("\n") if text else []
    found = []
    for node_id, _, kind, _, qualified_name, _, _, start, end, _, signature, summary, _ in sorted(nodes):
        body = "\n".join(lines[start - 1 : end]) if kind in CALLABLE_KINDS else f"{signature} {summary}"
        found.append((node_id, _HUMP.sub(" ", qualified_name), path, body))
    return found
