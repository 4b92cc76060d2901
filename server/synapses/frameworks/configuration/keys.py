"""The keys of a configuration file, each with the keys above it in its name."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from synapses.frameworks.engine.source import Source, place_of
from synapses.frameworks.engine.syntax import text_of
from synapses.model.graph import pack_place

_PROPERTY = re.compile(r"(\s*)([^\s#!=:][^\s=:]*)\s*[=:]?\s*(.*)")


class Key(NamedTuple):
    name: str
    place: int
    value: str
    """Empty for a section. It must not reach the graph, as it can be a secret."""


@lru_cache(maxsize=8)
def keys_in(source: Source, separator: str) -> list[Key]:
    return list(_properties(source) if source.file.language == "properties" else _nested(source.root, "", separator))


def _properties(source: Source) -> Iterator[Key]:
    is_continued = False
    for number, line in enumerate(source.text.split("\n"), 1):
        if not is_continued and (match := _PROPERTY.match(line)):
            yield Key(
                match[2], pack_place(number, len(match[1]), len(match[2].encode(errors="replace"))), match[3].strip()
            )
        is_continued = line.rstrip().endswith("\\")


def _nested(node: Node, above: str, separator: str) -> Iterator[Key]:
    for child in node.named_children:
        if key := child.child_by_field_name("key"):
            name = above + text_of(key).strip("\"'")
            inner = list(_nested(child, name + separator, separator))
            yield Key(name, place_of(key), "" if inner else text_of(child.child_by_field_name("value")))
            yield from inner
        else:
            yield from _nested(child, above, separator)
