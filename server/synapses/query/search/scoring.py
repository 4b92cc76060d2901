"""What the rankings of questions and of reports share."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import exp, log
from operator import mul
from typing import NamedTuple

from synapses.model.graph import CALLABLE_KINDS, GENERATED, TEST, Node

_CLEAR_LEAD = 0.6
_MOST_SITES = 150
_LONGEST_HOLDER = 400
_BESIDE_THE_PRODUCT = re.compile(r"/_?(?:docs?|examples?|samples?|bench|benches|benchmarks?)/")


class Scored(NamedTuple):
    node: Node
    share: float
    """How likely it is to be the one that is looked for, from 0 to 1."""

    def order(self) -> tuple[float, str, int]:
        """The likeliest first. Rounding keeps the order of sums out of it."""
        return -round(log(self.share or 1e-300), 9), self.node.file, self.node.line


def weighed(signals: Sequence[float], weights: Sequence[float]) -> float:
    """The logarithm of a candidate's odds, give or take a constant."""
    total: float = sum(map(mul, signals, weights))
    return total


def shares_of(signals: Iterable[Sequence[float]], weights: Sequence[float]) -> list[float]:
    """How likely each candidate is."""
    scores = [weighed(each, weights) for each in signals]
    best = max(scores, default=0)
    odds = [exp(score - best) for score in scores]
    whole = sum(odds)
    return [each / whole for each in odds]


def has_clear_leader(scored: Sequence[Scored]) -> bool:
    return bool(scored) and scored[0].share >= _CLEAR_LEAD


def size_of(node: Node, sites: int) -> float:
    """The more code, the likelier that a change or a fault is in it."""
    return 0.6 * log(1 + node.end_line - node.line) + 0.4 * log(1 + min(sites, _MOST_SITES))


def is_secondary(node: Node) -> bool:
    """Tests, documents, examples and generated code share the product's words, and are seldom what is looked for."""
    return bool(node.flags & (TEST | GENERATED)) or node.kind == "section" or _is_beside_the_product(node.file)


def holds_its_closures(node: Node) -> bool:
    """A function's text includes its closures, so it stands for them, unless it is a module in all but name."""
    return node.kind in CALLABLE_KINDS and node.end_line - node.line <= _LONGEST_HOLDER


@lru_cache(maxsize=4096)
def _is_beside_the_product(path: str) -> bool:
    """Under `src/`, such a folder is a part of a package's name."""
    return bool(_BESIDE_THE_PRODUCT.search(f"/{path}".partition("/src/")[0] + "/"))
