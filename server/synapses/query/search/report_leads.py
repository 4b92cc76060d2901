"""Where the evidence in a bug report leads, other than by shared words: traces, errors, calls and tests."""

import re
from collections import defaultdict
from collections.abc import Mapping
from heapq import nlargest
from typing import NamedTuple

from synapses.extract.search_terms import terms
from synapses.graph.graph import Graph
from synapses.model.graph import CONSTRUCTOR, TYPE_KINDS, EdgeKind, Node
from synapses.query.links import use_counts
from synapses.query.search.report_text import Report
from synapses.query.search.scoring import holds_its_closures
from synapses.query.stack_traces import Frame, placed_frames
from synapses.query.text_index import TextIndex

_MOST_FRAMES = 200
_MOST_ERRORS = 5
_MOST_PARTS = 6
_MOST_RAISERS = 20
_LONGEST_PHRASE = 8
# A phrase of this many terms is no coincidence.
_SURE_PHRASE = 4
_FOLLOWED = 25
_SECOND_CALL = 0.7
# A callee that has this many uses serves many callers, and says less about any one of them.
_FEW_USES = 5
# What a program fills into a message: quoted values, numbers, paths and names.
_FILLED_IN = re.compile(r"""(?<!\w)['"`][^'"`]*['"`]|(?<!\S)\S*[\d(/_]\S*""")
_TEST_AFFIX = re.compile(r"^test_?|(?:[._-](?:tests?|spec)|Tests?|Spec)$")


class Lead(NamedTuple):
    strength: float
    """From 0 to 1."""
    line: int = 0
    source: int = 0
    """The node from which it was reached."""


def standing_for(graph: Graph, node: Node) -> Node:
    """The function that stands for a closure; else the node itself."""
    while node.parent and holds_its_closures(parent := graph.node(node.parent)):
        node = parent
    return node


def on_the_stack(graph: Graph, frames: list[Frame]) -> dict[int, Lead]:
    """The definitions that were running, the innermost the strongest."""
    found: dict[int, Lead] = {}
    for placed in placed_frames(graph, frames[:_MOST_FRAMES]):
        found.setdefault(standing_for(graph, placed.node).id, Lead((1 + len(found)) ** -0.5, placed.line))
    return found


def raising(graph: Graph, report: Report, test_files: set[int]) -> dict[int, Lead]:
    """The definitions that hold the fixed words of an error's message, in order."""
    found: dict[int, Lead] = {}
    # A title may quote a message too, but two words of it in a row are chance.
    messages = [(report.title, _SURE_PHRASE), *((error, 2) for error in report.errors[:_MOST_ERRORS])]
    for message, shortest in messages:
        phrases = [terms(part).split() for part in _FILLED_IN.split(message)[:_MOST_PARTS]]
        for phrase in (phrase for phrase in phrases if len(phrase) >= shortest):
            holders = graph.derived(TextIndex).holders_of_phrase(phrase[:_LONGEST_PHRASE])
            holders = [i for i in holders if graph.files[graph.path_of(i)].id not in test_files]
            for node_id in holders if len(holders) <= _MOST_RAISERS else ():
                lead = Lead(min(len(phrase) / _SURE_PHRASE, 1) / len(holders) ** 0.5)
                found[node_id] = max(found.get(node_id, lead), lead)
    return found


def below(graph: Graph, starts: Mapping[int, float]) -> dict[int, Lead]:
    """What those definitions call, and what that calls: the fault usually lies below the call that shows it."""
    first = _called(graph, starts)
    found = _called(graph, {node_id: _SECOND_CALL * lead.strength for node_id, lead in first.items()})
    for node_id, lead in first.items():
        found[node_id] = lead._replace(strength=min(lead.strength + found.get(node_id, Lead(0)).strength, 1))
    return found


def tested_by(graph: Graph, tests: Mapping[int, float]) -> dict[str, float]:
    """How much those tests point at each subject. A file's subject is its name, less what marks a test."""
    shares: dict[str, float] = defaultdict(float)
    for node_id, strength in tests.items():
        shares[subject_of(graph.path_of(node_id))] += 2 * strength / len(tests)
    return {subject: min(share, 1) for subject, share in shares.items()}


def subject_of(path: str) -> str:
    return _TEST_AFFIX.sub("", path.rpartition("/")[2].rpartition(".")[0])


def _called(graph: Graph, starts: Mapping[int, float]) -> dict[int, Lead]:
    callers = graph.nodes(nlargest(_FOLLOWED, starts, key=starts.__getitem__))
    callees = {caller.id: _run_by(graph, caller) for caller in callers.values()}
    uses = use_counts(graph, {callee for each in callees.values() for callee in each})
    found: dict[int, Lead] = {}
    for caller, each in callees.items():
        for callee in each:
            known = found.get(callee, Lead(0, source=caller))
            gain = starts[caller] / len(each) ** 0.25 / (1 + uses[callee] / _FEW_USES) ** 0.5
            found[callee] = known._replace(strength=min(known.strength + gain, 1))
    return found


def _run_by(graph: Graph, node: Node) -> list[int]:
    """To use a class is to run its constructor, or that of its base."""
    found = [edge.target for edge in graph.outgoing(node.id) if edge.kind.runs_target or edge.kind == EdgeKind.EXTENDS]
    if node.kind in TYPE_KINDS:
        found += [child.id for child in graph.children(node) if child.flags & CONSTRUCTOR]
    return [target for target in dict.fromkeys(found) if target != node.id]
