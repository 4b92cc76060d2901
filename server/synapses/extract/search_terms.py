"""The terms by which search finds each node of a file.

An identifier gives its words and, if it has several, its whole: `getForm` and `get_form` give `get form getform_`.
The index ignores that last underscore, which only tells this code a whole from a word.
This runs over every byte of a project, so each distinct identifier is worked out once and the rest is done in C.
"""

import re
from collections.abc import Sequence

from synapses.model.facts import NodeRow, SearchDocument
from synapses.model.graph import CALLABLE_KINDS

# Words that English prose or program text has everywhere.
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """an and are as at be by for from if in is it its no not of on or so than that the then this to was we when
        which will with const def elif else false fn func let nil none null pub return self true var void""",
    )
)
_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_IDEOGRAPHS = re.compile(r"([\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+)")
_MAX_IDENTIFIER_BYTES = 120
_MAX_REMEMBERED = 200_000
_SPACES_FOR_PUNCTUATION = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte in b"_\n" else ord(" ") for byte in range(256)
)


def documents(path: str, text: str | None, nodes: Sequence[NodeRow]) -> list[SearchDocument]:
    """One for each node, in order of id. `text` is None where the file's contents must not be indexed.

    A function has all of its lines. Any other node has those that no smaller node has, so every line is somewhere.
    """
    lines = _identifiers_only(text).split(b"\n") if text else []
    unclaimed = lines.copy()
    path_terms = terms(path.rpartition(".")[0] or path)
    found = []
    for node_id, _, kind, _, qualified_name, _, _, start, end, *_ in sorted(nodes, key=_smallest_first):
        own = (lines if kind in CALLABLE_KINDS else unclaimed)[start - 1 : end]
        unclaimed[start - 1 : end] = [b""] * len(own)
        found.append((node_id, terms(qualified_name), path_terms, _terms_of(b" ".join(own))))
    return sorted(found)


def terms(text: str) -> str:
    """The text's terms, between spaces."""
    return _terms_of(_identifiers_only(text))


def whole_terms(text: str) -> dict[str, str]:
    """One term for each distinct identifier in the text, with the identifier as it is first written."""
    found: dict[str, str] = {}
    for identifier in dict.fromkeys(_identifiers_only(text).split()):
        if expanded := _EXPANSIONS[identifier]:
            found.setdefault(expanded.split()[-1], identifier.decode())
    return found


def forget_identifiers() -> None:
    """Frees what was remembered of them."""
    _EXPANSIONS.clear()


class _Expansions(dict[bytes, str]):
    def __missing__(self, identifier: bytes) -> str:
        if len(self) > _MAX_REMEMBERED:
            self.clear()
        if not identifier.isascii():
            expanded = _expand_unicode(identifier.decode())
        else:
            expanded = _expand(identifier.decode()) if len(identifier) <= _MAX_IDENTIFIER_BYTES else ""
        self[identifier] = expanded
        return expanded


_EXPANSIONS = _Expansions()


def _expand(identifier: str) -> str:
    words = " ".join(_WORD.findall(identifier)).lower().split()
    kept = [word for word in words if len(word) > 1 and word not in _STOP_WORDS]
    if len(words) > 1:
        kept.append("".join(words) + "_")
    return " ".join(kept) + " " if kept else ""


def _expand_unicode(text: str) -> str:
    """Scripts that put no spaces between words are indexed by pairs of characters."""
    found = []
    for run in re.findall(r"\w+", _IDEOGRAPHS.sub(r" \1 ", text)):
        if run.isascii():
            found.append(_EXPANSIONS[run.encode()])
        elif _IDEOGRAPHS.match(run):
            found += [run[start : start + 2] + " " for start in range(max(len(run) - 1, 1))]
        else:
            found += [word + " " for word in run.casefold().split("_") if word]
    return "".join(found)


def _identifiers_only(text: str) -> bytes:
    return text.encode(errors="replace").translate(_SPACES_FOR_PUNCTUATION)


def _terms_of(identifiers: bytes) -> str:
    return "".join(map(_EXPANSIONS.__getitem__, identifiers.split()))


def _smallest_first(node: NodeRow) -> tuple[bool, int]:
    return not node[1], node[8] - node[7]
