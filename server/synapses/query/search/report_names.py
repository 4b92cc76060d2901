"""The definitions and files that a bug report names, in its prose and in its code."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import islice, pairwise
from textwrap import dedent
from typing import NamedTuple

from synapses.extract.search_terms import terms
from synapses.graph.graph import Graph
from synapses.languages.catalog import Language, language_for_name, languages
from synapses.model.graph import CALLABLE_KINDS, TYPE_KINDS, Node
from synapses.query.search.report_text import Report, Snippet
from synapses.query.search.report_words import CHATTER
from synapses.query.stack_traces import files_ending_like

Proposer = Callable[[Graph, Mapping[str, str | None]], Graph]
"""Gives the graph as it would be if those files had that text."""

_MOST_NAMES = 150
_MOST_NAMESAKES = 6
_MOST_CODE = 10_000
_SNIPPET_FILE = "snippet_of_a_report"
_NAMEABLE_KINDS = CALLABLE_KINDS | TYPE_KINDS | {"property"}
_NAME = re.compile(r"([`.]?)\b([A-Za-z_]\w*(?:(?:\.|::|#|->)[A-Za-z_]\w*)*)([(`]?)")
_SEPARATOR = re.compile(r"\.|::|#|->")
_SPELT_AS_CODE = re.compile(r"[._:#>]|.[A-Z]")
_CAPITALISED = 0.7
_PATH = re.compile(r"(?<![\w./\\-])([\w./\\-]*\w\.[A-Za-z]\w{0,5})\b(?![.(/]\w|\()(?:(?:#L|:)(\d{1,9}))?")


class _Passage(NamedTuple):
    text: str
    weight: float
    plain_word: float
    """The odds that a word which is not written as code is meant as a name."""


class Named(NamedTuple):
    definitions: dict[int, float]
    """How surely and how prominently each is named, from 0 to 1."""
    pinpointed: set[int]
    """Those that the title or the prose gives with their class, or by a file and a line."""
    files: set[str]


def named_in(graph: Graph, report: Report, language: str, propose: Proposer) -> Named:
    """`language` is that of a snippet that does not give its own."""
    used = _used_by_snippets(graph, report.snippets, language, propose)
    code = "\n".join(snippet.code for snippet in report.snippets)
    said = [_Passage(report.title, 1, 0.5), _Passage(report.prose, 0.5, 0)]
    named = Named({}, set(), set())
    for passage in (*said, _Passage(code, 0.4, 0.3), _Passage(report.output, 0.1, 0)):
        for (owner, name), odds in islice(_names(passage).items(), _MOST_NAMES):
            namesakes = [node for node in graph.nodes_named(name) if _can_be_meant(node)]
            owned = [node for node in namesakes if _belongs_to(node, owner)] if owner else []
            meant = owned or [node for node in used.get(name, ()) if _can_be_meant(node)] or namesakes
            for node in meant if len(meant) <= _MOST_NAMESAKES else ():
                strength = passage.weight * odds / len(meant) ** 0.5
                named.definitions[node.id] = max(named.definitions.get(node.id, 0), strength)
            if passage in said:
                named.pinpointed.update(node.id for node in owned if node.parent and "." in node.qualified_name)
    for path, line in _places(graph, f"{report.title}\n{report.prose}"):
        named.files.add(path)
        if line:
            named.pinpointed.add(graph.node_at(path, line).id)
    return named


def _names(passage: _Passage) -> dict[tuple[str, str], float]:
    """Each name after what qualifies it, with the odds that it is meant as a name."""
    found: dict[tuple[str, str], float] = {}
    for match in _NAME.finditer(passage.text):
        before, written, after = match.groups()
        if before or after or _SPELT_AS_CODE.search(written):
            odds = 1.0
        elif written.lower() in CHATTER or not terms(written):
            continue
        else:
            odds = _CAPITALISED if written[0].isupper() and match.start() else passage.plain_word
        for owner, name in pairwise(["", *_SEPARATOR.split(written)]):
            if odds and len(name) > 1:
                found[owner, name] = max(found.get((owner, name), 0), odds)
    return found


def _can_be_meant(node: Node) -> bool:
    return node.kind in _NAMEABLE_KINDS and not node.is_test


def _belongs_to(node: Node, owner: str) -> bool:
    module = node.file.rpartition("/")[2].partition(".")[0]
    return f".{module}.{node.qualified_name}".endswith(f".{owner}.{node.name}")


def _places(graph: Graph, text: str) -> Iterator[tuple[str, int]]:
    """The files that are given by a path or a link, each with its line or 0."""
    for path, line in islice(dict.fromkeys(_PATH.findall(text)), _MOST_NAMES):
        files, _ = files_ending_like(graph, path.replace("\\", "/"))
        if len(files) == 1:
            yield files[0], int(line or 0)


def _used_by_snippets(graph: Graph, snippets: list[Snippet], usual: str, propose: Proposer) -> dict[str, list[Node]]:
    """By name. The snippets are resolved as an unsaved file would be, which tells namesakes apart."""
    present = {file.language for file in graph.files.values()}
    pieces = defaultdict(list)
    for snippet in snippets:
        language = _language_called(snippet.language) or languages().get(usual)
        if language and language.name in present and language.extensions and not language.holds_secrets:
            pieces[_SNIPPET_FILE + language.extensions[0]].append(dedent(snippet.code))
    texts = {path: "\n".join(each)[:_MOST_CODE] + "\n" for path, each in pieces.items() if path not in graph.files}
    if not texts:
        return {}
    proposed = propose(graph, texts)
    edges = [edge for path in texts if path in proposed.files for edge in proposed.edges_in(path)]
    used = defaultdict(list)
    for node in graph.nodes(edge.target for edge in edges if edge.kind.names_target and not edge.possible).values():
        used[node.name].append(node)
    return used


def _language_called(word: str) -> Language | None:
    """A fence gives a language's name or its extension."""
    return languages().get(word) or languages().get(language_for_name(f"snippet.{word}") if word else "")
