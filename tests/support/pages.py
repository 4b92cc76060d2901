r"""Reads a test page: Markdown in which each `##` section is a small project with its expected edges inline.

A line holding only `path/of/file.ext` in backticks names the code block under it. In the code, a comment says what
its line leads to, as a word, a colon and a list. `;` separates several:

    total(Cart())  # calls: cart.Cart.total, Cart; flows: Cart -> total

The words are the edge kinds (`calls`, `imports`, `references`, `extends`, `implements`, `embeds`, `overrides`,
`returns`, `receives`, `flows`, `renders`), and `possible`, `external`, `unknown`, `type-imports`, `missing`, `uses` (an
external import) and `defines` (kind and name). A target is a dotted tail of "path without extension, qualified name"
that fits only one node; `name@12` picks an overload by its line. A file is named by its path.

Where a line can hold no comment, `calls@+1:` on the line above speaks for it.

Every call must be listed. Any other word is checked, on every line, in the sections that use it.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from synapses.graph.possible import possible_targets
from synapses.model.graph import TYPE_ONLY, EdgeKind, Outcome

WORDS = "calls|imports|references|extends|implements|embeds|overrides|returns|receives|flows|possible|external|unknown"
WORDS += "|renders|type-imports|missing|uses|defines"
EXPECTATION = re.compile(rf"(?:#|//|--|%|;|/\*|\(\*|<!--) ((?:{WORDS})(?:@\+\d)?: .*?)(?: ?(?:\*/|\*\)|-->))?$")
FILE = re.compile(r"^`([^`\n]+)`\n+(`{3,})[^\n]*\n(.*?)^\2$", re.MULTILINE | re.DOTALL)


class Section(NamedTuple):
    title: str
    files: dict[str, str]


def sections(page):
    text = page.read_text(encoding="utf-8")
    blocks = [match.span() for match in FILE.finditer(text)]
    starts = [
        m.start() for m in re.finditer(r"^## ", text, re.MULTILINE) if not any(a < m.start() < b for a, b in blocks)
    ]
    parts = [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]
    return [
        Section(part.partition("\n")[0][3:], {path: code for path, _, code in FILE.findall(part)}) for part in parts
    ]


def differences(section, graph):
    """One sentence for each thing that the page expects and the graph lacks, or the other way round."""
    expected = defaultdict(list)
    for path, code in section.files.items():
        for number, line in enumerate(code.split("\n"), 1):
            for clause in match[1].split("; ") if (match := EXPECTATION.search(line)) else ():
                word, _, listed = clause.partition(": ")
                word, _, below = word.partition("@")
                expected[path, number + int(below or 0), word] += listed.strip().split(", ")
    if not expected:
        return ["the section expects nothing"]
    checked = {"calls", "possible"} | {word for _, _, word in expected}
    found = _found(graph)
    problems = [f"{path} was skipped: {reason}" for path, reason in graph.skipped.items()]
    for key in sorted(expected.keys() | {key for key in found if key[2] in checked}):
        left = set(found.get(key, ()))
        for wanted in expected.get(key, ()):
            fitting = {item for item in found.get(key, ()) if _fits(wanted, item, graph)}
            left -= fitting
            if not fitting:
                problems.append(f"{key[0]}:{key[1]} lacks {key[2]}: {wanted}")
        problems += [f"{key[0]}:{key[1]} also has {key[2]}: {_describe(item)}" for item in left]
    return problems


def _found(graph):
    found = defaultdict(set)
    for path in graph.files:
        for node in graph.nodes_in(path)[1:]:
            found[path, node.line, "defines"].add(f"{node.kind} {node.qualified_name}")
        guesses = [edge for end in graph.loose_ends_in(path) for edge in possible_targets(graph, end)]
        for edge in (*graph.edges_in(path), *guesses):
            word, item = edge.kind.name.lower(), graph.node(edge.target)
            if edge.kind == EdgeKind.DATA_FLOWS:
                word, item = "flows", (graph.node(edge.origin), item)
            elif edge.possible:
                word = "possible"
            elif edge.kind == EdgeKind.IMPORTS and edge.flags & TYPE_ONLY:
                word = "type-imports"
            found[path, edge.line, word].add(item)
        for end in graph.loose_ends_in(path):
            external = end.outcome in (Outcome.EXTERNAL, Outcome.FROM_LIBRARY)
            if not possible_targets(graph, end):
                words = ("missing", "uses") if end.kind == EdgeKind.IMPORTS else ("unknown", "external")
                found[path, end.line, words[external]].add(end.name)
    return found


def _fits(wanted, item, graph):
    if isinstance(item, str):
        return item == wanted or item.endswith(f".{wanted}")
    if len(item) == 2:
        return all(_fits(name, node, graph) for name, node in zip(wanted.split(" -> "), item, strict=True))
    return [node for node in graph.all_nodes() if _is_named(node, wanted)] == [item]


def _is_named(node, wanted):
    if node.kind == "file":
        return node.file == wanted
    dotted = f".{node.file.rpartition('.')[0].replace('/', '.')}.{node.qualified_name}"
    return any(name.endswith(f".{wanted}") for name in (dotted, f"{dotted}@{node.line}"))


def _describe(item):
    if isinstance(item, str):
        return item
    return " -> ".join(map(_describe, item)) if len(item) == 2 else f"{item.key}@{item.line}"
