"""Finds the definitions that a bug report is most likely about."""

from itertools import islice

from synapses.graph.graph import Graph
from synapses.model.graph import Node
from synapses.query.search.explanation import explained
from synapses.query.search.hits import Results
from synapses.query.search.report_names import Proposer
from synapses.query.search.report_ranking import ReportRanking
from synapses.query.search.report_text import Report
from synapses.query.search.report_words import ReportWords
from synapses.query.search.scope import SearchScope
from synapses.query.search.scoring import has_clear_leader
from synapses.query.text_index import TextIndex

_WORDS_EXPLAINED = 20


def search_report(graph: Graph, report: Report, limit: int, scope: SearchScope, propose: Proposer) -> Results:
    words = ReportWords(graph.derived(TextIndex), report)
    ranking = ReportRanking(graph, report, words, scope, propose)
    scored = ranking.best(2 * limit)
    nodes: dict[str, Node] = {}
    for each in scored:
        nodes.setdefault(each.node.key, each.node)
    telling = dict(islice(words.words.items(), _WORDS_EXPLAINED))
    hits = [ranking.hit(node) for node in islice(nodes.values(), limit)]
    hits = [hit if hit.lines else explained(graph, hit, telling) for hit in hits]
    return Results(hits, len(nodes) - len(hits), has_clear_leader(scored))
