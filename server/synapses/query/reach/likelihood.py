"""How likely each test that can reach some code is to run it.

Behind a hub, such as a parser's or a framework's entry, every test can reach everything. What tells them apart is
the doubt on their ways, and whether they speak of the code. The weights are a logistic fit to traces of real suites:
see docs/tests-to-run.md.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from math import log, log1p
from operator import itemgetter
from statistics import fmean
from sys import intern
from typing import NamedTuple

from synapses.extract.search_terms import terms
from synapses.graph.graph import Graph
from synapses.model.graph import Node
from synapses.query.reach.flow import Reach, ReachingTest
from synapses.query.reach.suite import suite_size

_NEAREST_USERS = 8


class JudgedTest(NamedTuple):
    test: ReachingTest
    is_likely: bool


class _Signs(NamedTuple):
    """Each is from 0 to 1: how much of some words of the code a test has."""

    place_in_name: float
    """Of the code's path and name."""
    users_in_name: float
    """Of the names of the code and its nearest users."""
    name_in_text: float
    users_in_text: float
    body_in_text: float
    in_its_file: float
    """The mean of `name_in_text` plus `users_in_text` over the tests of its file, so up to 2."""


class _Words:
    """Get it with `graph.derived`."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._in_name: dict[int, frozenset[str]] = {}
        self._in_text: dict[int, frozenset[str]] = {}

    def in_name(self, node: Node) -> frozenset[str]:
        if node.id not in self._in_name:
            self._in_name[node.id] = _stems(f"{node.file.rpartition('.')[0]} {node.qualified_name}")
        return self._in_name[node.id]

    def in_text(self, node: Node) -> frozenset[str]:
        if node.id not in self._in_text:
            self._in_text[node.id] = _stems(" ".join(self._graph.lines(node.file)[node.start_line - 1 : node.end_line]))
        return self._in_text[node.id]


def judged_tests(graph: Graph, code: Node, reach: Reach) -> list[JudgedTest]:
    """The likeliest first. A test that uses the code itself, or has no doubt on its way, is always likely."""
    tests, suite = reach.tests, max(graph.derived(suite_size), len(reach.tests))
    signs = _signs(graph, code, reach)
    affinities = [_affinity(test, each) for test, each in zip(tests, signs, strict=True)]
    ascending, doubts = sorted(affinities), sorted(test.doubt for test in tests)
    # What has many users is run by more of the tests that reach it; what lies deep in a large tangle, by fewer.
    of_the_code = -0.65 + 0.47 * log1p(reach.ways_from_product) - 0.16 * log1p(len(reach.nearest))
    found = []
    for test, each, affinity in zip(tests, signs, affinities, strict=True):
        share_as_close = 1 - bisect_left(ascending, affinity) / len(tests)
        share_as_sure = bisect_right(doubts, test.doubt) / suite
        odds = of_the_code - 0.5 * log(share_as_close * share_as_sure) + 1.6 * each.place_in_name + each.in_its_file
        order = (test.distance > 1 or test.possible, -affinity, test.node.file, test.node.line)
        found.append((order, JudgedTest(test, odds > 0 or not test.doubt or test.distance <= 1)))
    return [judged for _, judged in sorted(found, key=itemgetter(0))]


def _affinity(test: ReachingTest, signs: _Signs) -> float:
    return (
        2.3 * signs.place_in_name
        + 1.85 * signs.users_in_name
        + 1.9 * signs.name_in_text
        + 1.3 * signs.users_in_text
        + 0.65 * signs.body_in_text
        + 0.95 * signs.in_its_file
        - 0.55 * test.doubt
    )


def _signs(graph: Graph, code: Node, reach: Reach) -> list[_Signs]:
    words = graph.derived(_Words)
    names, texts = ([read(test.node) for test in reach.tests] for read in (words.in_name, words.in_text))
    own = _stems(code.qualified_name)
    users = _stems(" ".join(node.qualified_name for node in reach.nearest[:_NEAREST_USERS]))
    name_in_text, users_in_text = _shares(own, texts), _shares(users, texts)
    by_file = defaultdict(list)
    for test, one, other in zip(reach.tests, name_in_text, users_in_text, strict=True):
        by_file[test.node.file].append(one + other)
    of_files = {path: fmean(values) for path, values in by_file.items()}
    return list(
        map(
            _Signs,
            _shares(words.in_name(code), names),
            _shares(users, names),
            name_in_text,
            users_in_text,
            _shares(words.in_text(code) if code.parent else own, texts),
            (of_files[test.node.file] for test in reach.tests),
        )
    )


def _shares(wanted: frozenset[str], texts: Sequence[frozenset[str]]) -> list[float]:
    """How much of the words each text has, from 0 to 1. A word that most of them have counts for little."""
    shared = [wanted & text for text in texts]
    counts = Counter(word for words in shared for word in words)
    sums = {words: sum(log((len(texts) + 1) / counts[word]) for word in sorted(words)) for words in set(shared)}
    best = max([3, *sums.values()])
    return [sums[words] / best for words in shared]


@lru_cache(maxsize=16_384)
def _stems(text: str) -> frozenset[str]:
    """Most texts survive an edit."""
    return frozenset([intern(word.removesuffix("s")) for word in set(terms(text).split())])
