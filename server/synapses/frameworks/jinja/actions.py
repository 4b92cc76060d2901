"""Leads from code to the templates that it renders, and from templates to the routes that they name."""

import re
from collections.abc import Iterator

from synapses.frameworks.ends import End, Link, Request, named_url_text
from synapses.frameworks.engine.places import line_and_place_of
from synapses.frameworks.engine.uses import Use
from synapses.languages._templates.forms import RENDERS
from synapses.languages._templates.keys import nearest_to, template_key
from synapses.languages.jinja.syntax import tags_in
from synapses.model.graph import OUTLINE_KINDS, POSSIBLE, Node

_ATTRIBUTE = re.compile(rb"""^[^#\n]*?\b\w*template(?:_name)? ?= ?["']([\w./-]+)["']""", re.MULTILINE)
_URL_TAG = re.compile(rb"""\s*["']([\w.:-]+)["']""")
_URL_CALL = re.compile(rb"""\burl(?:_for)?\(\s*["']([\w.:-]+)["']""")
_FORM = re.compile(rb"<form\b(?:[^<>]|[-=]>)*\Z", re.IGNORECASE)
_POSTS = re.compile(rb"""<form\b(?:[^<>]|[-=]>)*?method=["']?post""", re.IGNORECASE)
_HIDDEN_METHOD = re.compile(rb"""</form|(?:@method\(|method_field\(|name="_method" +value=)["'](\w+)""")
_LONGEST_FORM_TAG = 400


def render(use: Use) -> Iterator[End]:
    for name in use.words("template"):
        yield from links_to_template(use, "python", name, use.owner, use.place)
    use.wanted += [parameter for text in use.texts("template") for parameter in text.parameters]


def named_in_attributes(use: Use) -> Iterator[End]:
    """`template_name = "a.html"` and its kin: in a class, which then renders it, or as an argument."""
    source, graph = use.source, use.code.graph
    for match in _ATTRIBUTE.finditer(source.bytes):
        line, place = line_and_place_of(match, 1)
        owner = graph.node_at(source.path, line)
        yield from links_to_template(
            use, "python", match[1].decode(), graph.node(owner.parent) if owner.kind == "field" else owner, place
        )


def named_urls(use: Use) -> Iterator[End]:
    source = use.source
    text = source.bytes
    for tag in tags_in(text) if b"url" in text else ():
        named = _URL_TAG.match(text, *tag.content) if tag.name == "url" else None
        for match in [named] if named else _URL_CALL.finditer(text, *tag.content):
            yield request_by_name(use, match)


def request_by_name(use: Use, name: re.Match[bytes]) -> Request:
    """For a route's name in the first group."""
    return request_in_markup(use, name, 1, named_url_text(name[1].decode()))


def request_in_markup(use: Use, match: re.Match[bytes], group: int, url: str, usual: tuple[str, ...] = ()) -> Request:
    """In the tag of a form it goes by the form's method, and elsewhere by the `usual` ones."""
    line, place = line_and_place_of(match, group)
    owner = use.code.graph.node_at(use.source.path, line)
    while owner.kind in OUTLINE_KINDS:
        owner = use.code.graph.node(owner.parent)
    return Request(_methods_of_form(match.string, match.start()) or usual, url, True, owner.id, place)


def _methods_of_form(text: bytes, at: int) -> tuple[str, ...]:
    """A browser can only post, so a hidden field says if another method is meant."""
    form = _FORM.search(text, max(at - _LONGEST_FORM_TAG, 0), at)
    if not form or not _POSTS.match(text, form.start()):
        return ()
    hidden = _HIDDEN_METHOD.search(text, at)
    return (hidden[1].decode().upper(),) if hidden and hidden[1] else ("POST",)


def links_to_template(use: Use, family: str, name: str, owner: Node, place: int) -> list[Link]:
    published = use.code.published(template_key(family, name.lstrip("/")))
    found = nearest_to(owner.file, ((template.file, template) for template in published))
    return [Link(RENDERS, template.id, owner.id, place | (POSSIBLE if len(found) > 1 else 0)) for template in found]
