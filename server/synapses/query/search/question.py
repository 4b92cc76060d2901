"""Reads what a query asks for: its words, the names that it spells, and the part of the project that it points to."""

import re
from functools import lru_cache
from itertools import pairwise

from synapses.extract.search_terms import terms
from synapses.query.text_index import TextIndex
from synapses.store.search_table import stems

MAX_TERMS = 24
# Agents search with the title of their task. In `parser: accept a comma` and `fix(parser): accept a comma`,
# the prefix says which part of the project is meant, and `fix` only what sort of change it is.
_SORT_OF_CHANGE = re.compile(r"(?:fix|feat|chore|refactor|perf|style|docs|test|wip|build)(?:\(([^()]*)\))?!?: (?=\S)")
_TOPIC = re.compile(r"([\w/.-]{3,}): ")
# Words that frame a question or a task. They are rare in code, so they would weigh the most.
_FILLER = frozenset(
    re.findall(
        r"\w+",
        """about also avoid bug can could do does doesn don fix fixed fixes how improve instead into more only should
        some use used using what where who why would""",
    )
)


class Query:
    def __init__(self, index: TextIndex, text: str) -> None:
        topic, subject = _topic_and_subject(text)
        self.topic = topic.lower()
        self.phrase = terms(text).split()[:MAX_TERMS]
        self.identifiers = frozenset(re.findall(r"\w+", subject))
        written = terms(subject).split()[: 20 * MAX_TERMS] or self.phrase
        self.words = _words_by_stem(index, written)
        """The terms that count, by their stems, in the order in which they were written."""
        self.rarities = {stem: index.rarity(word) for stem, word in self.words.items() if index.has(word)}
        self.plain = {stem: rarity for stem, rarity in self.rarities.items() if not self.words[stem].endswith("_")}
        """The rarities of the words alone, without those of whole identifiers."""
        self.run_together = "".join(word for word in self.words.values() if not word.endswith("_"))
        self.wordiness = min(max(len(text.split()) - 2, 0) / 2, 1)
        """0 for a word or two, and 1 for a sentence."""
        self._whole = sum(self.plain.values()) or 1
        # The stem of `query` is `queri`, which is not inside the word.
        self._starts = [(stem.removesuffix("i"), rarity) for stem, rarity in self.rarities.items() if len(stem) > 2]

    def points_to(self, path: str) -> bool:
        return bool(self.topic) and self.topic in path.lower()

    def share_of(self, held: frozenset[str]) -> float:
        """How much of the query those stems are, from 0 to 1."""
        return sum([rarity for stem, rarity in self.plain.items() if stem in held]) / self._whole

    def share_inside(self, text: str) -> float:
        """The same of a text in which words may run together, as in `cacheprovider`."""
        text = text.lower()
        return min(sum([rarity for start, rarity in self._starts if start in text]) / self._whole, 1)


@lru_cache(maxsize=4096)
def stems_of(text: str, wholes: bool = True) -> frozenset[str]:
    found = terms(text)
    return frozenset(stems(found if wholes else re.sub(r"\w+_ ", "", found)))


def _topic_and_subject(text: str) -> tuple[str, str]:
    if change := _SORT_OF_CHANGE.match(text):
        topic = change[1] or ""
        return topic, f"{topic} {text[change.end() :]}"
    return prefix[1] if (prefix := _TOPIC.match(text)) else "", text


def _words_by_stem(index: TextIndex, written: list[str]) -> dict[str, str]:
    """Of a long query, such as a pasted traceback, only the rarest words count."""
    words = list(dict.fromkeys(written))
    if len(telling := [word for word in words if word not in _FILLER]) > 1:
        words = telling
    if len(words) > MAX_TERMS:
        words = sorted(filter(index.has, words), key=index.rarity, reverse=True)[:MAX_TERMS]
    else:
        # What the query writes as two words, the code may write as one.
        pairs = (f"{first}{second}_" for first, second in pairwise(written[:MAX_TERMS]))
        words += [pair for pair in pairs if pair.count("_") == 1 and index.has(pair)]
    by_stem: dict[str, str] = {}
    for word in words:
        for stem in stems(word):
            by_stem.setdefault(stem, word)
    return by_stem
