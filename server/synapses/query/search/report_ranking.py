"""Orders the definitions that a bug report may be about."""

from collections import Counter
from typing import NamedTuple

from synapses.extract.search_terms import terms
from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, LOCAL_ID_BITS, TYPE_KINDS, Node, file_id_of
from synapses.query.links import site_counts, use_counts
from synapses.query.search import report_leads
from synapses.query.search.hits import Hit
from synapses.query.search.report_leads import Lead
from synapses.query.search.report_names import Proposer, named_in
from synapses.query.search.report_text import Report
from synapses.query.search.report_words import ReportWords
from synapses.query.search.scope import SearchScope
from synapses.query.search.scoring import Scored, is_secondary, shares_of, size_of
from synapses.query.tests import test_file_ids

_CANDIDATES = 300
_CANDIDATES_OF_ANY_KIND = 3000
_FILES_READ_WHOLE = 4
_TESTS_FOLLOWED = 6
# A name with this many uses is in most snippets, whatever they are about.
_HUB_USES = 100
# A lead that is weaker than this is not given as a hit's reason.
_WORTH_SAYING = 0.15
# A path says more than any name does.
_BY_PATH = 1.5
_NO_LEAD = Lead(0)


class ReportSignals(NamedTuple):
    """Each runs from 0 to about 1, but for the size."""

    text: float
    name_words: float
    named: float
    class_named: float
    on_the_stack: float
    raises: float
    called: float
    file_text: float
    file_named: float
    file_tested: float
    size: float
    internal: float
    secondary: float


_WEIGHTS = ReportSignals(
    text=5.0,
    name_words=1.8,
    named=1.0,
    class_named=1.2,
    on_the_stack=1.8,
    raises=0.8,
    called=2.8,
    file_text=2.1,
    file_named=1.8,
    file_tested=0.7,
    size=1.15,
    internal=0.6,
    secondary=-3.0,
)


