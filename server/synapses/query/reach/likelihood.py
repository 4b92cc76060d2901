"""How likely each test that can reach some code is to run it.

Behind a hub, such as a parser's or a framework's entry, every test can reach everything. What tells them apart is
the doubt on their ways, and whether they speak of the code. The weights are a logistic fit to traces of real suites:
see docs/tests-to-run.md.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from math import log, log1p
from statistics import fmean
from sys import intern

from synapses.extract.search_terms import terms
from synapses.graph.graph import Graph
from synapses.model.graph import Node
from synapses.query.reach.flow import Reach, ReachingTest

_BASE = -1.1
_PER_DOUBT = -0.4
_FOR_DISTANCE = 0.6
_FOR_SHARE_OF_SUITE = -0.8
_FOR_ITS_FILE = 0.8
_NEAREST_USERS = 8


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


def affinities(graph: Graph, code: Node, reach: Reach) -> list[float]:
    """For each of the tests. The higher, the likelier."""
    words = graph.derived(_Words)
    names, texts = ([read(test.node) for test in reach.tests] for read in (words.in_name, words.in_text))
    own = _stems(code.qualified_name)
    near = _stems(" ".join(node.qualified_name for node in reach.nearest[:_NEAREST_USERS]))
    own_in_text, near_in_text = _shares(own, texts), _shares(near, texts)
    by_file = defaultdict(list)
    for test, one, other in zip(reach.tests, own_in_text, near_in_text, strict=True):
        by_file[test.node.file].append(one + other)
    of_files = {path: fmean(values) for path, values in by_file.items()}
    signs = (
        (0.4, _shares(words.in_name(code), names)),
        (1.4, _shares(own, names)),
        (2.0, _shares(near, names)),
        (1.9, own_in_text),
        (0.8, near_in_text),
        (0.7, _shares(words.in_text(code) if code.parent else own, texts)),
    )
    return [
        _PER_DOUBT * test.doubt
        + _FOR_ITS_FILE * of_files[test.node.file]
        + sum(weight * shares[position] for weight, shares in signs)
        for position, test in enumerate(reach.tests)
    ]


def is_likely(test: ReachingTest, affinity: float, share_of_suite: float) -> bool:
    """A test with no doubt on its way always is. `share_of_suite` is of all the tests that reach the code."""
    odds = _BASE + affinity + _FOR_DISTANCE * log1p(test.distance) + _FOR_SHARE_OF_SUITE * log(share_of_suite)
    return odds > 0 or not test.doubt or test.distance <= 1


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
