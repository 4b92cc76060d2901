"""What an anchor keeps of its code beyond the graph's fingerprint, which counts a symbol's mentions of its own name and
ignores white space in strings. It is worked out only for anchored code, so it costs the index nothing."""

import re
from inspect import cleandoc
from zlib import crc32

from synapses.extract.search_terms import whole_terms
from synapses.graph.graph import Graph
from synapses.knowledge.store.model import Wording
from synapses.languages.catalog import language_named
from synapses.model.graph import LOCAL_ID_BITS, Node
from synapses.store import search_table

# Comments come first, so that an apostrophe in one starts no string. A Rust lifetime is none either.
_COMMENT_OR_STRING = re.compile(
    r"""(?:\#(?![\w\[])|//)[^\n]* | /\*[\s\S]*?\*/
      | (?P<long>\"{3}[\s\S]*?\"{3} | '{3}[\s\S]*?'{3} | `[^`]*`)
      | (?P<short>"(?:[^"\\\n]|\\.)*" | (?<![&<])(?<!\w{3})'(?!\w+[,>+])(?:[^'\\\n]|\\.)*')""",
    re.VERBOSE,
)
_TERMS_KEPT = 3
_MAX_FILES_SEARCHED = 200


def wording_of(graph: Graph, node: Node) -> Wording | None:
    """None where there is no code to read: a folder, prose, or a file whose values may be secrets."""
    if not node.fingerprint or not (language := language_named(node.language)).comment or language.holds_secrets:
        return None
    known = graph.derived(_wordings)
    if node.id not in known:
        text = _text_of(graph, node)
        names_itself = mentions_its_name(graph, node)
        terms = _rarest_terms(text, node) if names_itself else ()
        known[node.id] = Wording(_spacing_hash(text), nameless_hash(graph, node) if names_itself else 0, terms)
    return known[node.id]


def mentions_its_name(graph: Graph, node: Node) -> bool:
    """Or that of its class, after the place where it is defined."""
    if not node.parent or not node.fingerprint:
        return False
    return bool(_own_names(node.qualified_name).search(_text_of(graph, node).partition(node.name)[2]))


def nameless_hash(graph: Graph, node: Node, former_name: str = "") -> int:
    """Of its text without white space or its names. A comment may still give the former one."""
    text = _own_names(f"{node.qualified_name}.{former_name}").sub("\0", _text_of(graph, node))
    return crc32("".join(text[text.find("\0") :].split()).encode(errors="replace"))


def files_that_may_hold(graph: Graph, wording: Wording) -> list[str]:
    ids = {file.id for file in graph.files.values()}
    for term in wording.terms:
        ids &= {node >> LOCAL_ID_BITS for node in search_table.documents_with(graph.reader.connection, term)}
    ids = {*graph.overlay.files, *(ids if len(ids) <= _MAX_FILES_SEARCHED else ())}
    return [path for path, file in graph.files.items() if file.id in ids]


def _text_of(graph: Graph, node: Node) -> str:
    return "\n".join(graph.lines(node.file)[node.line - 1 : node.end_line])


def _own_names(qualified_name: str) -> re.Pattern[str]:
    names = "|".join(re.escape(name) for name in qualified_name.split(".") if name)
    return re.compile(rf"(?<!\w)(?:{names})(?!\w)")


def _spacing_hash(text: str) -> int:
    """Of the white space inside strings. A long string may be indented as a whole, as formatters do to docstrings."""
    spacings = []
    for found in _COMMENT_OR_STRING.finditer(text):
        literal = re.sub(r"\w+", "x", found["short"] or cleandoc((found["long"] or "").strip("\"'`")))
        spacings += [literal] * bool(re.search(r"\s", literal))
    return crc32("\0".join(spacings).encode())


def _rarest_terms(text: str, node: Node) -> tuple[str, ...]:
    """Taken to be the longest. None is from a string or a comment, where it could be a secret."""
    body = text[text.find(node.name) :]
    terms = whole_terms(_own_names(node.qualified_name).sub(" ", _COMMENT_OR_STRING.sub(" ", body)))
    return tuple(sorted((term for term in terms if term.rstrip("_").isalpha()), key=len, reverse=True)[:_TERMS_KEPT])


def _wordings(_: Graph) -> dict[int, Wording]:
    return {}
