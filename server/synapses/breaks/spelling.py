"""Finds the real name that is nearest to one which does not exist, and tells a slip from a different word."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from os.path import commonprefix

_WORD = re.compile(r"[A-Z]?[a-z]+")
_INFLECTIONS = frozenset({"s", "es", "d", "ed", "r", "er", "or", "ly", "al", "y", "n", "en", "e", "f", "ln"})
_SHORTEST_SLIP = 5
_SHORTEST_WITH_A_WRONG_LETTER = 7
_MOST_LETTERS = 2
_MOST_SUGGESTIONS = 12


def nearest_names(name: str, names: Iterable[str]) -> list[str]:
    """The nearest first."""
    start, end, room = name[:2].lower(), name[-3:], max(len(name) // 2, _MOST_LETTERS)
    lengths = range(len(name) - room, len(name) + room + 1)
    alike = {other for other in names if len(other) in lengths and (other.endswith(end) or other[:2].lower() == start)}
    return [other for other in get_close_matches(name, alike, _MOST_SUGGESTIONS, 0.7) if other != name]


def misspelt_word(written: str, real: str) -> str:
    """The word of `written` that a slip of the fingers has made of one in `real`. Empty if it may be meant."""
    start = len(commonprefix([written, real]))
    end = len(commonprefix([written[start:][::-1], real[start:][::-1]]))
    typed, meant = written[start : len(written) - end], real[start : len(real) - end]
    letters = typed + meant
    if len(written) < _SHORTEST_SLIP or not (letters.isalpha() and letters.islower()):
        return ""
    if max(len(typed), len(meant)) > _MOST_LETTERS:
        return ""
    position = start if typed else start - 1
    word = next((found for found in _WORD.finditer(written) if found.start() <= position < found.end()), None)
    if word is None or position == word.start() == 0 or written[position - 1] == "_":
        return ""
    if typed and meant:
        is_slip = typed == meant[::-1] or (len(letters) == 2 and len(word[0]) >= _SHORTEST_WITH_A_WRONG_LETTER)
    else:
        is_slip = start + len(typed) < word.end() or letters not in _INFLECTIONS
    return word[0].lower() if is_slip else ""
