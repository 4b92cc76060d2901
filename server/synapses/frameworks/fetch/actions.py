"""An interface with `get(url)` and `post(url)` stands for an HTTP client, whatever is put behind it."""

import re
from collections.abc import Iterator

from synapses.frameworks.ends import End
from synapses.frameworks.engine.request_actions import request
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Library

_VERB = re.compile(r"^\s*(get|post|put|patch|delete|del|head)(?:: )?(?:<.*>)?\(url: string.*[^{\s]$", re.MULTILINE)


def calls_of_interfaces(use: Use) -> Iterator[End]:
    code = use.code
    verbs = set(_VERB.findall(use.source.text))
    owners = code.children(code.graph.file_node(use.source.path)) if "post" in verbs else []
    for owner in [one for one in owners if one.kind in ("interface", "type")]:
        for method in [one for one in code.children(owner) if one.name in verbs]:
            rule = use.rule._replace(name=method.name)
            for call in code.callers(method):
                yield from request(Use(use.evaluator, rule, call, Library(method.name, is_guess=True)))
