"""Where names are written that the graph gives no meaning: in strings, in other files, and on values of unknown type.

query/mentions.py asks this of one name. Here thousands are asked about at once, so each file is read only once.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from synapses.extract.extractor import is_in_a_comment, parse
from synapses.graph.graph import Graph
from synapses.model.cancellation import stop_if_cancelled
from synapses.model.graph import OUTLINE_KINDS, Node, file_id_of
from synapses.query.line_sorts import LineSort, sort_of_file, sort_of_match
from synapses.query.unused.uses import ProjectUses, word_of

_ONLY_WORDS = bytes(byte if byte < 128 and (chr(byte).isalnum() or byte in b"_\n") else 32 for byte in range(256))
# They tell what there was, or repeat the code's own text.
_SAYS_NOTHING = re.compile(r"(?i)(^|/)(changes|changelog|history|news)(\.(md|rst|txt))?$|\.(pot?|map|lock)$")
_HOLDS_SETTINGS = re.compile(r"(?i)(^|[/_.])(settings|config|conf)[/.]")
_IS_A_COMMENT = re.compile(r"\s*(?:# |// |\* )")
_HOLE = r"(?:%s|[$#]?\{[^{}\"'`]*\})"
_NAME_WITH_A_HOLE = re.compile(rf"""["'`](?:(\w*){_HOLE}(\w*)["'`]|(\w+)["'`] ?[+.] |(_\w+)["'`][,)\]])""")
_LOOKS_UP_A_NAME = re.compile(r"attr\(|send\(|globals\(|[Mm]ethod|respond_to|call_user_func")


class NamePattern(NamedTuple):
    """A string from which code makes names, as `"visit_" + kind` does."""

    prefix: str
    suffix: str
    path: str
    is_looked_up: bool
    """Its line looks a name up, so it may mean a definition in any file."""


class WrittenNames(NamedTuple):
    by_holder: dict[int, set[str]]
    """The words that each definition writes. Holder 0 stands for the files that are not code."""
    in_text: set[str]
    """Those in strings or configuration."""
    in_settings: set[str]
    """Those in configuration, or in code that holds settings."""
    patterns: list[NamePattern]
    like_comments: dict[str, list[tuple[str, int]]]
    """By word, the path and number of each line that has it in what looks like a comment."""


def holds_settings(path: str) -> bool:
    """Of a file of code. What it names is there for a library to find."""
    return bool(_HOLDS_SETTINGS.search(path))


def written_names(
    graph: Graph, uses: ProjectUses, texts: Mapping[str, str], words: Collection[str], in_use: Collection[int]
) -> WrittenNames:
    """Once code that is `in_use` writes a word, it no longer matters what else does."""
    wanted, found = (
        {word.encode() for word in words},
        WrittenNames(defaultdict(set), set(), set(), [], defaultdict(list)),
    )
    all_words = frozenset(wanted)
    in_file: dict[int, list[Node]] = defaultdict(list)
    for node in uses.nodes.values():
        in_file[file_id_of(node.id)].append(node)
    for path, text in texts.items():
        if _SAYS_NOTHING.search(path):
            continue
        sort, plain = sort_of_file(graph, path), text.encode(errors="replace").translate(_ONLY_WORDS)
        if sort == LineSort.CODE and path in graph.files:
            file_id = graph.files[path].id
            nodes = [node for node in in_file[file_id] if node.kind not in OUTLINE_KINDS]
            explained = {
                (line, uses.nodes[to].name) for line, to in uses.explained.get(file_id, ()) if to in uses.nodes
            }
            explained.update((node.line, node.name) for node in nodes)
            if holds_settings(path):
                found.in_settings.update(word.decode() for word in all_words.intersection(plain.split()))
            _add_from_code(found, path, text, plain, wanted, nodes, explained, in_use)
            found.patterns.extend(_patterns(path, text))
        else:
            present = {word.decode() for word in wanted.intersection(plain.split())}
            found.by_holder[graph.file_node(path).id if path in graph.files else 0] |= present
            if sort == LineSort.CONFIGURATION:
                found.in_text.update(present)
                found.in_settings.update(present)
    return found


def add_code_like_comments(graph: Graph, found: WrittenNames, texts: Mapping[str, str], words: Collection[str]) -> None:
    """`* item.weight` may continue a product. Only a parse can tell, so it is asked just of what would be listed."""
    by_path = defaultdict(list)
    for word in words:
        for path, number in found.like_comments.get(word, ()):
            by_path[path].append((word, number))
    for path, places in by_path.items():
        stop_if_cancelled()
        root, lines = parse(path, graph.files[path].language, texts[path]), texts[path].split("\n")
        for word, number in places:
            matches = re.finditer(rb"\b%b\b" % word.encode(), lines[number - 1].encode(errors="replace"))
            holder = graph.node_at(path, number)
            is_its_definition = (holder.line, word_of(holder.name)) == (number, word)
            if not is_its_definition and not all(is_in_a_comment(root, number, match.start()) for match in matches):
                found.by_holder[holder.id].add(word)


def _add_from_code(
    found: WrittenNames,
    path: str,
    text: str,
    plain: bytes,
    wanted: set[bytes],
    nodes: list[Node],
    explained: set[tuple[int, str]],
    in_use: Collection[int],
) -> None:
    holders: list[int] = []
    explained |= {(line, word_of(name)) for line, name in explained if not name.isidentifier()}
    lines, offset, counted = text.split("\n"), 0, 0
    for number, line in enumerate(plain.split(b"\n"), 1):
        if wanted.isdisjoint(on_line := line.split()):
            continue
        for encoded in wanted.intersection(on_line):
            word = encoded.decode()
            if _IS_A_COMMENT.match(lines[number - 1]):
                found.like_comments[word].append((path, number))
                continue
            # A second time on the line may be another use, as in `def save(self): self.store.save()`.
            if (number, word) in explained and on_line.count(encoded) == 1:
                continue
            holders = holders or _holder_of_each_line(nodes, len(lines))
            # The name of a type matters again if it is in a string.
            may_name_a_type = word[0].isupper() and word not in found.in_text
            if word in found.by_holder[holders[number]] and not may_name_a_type:
                continue
            offset, counted = offset + sum(map(len, lines[counted : number - 1])) + number - 1 - counted, number - 1
            sort = sort_of_match(LineSort.CODE, text, offset + lines[number - 1].find(word))
            if sort != LineSort.COMMENT or ">>>" in lines[number - 1]:
                found.by_holder[holders[number]].add(word)
                if holders[number] in in_use and not may_name_a_type:
                    wanted.discard(encoded)
            else:
                found.like_comments[word].append((path, number))
            if sort == LineSort.STRING:
                found.in_text.add(word)


def _holder_of_each_line(nodes: list[Node], count: int) -> list[int]:
    holders = [0] * (count + 1)
    for node in sorted(nodes, key=lambda node: (node.parent != 0, node.start_line - node.end_line)):
        first, last = (node.start_line, min(node.end_line, count)) if node.parent else (0, count)
        holders[first : last + 1] = [node.id] * (last + 1 - first)
    return holders


def _patterns(path: str, text: str) -> list[NamePattern]:
    found = []
    for match in _NAME_WITH_A_HOLE.finditer(text):
        prefix, suffix = match[1] or match[3] or "", match[2] or match[4] or ""
        lead = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
        if len(prefix + suffix) > 1 and (not match[4] or lead.rstrip().endswith(("+", "."))):
            found.append(NamePattern(prefix, suffix, path, bool(_LOOKS_UP_A_NAME.search(lead[-80:]))))
    return found
