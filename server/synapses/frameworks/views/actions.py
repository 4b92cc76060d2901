"""Leads from Blade and Twig to the routes that they name, and from ASP.NET's actions to their views."""

import re
from collections.abc import Iterator

from synapses.frameworks.ends import End
from synapses.frameworks.engine.places import line_and_place_of
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import hole
from synapses.frameworks.jinja.actions import links_to_template, request_by_name, request_in_markup

_NAMED_URL = re.compile(
    rb"""\{\#.*?\#\} | \{\{--.*?--\}\}
       | (?<![\w>.$])(?:route|path|url)\(\s*["']([\w.:-]+)["']\s*[,)]
       | (?<![\w>.$])url\((["']/(?:[^(),\n]|\([^()\n]*\))*)[,)]""",
    re.DOTALL | re.VERBOSE,
)
_PART = re.compile(r"""'[^']*'|"[^"]*"|[^\s.'"](?:[^.(\[]|\([^()]*\)|\[[^]]*\])*""")
_VARIABLE = re.compile(r"\{\$[^}]*\}|\$\w+(?:->\w+)?")
_VIEW = re.compile(
    rb"""^[^/\n]*?(?<![\w.])(?P<call>(?:Partial)?View)\((?:"(?P<name>[\w./~]+)"|nameof\((?P<of>\w+)\))?""", re.MULTILINE
)


def named_urls(use: Use) -> Iterator[End]:
    is_twig = use.source.path.endswith(".twig")
    for match in _NAMED_URL.finditer(use.source.bytes):
        if match[1] and match[0].startswith(b"route") != is_twig:
            yield request_by_name(use, match)
        elif match[2] and not is_twig:
            yield from _request_by_path(use, match)


def _request_by_path(use: Use, call: re.Match[bytes]) -> Iterator[End]:
    """Blade's `url()` takes a path. It is a link only in an `href`: a script may send anything to it."""
    parts = [
        _VARIABLE.sub(hole(""), part[1:-1]) if part[0] in "'\"" else hole("")
        for part in _PART.findall(call[2].decode(errors="replace"))
    ]
    is_link = call.string.endswith((b'href="{{ ', b'href="{{'), 0, call.start())
    if (path := "".join(parts).partition("?")[0].partition("#")[0]).startswith("/"):
        yield request_in_markup(use, call, 2, path, ("GET",) * is_link)


def views_of_actions(use: Use) -> Iterator[End]:
    source, graph = use.source, use.code.graph
    for call in _VIEW.finditer(source.bytes):
        line, place = line_and_place_of(call, "call")
        action = graph.node_at(source.path, line)
        if action.kind == "method":
            name = (call["name"] or call["of"] or action.name.encode()).decode().removesuffix(".cshtml")
            folders = (graph.node(action.parent).name.removesuffix("Controller"), "Shared")
            views = ("/".join([folder, *name.split("/")][-2:]) for folder in folders)
            found = [links_to_template(use, "csharp", view, action, place) for view in views]
            yield from found[0] or found[1]
