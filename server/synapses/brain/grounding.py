"""Drops a model's text if it is empty, rambling, or not about what the model was shown.

It cannot tell a wrong statement from a right one, which is why all that passes is marked as model-written.
"""

import re

MIN_WORDS = 3
MIN_SHARED = 0.2
MAX_SENTENCE_CHARACTERS = 280

_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<=[.!?])\s+(?=[A-Z`])")
_IDENTIFIER = re.compile(r"\b(?:[A-Za-z0-9]+_\w+|[a-z]{2,}[A-Z][a-z]\w*)")
_NOT_PROSE = re.compile(r"```|://|^\W*(?:def|class|func|fn|import) \w+ ?[(:{]|^[{\[<]|^(?:I|Sorry|As an AI)\b")
# Words that fit any code, or that a model copies from its instructions, show nothing about the topic.
_EMPTY_WORDS = """the and for with from that this these those its are was has have been not but all any can may will
    which when then than into also each given used uses using def self return returns class function method code
    python source file name kind summary sentence tags one two json symbol insight concerns behaviour edge cases"""


class Topic:
    def __init__(self, shown: str) -> None:
        self._shown = shown
        self._stems = set(_stems(shown))

    def sentences(self, text: object, count: int = 1) -> str:
        """The first sentences of the text, on one line; empty if they are not to be trusted."""
        if not isinstance(text, str):
            return ""
        line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
        line = " ".join(_SENTENCE_END.split(line)[:count])
        words, stems = line.split(), _stems(line)
        if len(words) < MIN_WORDS or len(line) > MAX_SENTENCE_CHARACTERS * count or _NOT_PROSE.search(line):
            return ""
        if not stems or len(set(words)) * 2 <= len(words):
            return ""
        if any(name not in self._shown for name in _IDENTIFIER.findall(line)):
            return ""
        if sum(stem in self._stems for stem in stems) < MIN_SHARED * len(stems):
            return ""
        return line if line[-1] in ".!?" else f"{line}."

    def points(self, items: object, limit: int = 3) -> list[str]:
        kept = map(self.sentences, items) if isinstance(items, list) else ()
        return list(dict.fromkeys(filter(None, kept)))[:limit]


def clean_tags(items: object, limit: int = 5) -> list[str]:
    tags = ["-".join(tag.lower().split()) for tag in items if isinstance(tag, str)] if isinstance(items, list) else []
    kept = (tag for tag in tags if re.fullmatch(r"[a-z][a-z0-9-]{1,23}", tag) and tag not in _IGNORED)
    return list(dict.fromkeys(kept))[:limit]


def _stems(text: str) -> list[str]:
    words = (word.lower() for word in _WORD.findall(text))
    return [word.removesuffix("s")[:4] for word in words if len(word) > 2 and word not in _IGNORED]


_IGNORED = frozenset(_EMPTY_WORDS.split())
