"""Reads what a query asks for: its words, the names that it spells, and the part of the project that it points to."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from synapses.extract.search_terms import terms
from synapses.query.search.synonyms import synonyms_of
from synapses.query.text_index import TextIndex
from synapses.store.search_table import stems

MAX_TERMS = 24
# What a synonym or an abbreviation counts for, beside the word itself.
_IN_OTHER_WORDS = 0.7
_SHORTEST_ABBREVIATION = 3
_WRITTEN_AS_CODE = re.compile(r"(?<=[`.:#])\w+|\b\w+(?=[(`])|\b\w+[_A-Z]\w*|\b_\w+")
_MEMBER = re.compile(r"\b(\w+)(?:\.|::|#)(?=(\w+))")
_QUOTED_OR_OPTION = re.compile(r"`[^`]*`|--[\w-]+")
# Agents search with the title of their task. In `parser: accept a comma` and `fix(parser): accept a comma`,
# the prefix says which part of the project is meant, and `fix` only what sort of change it is.
_SORT_OF_CHANGE = re.compile(r"(?:fix|feat|chore|refactor|perf|style|docs|test|wip|build)(?:\(([^()]*)\))?!?: (?=\S)")
_TOPIC = re.compile(r"([\w/.-]{3,}): ")
# Words that frame a question or a task. They are rare in code, so they would weigh the most.
FILLER = frozenset(
    re.findall(
        r"\w+",
        """about also avoid bug can could do does doesn don fix fixed fixes how improve instead into more only should
        some use used using what where who why would""",
    )
)
# Words that say what is to be done to the code, or how it fares. They can be in the name that is looked for, but
# the body that has to change has them no more often than any other.
_ABOUT_A_CHANGE = frozenset(
    stems(
        """add remove drop support handle new allow update change make ensure prevent implement introduce move replace
        switch simplify optimize refactor revert rename correct correctly properly incorrect incorrectly wrong crash
        fail cause work unused unnecessary missing case edge logic code issue regression better consider need during
        before after now few up out via due being have has same all"""
    )
)
_ISSUE_NUMBER = re.compile(r"#\d+")


class Overlap(NamedTuple):
    """Of a text with the query. Both run from 0 to 1."""

    of_text: float
    of_query: float


_NO_OVERLAP = Overlap(0, 0)


class Query:
    def __init__(self, index: TextIndex, text: str) -> None:
        topic, subject = _topic_and_subject(text)
        self.topic = topic.lower()
        self.phrase = terms(text).split()[:MAX_TERMS]
        self.identifiers = frozenset(re.findall(r"\w+", subject))
        self.code_names = frozenset(_WRITTEN_AS_CODE.findall(subject))
        self.members = frozenset(_MEMBER.findall(subject))
        """Each class and member that are written together."""
        self.code_stems = frozenset(stems(terms(" ".join([*self.code_names, *_QUOTED_OR_OPTION.findall(subject)]))))
        written = terms(_ISSUE_NUMBER.sub("", subject)).split()[: 20 * MAX_TERMS] or self.phrase
        self.words = _words_by_stem(index, written)
        """The terms that count, by their stems, in the order in which they were written."""
        self.rarities = {stem: index.rarity(word) for stem, word in self.words.items() if index.has(word)}
        self.plain = {stem: rarity for stem, rarity in self.rarities.items() if not self.words[stem].endswith("_")}
        """The rarities of the words alone, without those of whole identifiers."""
        self.run_together = "".join(word for word in self.words.values() if not word.endswith("_"))
        self.length = len(text.split())
        self.wordiness = min(max(self.length - 2, 0) / 2, 1)
        """0 for a word or two, and 1 for a sentence."""
        telling = {stem: word for stem, word in self.words.items() if stem not in _ABOUT_A_CHANGE}
        self.searched = telling if self.wordiness and len(telling.keys() & self.plain.keys()) > 1 else self.words
        """The terms that are looked for in bodies."""
        self._whole = sum(self.plain.values()) or 1
        self._meanings = _meanings(self.words)
        self._meaningful = frozenset(self._meanings)
        # The stem of `query` is `queri`, which is not inside the word.
        self._starts = [(stem.removesuffix("i"), rarity) for stem, rarity in self.rarities.items() if len(stem) > 2]

    def points_to(self, path: str) -> bool:
        return bool(self.topic) and self.topic in path.lower()

    def overlap(self, held: frozenset[str]) -> Overlap:
        """With a text that has those stems."""
        if held.isdisjoint(self._meaningful):
            return _NO_OVERLAP
        # In order, so that a word itself overrides its synonym.
        found = dict(sorted([self._meanings[stem] for stem in held & self._meaningful]))
        of_query = sum([self.plain.get(stem, 0) * credit for stem, credit in found.items()]) / self._whole
        return Overlap(sum(found.values()) / len(held), of_query)

    def share_inside(self, text: str) -> float:
        """How much of the query is in a text whose words may run together, as in `cacheprovider`."""
        text = text.lower()
        return min(sum([rarity for start, rarity in self._starts if start in text]) / self._whole, 1)


@lru_cache(maxsize=16_384)
def stems_of(text: str, wholes: bool = True) -> frozenset[str]:
    return frozenset([stem_of(term) for term in terms(text).split() if wholes or term[-1] != "_"])


@lru_cache(maxsize=50_000)
def stem_of(term: str) -> str:
    return "".join(stems(term))


def _meanings(words: dict[str, str]) -> dict[str, tuple[str, float]]:
    """For each stem that can stand for one of the query's: that one, and how much it counts."""
    plain = {stem: word for stem, word in words.items() if not word.endswith("_")}
    found = {stem: (stem, 1.0) for stem in plain}
    for stem, word in plain.items():
        abbreviations = (word[:length] for length in range(_SHORTEST_ABBREVIATION, len(stem) - 1))
        for other in (*synonyms_of(stem), *abbreviations):
            found.setdefault(other, (stem, _IN_OTHER_WORDS))
    return found


def _topic_and_subject(text: str) -> tuple[str, str]:
    if change := _SORT_OF_CHANGE.match(text):
        topic = change[1] or ""
        return topic, f"{topic} {text[change.end() :]}"
    return prefix[1] if (prefix := _TOPIC.match(text)) else "", text


def _words_by_stem(index: TextIndex, written: list[str]) -> dict[str, str]:
    """Of a long query, such as a pasted traceback, only the rarest words count."""
    words = list(dict.fromkeys(written))
    if len(telling := [word for word in words if word not in FILLER]) > 1:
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
