"""Which files of the graph a pattern selects, and which modules it divides them into."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator
from functools import cache

from synapses.languages.catalog import languages
from synapses.settings.patterns import as_tuple

AnyPatterns = str | tuple[str, ...] | None


class Selection:
    """Answers are remembered, so one of these lives for as long as no file comes or goes."""

    def __init__(self, ids: dict[str, int], is_own: Callable[[str], bool]) -> None:
        """`ids` is in order of path. Files of linked projects are not one's own: no rule applies inside them."""
        self.ids = ids
        self.paths = {file_id: path for path, file_id in ids.items()}
        self.ranks = {file_id: rank for rank, file_id in enumerate(ids.values())}
        self.own = frozenset(file_id for path, file_id in ids.items() if is_own(path))
        self._sorted = list(ids)
        self._matches: dict[str, dict[int, str]] = {}

    def files(self, patterns: AnyPatterns) -> frozenset[int]:
        """The last pattern that matches a file decides, and `!` takes it out. No patterns means every file."""
        listed = as_tuple(patterns)
        chosen = set(self.paths) if not listed or listed[0].startswith("!") else set()
        for pattern in listed:
            if pattern.startswith("!"):
                chosen.difference_update(self.matches(pattern[1:]))
            else:
                chosen.update(self.matches(pattern))
        return frozenset(chosen)

    def modules(self, patterns: AnyPatterns) -> dict[int, str]:
        """Each selected file's module: the folder or file that a pattern names. `a/**` names the folder `a`."""
        found: dict[int, str] = {}
        for pattern in as_tuple(patterns):
            if not pattern.startswith("!"):
                found.update(self.matches(pattern))
        chosen = self.files(patterns)
        return {file_id: module for file_id, module in found.items() if file_id in chosen}

    def cycle_units(self, patterns: AnyPatterns) -> dict[int, str]:
        """Like `modules`, but `a/**` and a lone folder stand for each file in it, and `a/**/` for each folder."""
        chosen = self.files(patterns) & self.own
        found = {file_id: self.paths[file_id] for file_id in chosen}
        for pattern in as_tuple(patterns):
            if pattern.startswith("!"):
                continue
            for file_id, unit in self.matches(pattern).items():
                if file_id in chosen and not pattern.endswith("**"):
                    found[file_id] = (
                        (self.paths[file_id].rpartition("/")[0] or ".") if pattern.endswith("**/") else unit
                    )
        is_lone_folder = len(set(found.values())) == 1 and not any("*" in pattern for pattern in as_tuple(patterns))
        return {file_id: self.paths[file_id] for file_id in chosen} if is_lone_folder else found

    def matches(self, pattern: str) -> dict[int, str]:
        """The files that one pattern matches, each with the part of its path that matched."""
        if pattern not in self._matches:
            self._matches[pattern] = dict(self._match(pattern))
        return self._matches[pattern]

    def _match(self, pattern: str) -> Iterator[tuple[int, str]]:
        anchored = "/" in pattern.rstrip("/")
        literal = re.split(r"[*?\[\\]", pattern.lstrip("/"))[0] if anchored else ""
        candidates = self._sorted[
            bisect_left(self._sorted, literal) : bisect_left(self._sorted, f"{literal}\U0010ffff")
        ]
        if literal.endswith("/") and pattern.lstrip("/") == f"{literal}**":
            yield from ((self.ids[path], literal[:-1]) for path in candidates)
        elif expression := _expression(pattern):
            # These match at any depth, so no part of a path is named. `/*` and `*/` do name one.
            any_file = pattern == "*" or (pattern.lstrip("/").startswith("**") and not pattern.strip("*/"))
            for path in candidates:
                if match := expression.search(path):
                    yield self.ids[path], (path if any_file else path[: match.end()].rstrip("/"))


@cache
def _expression(pattern: str) -> re.Pattern[str] | None:
    if "/" in pattern.rstrip("/") and re.fullmatch(r"/?(?:(?:\*|[\w.@-]+)(?:/|$))+", pattern):
        # The usual patterns are this simple, and loading pathspec is a tenth of `synapses check`.
        return re.compile(
            "^" + re.escape(pattern.strip("/")).replace(r"\*", "[^/]+") + ("/" if pattern[-1] == "/" else "(?:/|$)")
        )
    from pathspec import GitIgnoreSpec

    compiled = GitIgnoreSpec.from_lines([pattern]).patterns
    return compiled[0].regex if compiled else None


def name_matcher(patterns: Collection[str], *, with_members: bool = False) -> Callable[[str], object]:
    """Only `*` and `?` are wildcards. With members, `os` also matches `os.path`, `os/exec` and `os::unix`."""
    choices = "|".join(re.escape(pattern).replace(r"\*", ".*").replace(r"\?", ".") for pattern in patterns)
    prefixes = "|".join({re.escape(language.library_prefix) for language in languages().values()})
    return re.compile(f"(?:{prefixes})?(?:{choices})(?:[./:].*)?" if with_members else choices).fullmatch
