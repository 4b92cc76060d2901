"""Which files a `path` argument stands for: a file, a folder, or a gitignore-style pattern."""

import re
from collections.abc import Collection

from synapses.graph.graph import Graph
from synapses.model.errors import UserError
from synapses.query.folders import ROOT
from synapses.query.targets import project_path


def paths_matching(graph: Graph, pattern: str, among: Collection[str]) -> list[str]:
    """A filter that matches nothing is refused, so that it is not taken for "no results"."""
    path = project_path(graph, pattern)
    folder = "" if path == ROOT else f"{path}/"
    if found := [file for file in among if file == path or file.startswith(folder)]:
        return found
    if pattern.startswith("!"):
        left_out = _matching_pattern(graph, pattern[1:], among)
        found = [file for file in among if file not in left_out]
    else:
        found = sorted(_matching_pattern(graph, pattern, among))
    if not found:
        raise UserError(
            f"No indexed file matches the path {pattern!r}. Give a file, a folder or a pattern like `*.py`."
        )
    return found


def _matching_pattern(graph: Graph, pattern: str, among: Collection[str]) -> set[str]:
    """The files that it matches, or that are under a folder that it matches, at any depth."""
    from pathspec import GitIgnoreSpec

    path = project_path(graph, pattern)
    try:
        spec = GitIgnoreSpec.from_lines([f"**/{path}"])
    except (ValueError, re.error) as error:
        raise UserError(f"The path {pattern!r} is not a valid pattern: {error}") from error
    return set(spec.match_files(among))
