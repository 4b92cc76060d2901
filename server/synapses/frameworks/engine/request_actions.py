"""The actions that send a request, by its URL or by the name of its route."""

import re
from collections.abc import Iterator

from synapses.frameworks.ends import HOLE, End, Request, named_url_text
from synapses.frameworks.engine.route_actions import http_method, words_of
from synapses.frameworks.engine.syntax import Form
from synapses.frameworks.engine.texts import best_known, joined_paths
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Entries, Expression, Parameter, Text, hole

_HOLDS_SEGMENTS = re.compile(r"path|url|uri|endpoint|resource|route|action|suffix|entity|collection", re.IGNORECASE)
_NOT_A_PATH = re.compile(r"query|param|search|filter|^qs$", re.IGNORECASE)
_NAMES_A_SERVER = re.compile(r"origin|host|server|domain|^port$|^base(_?ur[il])?$", re.IGNORECASE)
_ROOT = re.compile(r"(\w+://[^/]*)?/?")
_QUERY = re.compile(r"[?#].*", re.DOTALL)


def request(use: Use) -> Iterator[End]:
    """Where a parameter decides on the route, the request is that of the function's callers."""
    evaluator = use.evaluator
    operands = [one for one in use.operands("url") if not any(isinstance(v, Entries) for v in evaluator.values(one))]
    urls = [text for operand in operands[:1] for text in evaluator.texts(operand)]
    is_one_of_several = len(urls) > 1 and isinstance(operands[0], Expression) and operands[0].form is Form.CALL
    if any(_lacks_a_field(url) for url in urls):
        # A base class leaves the name of the resource to its subclasses.
        inherited = [end for one in use.for_subtypes() for end in request(one) if isinstance(end, Request)]
        if any(_length_known(end.url) > max(_length_known(url.text) for url in urls) for end in inherited):
            yield from inherited
            return
    if bases := use.operands("base"):
        urls = joined_paths([best_known([text for base in bases for text in evaluator.texts(base)]), urls])
    is_test_client = use.has("test_client") and (use.owner.is_test or not use.callee.is_guess)
    if use.callee.is_guess and not is_test_client:
        urls = joined_paths([[Text(hole(""))], urls])
    written = use.operands("method")
    methods = tuple(dict.fromkeys(filter(None, map(http_method, words_of(use, written)))))
    open_methods = [value for value in evaluator.each(written) if isinstance(value, Parameter)]
    for url in urls:
        deciding = [parameter for parameter in url.parameters if _decides(parameter, url)]
        use.wanted += deciding
        path = _QUERY.sub("", url.text)
        if HOLE.sub("", path).strip("/") or path == "/":
            use.bases += [parameter for parameter in deciding if _NAMES_A_SERVER.search(parameter.name)]
            if not (use.has("root_is_a_placeholder") and _ROOT.fullmatch(path)):
                yield Request(methods, path, is_test_client, use.owner.id, use.place, is_one_of_several)
    if use.wanted:
        use.wanted += open_methods


def named_url(use: Use) -> Iterator[End]:
    for name in use.words("name"):
        yield Request((), named_url_text(name), True, use.owner.id, use.place)
    use.wanted += [parameter for text in use.texts("name") for parameter in text.parameters]


def _length_known(url: str) -> int:
    return len(HOLE.sub("", _QUERY.sub("", url)).strip("/"))


def _lacks_a_field(url: Text) -> bool:
    names = set(HOLE.findall(url.text)) - {parameter.name for parameter in url.parameters}
    return any(map(_HOLDS_SEGMENTS.search, names))


def _decides(parameter: Parameter, url: Text) -> bool:
    before, found, _ = url.text.partition(hole(parameter.name))
    if not found or "?" in before or (before and _NOT_A_PATH.search(parameter.name)):
        return False
    return not before.endswith("/") or bool(_HOLDS_SEGMENTS.search(parameter.name))
