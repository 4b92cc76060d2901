"""Tells what sort of text a match stands in, and how much of its line may be shown.

It goes by the look of the file's name and of the line, since most such files are never parsed. A wrong sort
changes only the order of an answer.
"""

import re
from enum import IntEnum
from functools import lru_cache
from posixpath import basename

from synapses.graph.graph import Graph
from synapses.languages.catalog import language_for_name, language_named
from synapses.model.secrets import without_secrets
from synapses.query.text_lines import Match, line_around

_SHOWN_LENGTH = 140
_SHOWN_BEFORE_MATCH = 50
# How far before a match its line is read. Only minified code has longer lines.
_LONGEST_LEAD = 400
_PROSE_LANGUAGES = ("markdown", "rst", "latex")
_PROSE_NAME = re.compile(
    r"\.(txt|text|adoc|asciidoc|org|rdoc|pod|pot?|mdx|html-fragment|[1-8])$"
    r"|^(readme|changes|changelog|history|news|license|licence|copying|authors|notice|todo)$",
    re.IGNORECASE,
)
_SETTINGS_NAME = re.compile(
    r"^\.|^[^.]*$|secret|credential|passw|token"
    r"|\.(env|envrc|conf|cfg|cnf|config|settings|pem|key|asc|ppk|ovpn|tfvars|tfstate|hcl|plist|xcconfig|lock|service)(\.|$)",
    re.IGNORECASE,
)
_SETTING = re.compile(r"""\s*(?:-\s+|export\s+)?["']?([A-Za-z_][\w.-]{0,60})["']?\s*(?:=(?=[^=]|$)|:(?=\s|$))""")
_UNPADDED_BASE64 = re.compile(r"\s*(?=.*[a-z])[A-Za-z0-9]+=\s*")
_STRING_OR_COMMENT = re.compile(r""""(?:\\.|[^"\\])*("?)|'(?:\\.|[^'\\])*('?)|(?:^|\s)(#(?![\[!\w])|//|/\*|-- )""")
_COMMENT_LINE = re.compile(r"\s*(\*(\s|$)|//|/\*|<!--|\{#)")
_TRIPLE_QUOTES = '"""'


class LineSort(IntEnum):
    """In the order in which answers list them."""

    CODE = 0
    TEMPLATE = 1
    """Or any other file that is neither code that Synapses reads, nor configuration, nor prose."""
    STRING = 2
    CONFIGURATION = 3
    COMMENT = 4
    DOCUMENT = 5
    MINIFIED = 6


def sort_of_file(graph: Graph, path: str) -> LineSort:
    file = graph.files.get(path)
    if not file and graph.skipped.get(path) == "minified":
        return LineSort.MINIFIED
    return _sort_of_name(basename(path), file.language if file else "")


def sort_of_match(file_sort: LineSort, text: str, offset: int, *, is_python: bool = False) -> LineSort:
    if file_sort > LineSort.TEMPLATE:
        return file_sort
    start = max(text.rfind("\n", 0, offset) + 1, offset - _LONGEST_LEAD)
    lead = text[start:offset]
    if not is_python and _opens_a_comment_line(text, lead, offset):
        return LineSort.COMMENT
    if file_sort == LineSort.TEMPLATE:
        return file_sort
    if _is_in_docstring(text, offset):
        return LineSort.COMMENT
    # There `//` divides.
    for found in _STRING_OR_COMMENT.finditer(lead.replace("//", "%%") if is_python else lead):
        if found[3]:
            return LineSort.COMMENT
        if not found[1] and not found[2]:
            # An open brace in a string is most likely an interpolation.
            return LineSort.CODE if found[0].rfind("{") > found[0].rfind("}") else LineSort.STRING
    return LineSort.CODE


def shown_line(graph: Graph, path: str, text: str, match: Match) -> str:
    """The part of the line around the match. Of configuration only the key, because its values may be secrets."""
    line, column = line_around(text, match.offset)
    if sort_of_file(graph, path) == LineSort.CONFIGURATION:
        return _key_only(graph, path, line, match.line)
    first = max(column - _LONGEST_LEAD, 0)
    line, lead = without_secrets(line[first : column + _LONGEST_LEAD]), without_secrets(line[first:column])
    start, column = len(line) - len(line.lstrip()), min(len(lead), len(line))
    if len(line) - start <= _SHOWN_LENGTH:
        return line.strip()
    first = max(start, column - _SHOWN_BEFORE_MATCH)
    return "…" * (first > start) + line[first : first + _SHOWN_LENGTH] + "…" * (first + _SHOWN_LENGTH < len(line))


@lru_cache(maxsize=4096)
def _sort_of_name(name: str, indexed_as: str) -> LineSort:
    if language_name := indexed_as or language_for_name(name):
        language = language_named(language_name)
        if language.holds_secrets:
            return LineSort.CONFIGURATION
        if language_name in _PROSE_LANGUAGES:
            return LineSort.DOCUMENT
        return LineSort.CODE if language.tier < 2 and not language.is_template else LineSort.TEMPLATE
    # `database.yml.erb` and `package-lock.json` are configuration too.
    inner = filter(None, (language_for_name(f"a.{extension}") for extension in name.split(".")[1:]))
    is_settings = _SETTINGS_NAME.search(name) or any(language_named(each).holds_secrets for each in inner)
    if _PROSE_NAME.search(name) and (not is_settings or "." not in name):
        return LineSort.DOCUMENT
    return LineSort.CONFIGURATION if is_settings else LineSort.TEMPLATE


def _opens_a_comment_line(text: str, lead: str, offset: int) -> bool:
    """A star continues a block comment if one is open, and otherwise a product."""
    opening = _COMMENT_LINE.match(lead)
    if opening and opening[1].startswith("*"):
        return text.rfind("/*", 0, offset) > text.rfind("*/", 0, offset)
    return bool(opening)


def _is_in_docstring(text: str, offset: int) -> bool:
    """Between triple quotes that open a line. Others hold a query or a template, which is no comment."""
    opening = text.rfind(_TRIPLE_QUOTES, 0, offset)
    if opening < 0 or text[text.rfind("\n", 0, opening) + 1 : opening].strip(" \tr"):
        return False
    return text.count(_TRIPLE_QUOTES, 0, opening) % 2 == 0


def _key_only(graph: Graph, path: str, line: str, number: int) -> str:
    """A line inside a long value can look like a key, so the keys that the parser found are trusted first."""
    if path in graph.files and len(graph.nodes_in(path)) > 1:
        holder = graph.node_at(path, number)
        return f"{holder.qualified_name}: …" if holder.parent else "…"
    setting = None if _UNPADDED_BASE64.fullmatch(line) else _SETTING.match(line)
    return f"{setting[1]}: …" if setting else "…"