class ReportRanking:
    def __init__(self, graph: Graph, report: Report, words: ReportWords, scope: SearchScope, propose: Proposer) -> None:
        self._graph, self._words, self._scope = graph, words, scope
        test_files, scores = graph.derived(test_file_ids), words.scores
        by_text = sorted(scores, key=scores.__getitem__, reverse=True)
        if scope.files is not None:
            by_text = [i for i in by_text if i >> LOCAL_ID_BITS in scope.files]
        self._tests = [i for i in by_text if i >> LOCAL_ID_BITS in test_files]
        self._code = [i for i in by_text if i >> LOCAL_ID_BITS not in test_files]
        self._stack = report_leads.on_the_stack(graph, report.frames)
        self._raisers = report_leads.raising(graph, report, test_files)
        self._named = named_in(graph, report, self._usual_language(), propose)
        uses = use_counts(graph, self._named.definitions)
        self._names = {i: odds / (1 + uses[i] / _HUB_USES) ** 0.5 for i, odds in self._named.definitions.items()}
        failing_tests = {i: lead.strength for i, lead in self._stack.items() if file_id_of(i) in test_files}
        self._called = report_leads.below(graph, self._names | failing_tests)

    def best(self, count: int) -> list[Scored]:
        """At least `count`, if there are so many, the likeliest first."""
        signals = self.signals(count)
        return sorted(map(Scored, signals, shares_of(signals.values(), _WEIGHTS)), key=Scored.order)

    def hit(self, node: Node) -> Hit:
        """With the plainest reason that there is for it."""
        if lead := self._stack.get(node.id):
            # In another version, the frame's line may hold no more than a bracket.
            is_telling = lead.line and terms("".join(self._graph.lines(node.file)[lead.line - 1 : lead.line]))
            return Hit(node, "in the trace", lines=(lead.line,) if is_telling else ())
        if self._raisers.get(node.id, _NO_LEAD).strength > _WORTH_SAYING:
            return Hit(node, "error text")
        if node.id in self._named.pinpointed or self._names.get(node.id, 0) > _WORTH_SAYING:
            return Hit(node, "named")
        lead = self._called.get(node.id, _NO_LEAD)
        if lead.strength > _WORTH_SAYING or (lead.source and node.id not in self._words.scores):
            return Hit(node, "reached", source=self._graph.node(lead.source))
        return Hit(node, "words" if node.id in self._words.scores else "near other hits")

    def signals(self, count: int) -> dict[Node, ReportSignals]:
        graph, words, nodes = self._graph, self._words, self._candidates(count)
        if not nodes:
            return {}
        secondary = {node.id for node in nodes if is_secondary(node)}
        texts = {node.id: words.scores.get(node.id, 0) for node in nodes}
        best_text = max([text for i, text in texts.items() if i not in secondary] or texts.values()) or 1
        files = words.file_scores({file_id_of(i) for i in texts if i not in secondary})
        files_named = self._files_named()
        tests = self._tests[:_TESTS_FOLLOWED]
        tested = report_leads.tested_by(graph, {i: words.scores[i] / words.scores[tests[0]] for i in tests})
        tested_files = {path: tested.get(report_leads.subject_of(path), 0) for path in {node.file for node in nodes}}
        sites = site_counts(graph, (node.id for node in nodes if node.kind in CALLABLE_KINDS))
        return {
            node: ReportSignals(
                text=min(texts[node.id] / best_text, 1) ** 0.7,
                name_words=words.stress_on(node.name),
                named=1 if node.id in self._named.pinpointed else self._names.get(node.id, 0) / 2,
                class_named=node.parent in self._names,
                on_the_stack=(1 + self._stack[node.id].strength) / 2 if node.id in self._stack else 0,
                raises=self._raisers.get(node.id, _NO_LEAD).strength,
                called=self._called.get(node.id, _NO_LEAD).strength,
                file_text=files.get(file_id_of(node.id), 0),
                file_named=files_named.get(node.file, 0),
                file_tested=tested_files[node.file],
                # The fix may be a method that a class lacks.
                size=size_of(node, sites.get(node.id, 0)) if node.kind in CALLABLE_KINDS | TYPE_KINDS else 0,
                internal=not node.exported,
                secondary=node.id in secondary,
            )
            for node in nodes
        }

    def _candidates(self, count: int) -> list[Node]:
        graph = self._graph
        count = _CANDIDATES_OF_ANY_KIND if self._scope.kinds else max(count, _CANDIDATES)
        leads = [*self._stack, *self._raisers, *self._names, *self._named.pinpointed, *self._called]
        by_text = self._code[:count] + self._tests[: max(count - len(self._code), 0)]
        nodes = list(graph.nodes([*by_text, *leads]).values())
        # The definition at fault may share no word with the report, while its neighbours share many.
        votes: Counter[str] = Counter()
        for rank, node_id in enumerate(self._code[:100], 1):
            votes[graph.path_of(node_id)] += 300 // (rank + 2)
        for path, strength in self._files_named().items():
            votes[path] += round(100 * strength)
        for path, _ in votes.most_common(_FILES_READ_WHOLE):
            nodes += [node for node in graph.nodes_in(path) if node.kind in CALLABLE_KINDS | TYPE_KINDS]
        graph.nodes({node.parent for node in nodes if node.parent})  # In one query, for the closures.
        return list(
            dict.fromkeys(filter(self._scope.admits, (report_leads.standing_for(graph, node) for node in nodes)))
        )

    def _files_named(self) -> dict[str, float]:
        """By a path, by a frame, or by a definition that they hold."""
        found = dict.fromkeys(self._named.files, _BY_PATH)
        for node_id, strength in (*self._names.items(), *((i, lead.strength) for i, lead in self._stack.items())):
            path = self._graph.path_of(node_id)
            found[path] = max(found.get(path, 0), strength)
        return found

    def _usual_language(self) -> str:
        nodes = self._graph.nodes(self._code[:50]).values()
        counts = Counter(node.language for node in nodes if node.kind in CALLABLE_KINDS)
        return next((language for language, _ in counts.most_common(1)), "")
