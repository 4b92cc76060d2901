"""Makes the tasks that retrieval.py scores, from the commits that came after one version of a project.

    python benchmarks/commit_tasks.py CLONE COMMIT > NAME.jsonl

A task is one of the first 300 later commits that have a subject of four words or more and changed 1 to 6 functions,
outside tests, which that version has.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import PurePosixPath

from synapses.extract.extractor import Unextractable, extract
from synapses.languages.catalog import language_for_name
from synapses.model.graph import CALLABLE_KINDS, TEST, Node

TASKS = 300
MOST_FUNCTIONS = 6
MOST_FILES = 10
_FILE_OR_HUNK = re.compile(r"^(?:--- (?:a/(.+)|/dev/null)$|@@ -(\d+)(?:,(\d+))? )", re.MULTILINE)


def git(clone: str, *arguments: str) -> str:
    return subprocess.run(["git", "-C", clone, *arguments], capture_output=True).stdout.decode(errors="replace")


@cache
def functions_at(clone: str, commit: str, path: str) -> list[Node]:
    language = language_for_name(PurePosixPath(path).name)
    if not language or not (text := git(clone, "show", f"{commit}:{path}")):
        return []
    try:
        rows = extract(1, path, language, text.replace("\r\n", "\n").removeprefix("\ufeff")).nodes
    except Unextractable:
        return []
    nodes = [Node(*row, path, language) for row in rows]
    return [node for node in nodes if node.kind in CALLABLE_KINDS and not node.flags & TEST]


def changed_lines(clone: str, commit: str) -> dict[str, list[int]]:
    """As they were numbered before the commit. An insertion counts as a change of the line above it."""
    found: dict[str, list[int]] = {}
    lines: list[int] = []
    for path, start, count in _FILE_OR_HUNK.findall(git(clone, "diff", "-U0", "--no-renames", f"{commit}^", commit)):
        if start:
            lines += range(int(start), int(start) + max(int(count or 1), 1))
        else:
            lines = found.setdefault(path, [])
    return found


def changed_functions(clone: str, base: str, commit: str) -> list[Node]:
    """As they are in the base version."""
    files, found = changed_lines(clone, commit), {}
    for path, lines in files.items() if len(files) <= MOST_FILES else ():
        if known := functions_at(clone, base, path):
            before = functions_at(clone, f"{commit}^", path)
            for line in lines:
                around = [node for node in before if node.line <= line <= node.end_line]
                for node in sorted(around, key=lambda node: node.end_line - node.line)[:1]:
                    same = [other for other in known if other.qualified_name == node.qualified_name]
                    if same:
                        found[node.key] = max(same, key=lambda other: other.signature == node.signature)
    return list(found.values())


def tasks(clone: str, base: str) -> Iterator[dict[str, object]]:
    for row in git(clone, "log", "--reverse", "--no-merges", "--format=%H %s", f"{base}..HEAD").splitlines():
        commit, _, subject = row.partition(" ")
        if len(subject.split()) >= 4 and 1 <= len(nodes := changed_functions(clone, base, commit)) <= MOST_FUNCTIONS:
            changed = [{"file": n.file, "symbol": n.qualified_name, "line": n.line, "end": n.end_line} for n in nodes]
            yield {"commit": commit, "subject": subject, "changed": changed}


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    for task in islice(tasks(*sys.argv[1:]), TASKS):
        print(json.dumps(task))
