"""The lines that hold a piece of text, in any file of the project, as grep finds them."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from synapses.extract.search_terms import whole_terms
from synapses.graph.graph import Graph
from synapses.languages.catalog import language_named
from synapses.model.graph import LOCAL_ID_BITS
from synapses.query.text_index import TextIndex

_MOST_TERMS = 8
_WORD_CHARACTER = "[A-Za-z0-9_]"


class Match(NamedTuple):
    line: int
    offset: int
    """Where in the file's text the line's first match starts."""


class FileMatches(NamedTuple):
    text: str
    """The whole file. It may hold secrets, so an answer shows only what `shown_line` gives."""
    matches: list[Match]


class FoundLines(NamedTuple):
    files: dict[str, FileMatches]
    unsearched: dict[str, str]
    """Why each file that was not looked at was not."""
    searched: Collection[str]


def lines_with_word(graph: Graph, word: str) -> FoundLines:
    """As `git grep --word-regexp --fixed-strings`."""
    return _found(graph, [word], word_pattern(word), _files_that_may_have(graph, word), whole_word=True)


def indexed_lines_with_word(graph: Graph, word: str) -> dict[str, FileMatches]:
    """Quicker, since most of a project's files may be translations or data, which nothing has read yet."""
    texts, pattern = (
        graph.texts_holding(word, _files_that_may_have(graph, word), others=False).texts,
        word_pattern(word),
    )
    return {path: FileMatches(text, matches_in(text, pattern)) for path, text in texts.items() if path in graph.files}


def lines_with_text(graph: Graph, *texts: str) -> FoundLines:
    """As `git grep --fixed-strings`, for any of the texts. Text of several lines is found at its first."""
    return _found(graph, texts, re.compile("|".join(map(re.escape, texts))), graph.files)


def matches_in(text: str, pattern: re.Pattern[str]) -> list[Match]:
    matches: list[Match] = []
    line, position = 1, 0
    for match in pattern.finditer(text):
        start = match.start()
        breaks = text.count("\n", position, start)
        line, position = line + breaks, start
        if breaks or not matches:
            matches.append(Match(line, start))
    return matches


def word_pattern(word: str) -> re.Pattern[str]:
    """The text comes first, because only then does the engine skip ahead to it."""
    written = re.escape(word)
    before = f"(?<!{_WORD_CHARACTER}{written})" if re.match(_WORD_CHARACTER, word) else ""
    after = f"(?!{_WORD_CHARACTER})" if re.match(_WORD_CHARACTER, word[-1:]) else ""
    return re.compile(written + before + after)


def line_around(text: str, offset: int) -> tuple[str, int]:
    """The line that holds the offset, and the offset within it."""
    start, end = text.rfind("\n", 0, offset) + 1, text.find("\n", offset)
    return text[start : end if end >= 0 else None], offset - start


def _found(
    graph: Graph,
    wanted: Sequence[str],
    pattern: re.Pattern[str],
    candidates: Collection[str],
    *,
    whole_word: bool = False,
) -> FoundLines:
    texts, unsearched, searched = graph.texts_holding(wanted[0], candidates, whole_word=whole_word)
    for other in wanted[1:]:
        texts |= graph.texts_holding(other, candidates).texts
    found = ((path, FileMatches(content, matches_in(content, pattern))) for path, content in texts.items())
    return FoundLines({path: each for path, each in found if each.matches}, unsearched, searched)


def _files_that_may_have(graph: Graph, word: str) -> Collection[str]:
    """The search index has every line of code, but neither the commonest words nor all of the descriptive files."""
    terms = list(whole_terms(word))[:_MOST_TERMS] if word.isascii() else []
    if not terms:
        return graph.files
    file_ids = {node_id >> LOCAL_ID_BITS for node_id in graph.derived(TextIndex).holders_of_all(terms)}
    return {graph.path_of(file_id << LOCAL_ID_BITS) for file_id in file_ids}.union(graph.derived(_descriptive_files))


def _descriptive_files(graph: Graph) -> list[str]:
    names = {file.language for file in graph.files.values()}
    languages = map(language_named, names)
    descriptive = {one.name for one in languages if one.tier == 2 or one.holds_secrets or one.has_unindexed_text}
    return [path for path, file in graph.files.items() if file.language in descriptive]
