"""A first cut of the definitions that have a question's words, by what is known without loading their nodes."""

from math import log
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, LOCAL_ID_BITS, TYPE_KINDS
from synapses.query.search.question import Query
from synapses.query.search.scope import SearchScope
from synapses.query.search.synonyms import synonyms_of
from synapses.query.text_index import TextIndex

# A sentence's best match is often far from its best text.
_SCORED_PER_CANDIDATE, _MORE_FOR_A_SENTENCE = 4, 2
_SIZED_KINDS = CALLABLE_KINDS | TYPE_KINDS
# In a longer question, the other words bring in a name that has a synonym of one.
_MOST_WORDS_REPLACED = 3
_MOST_IN_OTHER_WORDS = 15


class Shortlist(NamedTuple):
    texts: dict[int, float]
    """The BM25 score of each node that was scored."""
    files: dict[int, float]
    """How much each of their files is about the query, from 0 to 1."""
    best: list[int]
    """Those that are worth a closer look."""


def shortlist_for(graph: Graph, query: Query, count: int, scope: SearchScope) -> Shortlist:
    index, words = graph.derived(TextIndex), list(query.searched.values())
    scored = int(count * (_SCORED_PER_CANDIDATE + _MORE_FOR_A_SENTENCE * query.wordiness))
    rows = index.best(words, scored, scope.files, scope.kinds)
    in_other_words = _in_other_words(index, query)
    if not rows:
        return Shortlist({}, {}, in_other_words)
    texts = {row[0]: row[1] for row in rows}
    files = index.file_scores(words, {node_id >> LOCAL_ID_BITS for node_id in texts})
    best, weight = max(texts.values()), max(query.wordiness, 0.3)
    promise = {}
    for node_id, score, kind, lines in rows:
        prior = 0.4 * files[node_id >> LOCAL_ID_BITS] + (0.3 + 0.2 * log(1 + lines) if kind in _SIZED_KINDS else 0)
        if query.topic and query.points_to(graph.path_of(node_id)):
            prior += 0.35
        promise[node_id] = score / best + prior * weight
    # A short definition that has all of the query must not be lost among long functions.
    chosen = [row[0] for row in rows[: count // 5]] + sorted(promise, key=promise.__getitem__, reverse=True)[:count]
    return Shortlist(texts, files, list(dict.fromkeys(chosen))[:count] + in_other_words)


def _in_other_words(index: TextIndex, query: Query) -> list[int]:
    """The definitions whose names say all of a short query, if synonyms count."""
    groups = [[word, *synonyms_of(stem).values()] for stem, word in query.words.items() if not word.endswith("_")]
    is_a_name = len(groups) > query.length
    if is_a_name or len(groups) > _MOST_WORDS_REPLACED or all(len(group) == 1 for group in groups):
        return []
    return index.named_with_one_of_each(groups, _MOST_IN_OTHER_WORDS)
