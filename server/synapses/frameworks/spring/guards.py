"""Interceptors and Spring Security, which choose the routes that they guard by Ant patterns."""

import re
from collections.abc import Iterable, Iterator

from synapses.frameworks.configuration.paths import context_path, module_of
from synapses.frameworks.ends import ANY_METHOD, End, Middleware
from synapses.frameworks.engine.annotated import picked
from synapses.frameworks.engine.chains import calls_after
from synapses.frameworks.engine.handlers import guards_of
from synapses.frameworks.engine.route_actions import HTTP_METHODS
from synapses.frameworks.engine.syntax import Form, text_of
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Expression
from synapses.frameworks.route_paths import joined, route_path

_MATCHERS = ("requestMatchers", "antMatchers", "mvcMatchers", "pathMatchers")
_ANY_REQUEST = ("anyRequest", "anyExchange")
_NARROWED_CHAIN = re.compile(r"\.\s*(?:securityMatchers?|antMatcher|mvcMatcher|requestMatcher)\(")
_ONE_SEGMENT = re.compile(r"(?<=/)\*(?=/|$)")


def router_of(use: Use) -> str:
    return f"spring {module_of(use)}"


def interceptors(use: Use) -> Iterator[End]:
    later = list(calls_after(use.expression))
    included = _filters(use, [call for call in later if call.last_name == "addPathPatterns"])
    excluded = _filters(use, [call for call in later if call.last_name == "excludePathPatterns"])
    guards, site = guards_of(use, use.select("0")), (use.owner.id, use.place)
    for method, path in included or [_filter(use, ANY_METHOD, "/**")]:
        yield Middleware(router_of(use), path, guards, False, *site, method, tuple(excluded))


def access_rules(use: Use) -> Iterator[End]:
    """The first matcher that fits a request decides. A chain for only some requests is left out."""
    source = use.source
    function = [*source.syntax.around(use.expression.node, Form.FUNCTION)][-1:]
    if not function or _NARROWED_CHAIN.search(source.text):
        return
    names = [name for word in (*_MATCHERS, *_ANY_REQUEST) for name in source.occurrences(word, function[0])]
    earlier: list[tuple[str, str]] = []
    for name in sorted(names, key=lambda name: name.start_byte):
        call = use.expression.at(source.syntax.expression_named_by(name))
        own = [_filter(use, ANY_METHOD, "/**")] if text_of(name) in _ANY_REQUEST else _filters(use, [call])
        rule = next(calls_after(call), None)
        for method, path in own if rule and rule.last_name != "permitAll" else ():
            assert rule
            guards = ((rule.last_name, 0),)
            yield Middleware(router_of(use), path, guards, False, use.owner.id, use.place, method, tuple(earlier))
        earlier += own


def _filters(use: Use, calls: Iterable[Expression]) -> list[tuple[str, str]]:
    """Each is a method and a path."""
    found = []
    for call in calls:
        operands = picked(use, call, "0:")
        # A matcher can be wrapped, as in `antMatcher("/a")`.
        operands += [inner for one in operands if isinstance(one, Expression) for inner in picked(use, one, "0:")]
        verbs = [one.last_name for one in operands if isinstance(one, Expression) and one.last_name in HTTP_METHODS]
        patterns = [text.text for one in operands for text in use.evaluator.texts(one) if text.text.startswith("/")]
        patterns = patterns or (["/**"] if verbs and len(operands) == 1 else [])
        found += [_filter(use, verb, pattern) for verb in verbs or [ANY_METHOD] for pattern in patterns]
    return found


def _filter(use: Use, method: str, pattern: str) -> tuple[str, str]:
    return method, joined(context_path(use), route_path(_ONE_SEGMENT.sub("{value}", pattern)))
