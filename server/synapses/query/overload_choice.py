"""Picks the overload that a target such as `Cart.total(int, String)` means by its parameters."""

import re
from collections.abc import Sequence

from synapses.model.graph import Node

PARAMETERS = re.compile(r"(?<=[\w>])\([^()]*\)$")
_TOKEN = re.compile(r"[-=]>|[\w$]+|\S")
_NESTING = dict.fromkeys("([{<", 1) | dict.fromkeys(")]}>", -1)


def overload_with_parameters(overloads: Sequence[Node], text: str) -> Node | None:
    """The only one that fits, by number and then by words. Empty brackets only say that the target is a function."""
    written = PARAMETERS.search(text.strip().strip("\"'`"))
    if not written or not (wanted := _words_of_each(written[0])):
        return None
    declared = {node: _words_of_each(node.signature.partition(node.name)[2]) for node in overloads}
    fitting = [node for node, words in declared.items() if len(words) == len(wanted)]
    if len(fitting) > 1:
        fitting = [node for node in fitting if all(map(set.issubset, wanted, declared[node]))]
    return fitting[0] if len(fitting) == 1 else None


def _words_of_each(text: str) -> list[set[str]]:
    """Of each parameter in the text's first round brackets."""
    parameters, depth = [set[str]()], 1
    for token in _TOKEN.findall(text.partition("(")[2]):
        if not (depth := depth + _NESTING.get(token, 0)):
            break
        if token == "," and depth == 1:
            parameters.append(set())
        else:
            parameters[-1].add(token)
    return [words for words in parameters if words]
