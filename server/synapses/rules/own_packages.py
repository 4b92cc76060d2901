"""Notices a ban on a library whose name is really that of the project's own code. Such a ban can never fire."""

import re
from collections.abc import Collection
from posixpath import splitext

from synapses.extract.statements import statement_around
from synapses.languages.catalog import library_name
from synapses.rules.code import IMPORTS, Code

_IMPORTS_READ = 30


def files_named_like(code: Code, pattern: str) -> list[int]:
    """The files that have the pattern's last word as their name, or as that of a folder above them."""
    words = [word for word in re.split(r"[./]", library_name(pattern)) if word and "*" not in word]
    for word in reversed(words[-2:]):
        # The last word may be a function's, which no path holds.
        near = (item for item in code.selection.ids.items() if word in item[0])
        if found := [file for path, file in near if word in splitext(path)[0].split("/")]:
            return found
    return []


def own_file_imported_as(code: Code, pattern: str, candidates: Collection[int]) -> str | None:
    """One of the candidates that some file imports under that name."""
    first, *rest = (word for word in re.split(r"[.:/]", pattern) if word and "*" not in word)
    starts = re.compile(
        rf"""(?:^\s*(?:\w+\s+)??(?:from|import|use|using)(?:\s+static)?\s+|["']){re.escape(first)}(?![\w-])"""
    )
    for use in code.uses_of_files(candidates, [IMPORTS])[:_IMPORTS_READ]:
        lines = code.graph.lines(code.path(use.source))
        if use.line <= len(lines):
            text = " ".join(lines[number - 1] for number in statement_around(lines, use.line))
            if starts.search(text) and all(word in text for word in rest):
                return code.path(use.target)
    return None
