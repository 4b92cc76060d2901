"""Builds strings out of their parts, with holes for the parts that are not known."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import prod

from synapses.frameworks.engine.values import Text, hole

_MAX_COMBINATIONS = 200
_MAX_LENGTH = 2_000
_PLACEHOLDER = re.compile(r"\{(\w*)(?:[:!][^{}]*)?\}|%(?:\((\w+)\))?[-+#\d.]*[sdivqfr]")
_ABSOLUTE = re.compile(r"\w+://")


def concatenations(parts: Iterable[Sequence[Text]]) -> list[Text]:
    """Each part is a list of alternatives."""
    return [
        Text("".join(part.text for part in chosen)[:_MAX_LENGTH], sum((part.parameters for part in chosen), ()))
        for chosen in _combinations(list(parts))
    ]


def formatted(template: Text, positional: Sequence[Sequence[Text]], named: Mapping[str, Sequence[Text]]) -> list[Text]:
    """Fills `{}`, `{0}`, `{name}`, `%s` and `%(name)s`."""
    parts: list[Sequence[Text]] = [[Text("", template.parameters)]]
    at = unnamed = 0
    for match in _PLACEHOLDER.finditer(template.text):
        name = match[1] or match[2] or ""
        position = int(name) if name.isdecimal() else len(positional) if name else unnamed
        filling = positional[position] if position < len(positional) else named.get(name, [Text(hole(name))])
        parts += [[Text(template.text[at : match.start()])], filling]
        at, unnamed = match.end(), unnamed + (not name)
    return concatenations([*parts, [Text(template.text[at:])]])


def joined_paths(parts: Iterable[Sequence[Text]]) -> list[Text]:
    """With one slash between the parts. One that names a host starts afresh."""
    found = []
    for chosen in _combinations(list(parts)):
        text = ""
        for part in chosen:
            is_start = not text or _ABSOLUTE.match(part.text)
            text = part.text if is_start else f"{text.rstrip('/')}/{part.text.lstrip('/')}"
        found.append(Text(text, sum((part.parameters for part in chosen), ())))
    return found


def best_known(texts: Sequence[Text]) -> Sequence[Text]:
    """A default stands for a value that comes from outside, so those without holes win if there are any."""
    return [text for text in texts if text.is_whole] or texts


def _combinations(parts: Sequence[Sequence[Text]]) -> Iterable[tuple[Text, ...]]:
    """Where only one part varies, as the variable of a loop does, none is left out.

    Where there are too many, the varying parts are holes. A sample would pass for all of them.
    """
    if prod(map(len, parts)) > max([_MAX_COMBINATIONS, *map(len, parts)]):
        parts = [part if len(part) == 1 else [Text(hole(""))] for part in parts]
    return product(*parts)
