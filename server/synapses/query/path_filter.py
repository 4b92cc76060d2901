"""Which files a `path` argument stands for: files, folders and gitignore-style patterns, with commas between."""

import re
from collections.abc import Collection

from synapses.graph.graph import Graph
from synapses.model.errors import UserError
from synapses.query.folders import ROOT
from synapses.query.targets import project_path

_MOST_PATTERNS = 200
_INNERMOST_CHOICE = re.compile(r"\{([^{}]*,[^{}]*)\}")
_COMMA_OUTSIDE_BRACES = re.compile(r",(?![^{}]*\})")


def paths_matching(graph: Graph, patterns: str, among: Collection[str]) -> list[str]:
    """A part that matches nothing is refused, so that it is not taken for "no results"."""
    if found := _at_path(graph, patterns, among):
        return found
    parts = list(filter(None, map(str.strip, _COMMA_OUTSIDE_BRACES.split(patterns))))
    included = {part: _matching(graph, part, among) for part in parts if not part.startswith("!")}
    excluded = [_matching_any_depth(graph, part[1:], among) for part in parts if part.startswith("!")]
    kept = (set[str]().union(*included.values()) if included else set(among)).difference(*excluded)
    if idle := next((part for part, files in included.items() if not files), "" if kept else patterns):
        raise UserError(f"No indexed file matches the path {idle!r}. Give a file, a folder or a pattern like `*.py`.")
    return sorted(kept)


def _at_path(graph: Graph, text: str, among: Collection[str]) -> list[str]:
    path = project_path(graph, text)
    folder = "" if path == ROOT else f"{path}/"
    return [file for file in among if file == path or file.startswith(folder)]


def _matching(graph: Graph, pattern: str, among: Collection[str]) -> set[str]:
    found = (_at_path(graph, each, among) or _matching_pattern(graph, each, among) for each in _expanded(pattern))
    return set[str]().union(*found)


def _matching_any_depth(graph: Graph, pattern: str, among: Collection[str]) -> set[str]:
    return set[str]().union(*(_matching_pattern(graph, each, among) for each in _expanded(pattern)))


def _expanded(pattern: str) -> list[str]:
    """`*.{ts,tsx}` is `*.ts` and `*.tsx`."""
    plain, waiting = [], [pattern]
    while waiting:
        if choice := _INNERMOST_CHOICE.search(text := waiting.pop()):
            waiting += [text[: choice.start()] + each + text[choice.end() :] for each in choice[1].split(",")]
        else:
            plain.append(text)
        if len(plain) + len(waiting) > _MOST_PATTERNS:
            raise UserError(f"The path stands for more than {_MOST_PATTERNS} patterns.")
    return plain


def _matching_pattern(graph: Graph, pattern: str, among: Collection[str]) -> set[str]:
    """The files that it matches, or that are under a folder that it matches, at any depth."""
    from pathspec import GitIgnoreSpec

    path = project_path(graph, pattern)
    try:
        spec = GitIgnoreSpec.from_lines([f"**/{path}"])
    except (ValueError, re.error) as error:
        raise UserError(f"The path {pattern!r} is not a valid pattern: {error}") from error
    return set(spec.match_files(among))
