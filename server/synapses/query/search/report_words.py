"""How well definitions and files match the words of a bug report. Where a word is written decides what it weighs."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from math import log

from synapses.extract.search_terms import terms
from synapses.model.graph import LOCAL_ID_BITS
from synapses.query.search.question import FILLER, stems_of
from synapses.query.search.report_text import Report
from synapses.query.text_index import TextIndex
from synapses.store.search_table import stems

_TITLE, _PROSE, _CODE, _OUTPUT = 2.5, 1.2, 0.7, 0.5
# How much less a word's repeats count than the logarithm of their number.
_REPEATS = 0.7
_WORDS_READ = 600
_WORDS_SCORED = 60
# The time goes on scoring each document that has a word, so their sum is bounded.
_DOCUMENTS_SCORED = 20_000
_MOST_DOCUMENTS = 5_000

_ADDRESS = re.compile(r"https?://\S+")
# Every report has these, and little code does, so they would weigh the most.
CHATTER = FILLER | frozenset(
    re.findall(
        r"\w+",
        """i my me you your he she they them us our am been being have has had did but because however just like think
        seems seem thanks thank please expected expect actual actually example following follows below above here
        there these those any all same other get gets got gives give works work working wrong correct incorrect
        incorrectly issue problem see try tried trying now currently still even very really something sure know want
        need needs reproduce version latest master fine ok hi hello guess maybe probably might possible behavior
        behaviour code run running result results output returns fails fail failing shouldn isn didn ve ll say one two
        way make makes after before while since both such were out up rather""",
    )
)


class ReportWords:
    def __init__(self, index: TextIndex, report: Report) -> None:
        self._index = index
        self._weights, written = _weighed(report)
        known = [stem for stem in list(written)[:_WORDS_READ] if index.has(written[stem])]
        self._stress = {stem: self._weights[stem] * index.rarity(written[stem]) for stem in known}
        self._most_stress = max(self._stress.values(), default=1)
        self.words: dict[str, str] = {}
        """The terms that are scored, by their stems, the most telling first."""
        self.scores: dict[int, float] = {}
        """The BM25 score of each document that has any of them."""
        self._by_file: dict[str, Counter[int]] = {}
        room = _DOCUMENTS_SCORED
        for stem in sorted(known, key=lambda stem: -self._stress[stem])[:_WORDS_SCORED]:
            # The first word is scored however common it is, or a report of common words would find nothing.
            if (count := index.count(written[stem])) <= min(room, _MOST_DOCUMENTS) or not self.words:
                room -= count
                self._score(stem, written[stem])

    def file_scores(self, files: Collection[int]) -> dict[int, float]:
        return self._index.weighted_file_scores(
            [(self._weights[s], counts) for s, counts in self._by_file.items()], files
        )

    def stress_on(self, name: str) -> float:
        """From 0 to 1, for a name that is made of the report's most telling words and no others."""
        words = stems_of(name, wholes=False)
        found = [self._stress[stem] for stem in words if stem in self._stress]
        return min(sum(found) / self._most_stress, 1) * len(found) / len(words) if found else 0

    def _score(self, stem: str, word: str) -> None:
        found, scores, weight = self._index.scores_for(word), self.scores, self._weights[stem]
        for node_id, score in found.items():
            scores[node_id] = scores.get(node_id, 0) + weight * score
        self.words[stem] = word
        self._by_file[stem] = Counter([node_id >> LOCAL_ID_BITS for node_id in found])


def _weighed(report: Report) -> tuple[dict[str, float], dict[str, str]]:
    """Each stem's weight, and the term as it is first written."""
    weights: dict[str, float] = defaultdict(float)
    written: dict[str, str] = {}
    code = "\n".join(snippet.code for snippet in report.snippets)
    for weight, text in ((_TITLE, report.title), (_PROSE, report.prose), (_CODE, code), (_OUTPUT, report.output)):
        counts: Counter[str] = Counter()
        for word, count in Counter(terms(_ADDRESS.sub("", text)).split()).items():
            for stem in () if word in CHATTER or word.isdigit() else stems(word)[:1]:
                written.setdefault(stem, word)
                counts[stem] += count
        for stem, count in counts.items():
            weights[stem] += weight * (1 + log(count)) ** _REPEATS
    return weights, written
