"""Finds the routes that a URL's path can mean, when parts of either are not known."""

import re
from collections.abc import Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from synapses.frameworks.ends import HOLE, HOLE_END, HOLE_START

T = TypeVar("T")

_PARAMETER = re.compile(r"\{([^{}:]*)(?::([^{}]*))?\}")
_TYPES = {"int": r"-?\d+", "uuid": r"[\da-fA-F-]{32,36}"}
_MAX_SKIPPED = 3

# How well one segment fits. The best route is the one whose segments fit best, from the left, as in a router.
_GUESSED, _SWALLOWED, _LOOSE, _ANY_VALUE, _TYPED, _SAME_NAME, _PATTERN, _LITERAL = range(8)


class Match(NamedTuple, Generic[T]):
    route: T
    fits: tuple[int, ...]

    @property
    def is_guess(self) -> bool:
        return _GUESSED in self.fits

    @property
    def has_literal(self) -> bool:
        return _LITERAL in self.fits

    @property
    def is_catch_all(self) -> bool:
        return _SWALLOWED in self.fits


class _Pattern:
    """A segment with parameters."""

    def __init__(self, segment: str) -> None:
        only = _PARAMETER.fullmatch(segment)
        self.name, self.kind = (only[1], only[2] or "") if only else ("", "mixed")
        literals = _PARAMETER.split(segment)[::3]
        self._expression = re.compile(_TYPES.get(self.kind) or ".+".join(map(re.escape, literals)), re.DOTALL)

    def fit(self, segment: str) -> int | None:
        if HOLE_START not in segment:
            fit = _PATTERN if self.kind == "mixed" else _TYPED if self.kind else _ANY_VALUE
            return fit if self._expression.fullmatch(segment) else None
        whole = HOLE.fullmatch(segment)
        if self.kind == "mixed":
            return _PATTERN if self._expression.fullmatch(segment) else _LOOSE if whole else None
        if whole is None:
            return _LOOSE if self.kind else _ANY_VALUE
        return _SAME_NAME if _plain(whole[1]) == _plain(self.name) else _ANY_VALUE


class PathTree(Generic[T]):
    def __init__(self) -> None:
        self._routes: list[T] = []
        self._literals: dict[str, PathTree[T]] = {}
        self._patterns: dict[str, tuple[_Pattern, PathTree[T]]] = {}

    def add(self, path: str, route: T) -> None:
        tree = self
        for segment in segments_of(path):
            if "{" not in segment:
                tree = tree._literals.get(segment) or tree._literals.setdefault(segment, PathTree())
                continue
            if segment not in tree._patterns:
                tree._patterns[segment] = _Pattern(segment), PathTree()
            tree = tree._patterns[segment][1]
        tree._routes.append(route)

    def whole(self, segments: Sequence[str], fits: tuple[int, ...] = ()) -> Iterator[Match[T]]:
        if not segments:
            yield from (Match(route, fits) for route in self._routes)
        elif tree := self._literals.get(segments[0]):
            yield from tree.whole(segments[1:], (*fits, _LITERAL))
        elif HOLE_START in segments[0]:
            written = re.compile(".*".join(map(re.escape, HOLE.split(segments[0])[::2])))
            # What follows a whole segment at the end of a URL is nearly always its query.
            query = HOLE.sub("", segments[0]) if len(segments) == 1 and segments[0].endswith(HOLE_END) else None
            for literal, tree in self._literals.items():
                if written.fullmatch(literal):
                    yield from tree.whole(segments[1:], (*fits, _LITERAL if literal == query else _GUESSED))
        for pattern, tree in self._patterns.values():
            if pattern.kind in ("*", "?"):
                fit = _SWALLOWED if pattern.kind == "*" else _GUESSED
                for taken in range(len(segments) + 1):
                    yield from tree.whole(segments[taken:], (*fits, *[fit] * max(taken, 1)))
            elif segments and (own_fit := pattern.fit(segments[0])) is not None:
                yield from tree.whole(segments[1:], (*fits, own_fit))

    def under_a_prefix(self, segments: Sequence[str]) -> Iterator[list[Match[T]]]:
        """The matches if the URL lacks one leading segment of the route, then if it lacks two, and so on."""
        trees = [self]
        for _ in range(_MAX_SKIPPED):
            trees = [inner for tree in trees for inner in tree._literals.values()]
            yield [match for tree in trees for match in tree.whole(segments)]

    def with_a_lost_prefix(self, segments: Sequence[str]) -> list[Match[T]]:
        """The routes that fit the longest end of the URL. They may be mounted in a way that was not understood."""
        for start in range(len(segments)):
            if found := [one for one in self.whole(segments[start:]) if one.has_literal and not one.is_catch_all]:
                return best(found)
        return []


def best(matches: Sequence[Match[T]]) -> list[Match[T]]:
    def rank(match: Match[T]) -> tuple[bool, tuple[int, ...]]:
        return not match.is_guess and not match.is_catch_all, match.fits

    top = max(map(rank, matches), default=None)
    return [match for match in matches if rank(match) == top]


def segments_of(path: str) -> list[str]:
    return [segment for segment in path.split("/") if segment]


def with_holes(path: str) -> str:
    """A path that is written as a route's is, with `{id}`, as a URL whose parameters are not known."""
    return _PARAMETER.sub(rf"{HOLE_START}\1{HOLE_END}", path)


def _plain(name: str) -> str:
    return name.replace("_", "").lower()
