"""Accounts for every line of the project that holds a name: as a use of one definition, of another, or as a mention.

A mention is a line that the graph does not explain. Mentions are found when asked for, in files of every type.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.graph.name_sites import loose_imports_and_calls, targets_by_line
from synapses.graph.possible import possible_callers
from synapses.languages.catalog import language_named
from synapses.model.graph import (
    CALLABLE_KINDS,
    CONSTRUCTOR,
    OUTLINE_KINDS,
    POSSIBLE,
    TYPE_KINDS,
    Edge,
    EdgeKind,
    LooseEnd,
    Node,
    Outcome,
    file_id_of,
)
from synapses.query.dependants import uses_of
from synapses.query.library_bases import calls_through_library_bases
from synapses.query.line_sorts import LineSort, shown_line, sort_of_file, sort_of_match
from synapses.query.possible_reads import possible_read
from synapses.query.text_lines import FileMatches, Match, lines_with_word

_LEAD = 60
_SEVERAL_WORDS = re.compile(r"[A-Za-z0-9]_+[A-Za-z0-9]|[a-z0-9][A-Z]|^_|[?!]$")
_AS_MEMBER = re.compile(r"(?:[\w)\]?!]\.|^\s*\.|->|::|[\w)]\||\w#|@|[\s(\[]:)$")
_RECEIVER = re.compile(r"(?<![\w.)\]])(\w+)(?:\.|::)$")
_NAME_PARTS = re.compile(r"[./:\\]+")
_IN_A_TAG = re.compile(r"(?:\{\{|\{%|<%|<\?|[$#@]\{)[^}>]*$")
_QUOTES = ('"', "'", "`")
_OPENS_AN_IMPORT = re.compile(r"\s*(?:from|import|use|using|package)\s")
_NAMES_A_MODULE = re.compile(r"[./\\'\"]|::| import\b")
_DECLARES_A_VARIABLE = re.compile(r"\b(?:const|let|var|val) +(?:\[[\w, ]*)?$")
_LOADS_A_MODULE = re.compile(r".*\b(?:require|import)\(")
_GLOBAL_KINDS = CALLABLE_KINDS | TYPE_KINDS | {"variable", "constant"}
_MEMBER_KINDS = ("method", "field", "property")
_MOST_STRINGS_THAT_NAME_CODE = 8


class Mention(NamedTuple):
    path: str
    match: Match
    sort: LineSort
    reads_as_code: bool
    """It is written as a member, a call or a quoted name, or the name is not an ordinary word. Never in prose."""
    file_text: str

    @property
    def line(self) -> int:
        return self.match.line

    def shown(self, graph: Graph) -> str:
        """The line as an answer may show it: short, and without the values of configuration."""
        return shown_line(graph, self.path, self.file_text, self.match)


class NameAccount(NamedTuple):
    """Each line is counted once, under the first of these that fits."""

    name: str
    definitions: int
    uses: int
    """Imports included."""
    possible: int
    namesakes: list[tuple[Node, int]]
    """The project's other definitions of the name, each with the lines that define or use it; most first."""
    library: int
    mentions: list[Mention]
    """Those that read as code first, and code and templates before comments and documents."""
    further_guesses: list[Edge]
    """Those of the possible uses that are found only here: reads, keywords, and calls of an overload or a base."""
    unsearched: dict[str, str]
    """Why each file that was not looked at was not. While there are any, "nothing mentions it" cannot be said."""
    is_mentioned_in_its_language: bool = True
    """Whether any mention reads as code in the definition's own language."""

    @property
    def total(self) -> int:
        of_namesakes = sum(count for _, count in self.namesakes)
        return self.definitions + self.uses + self.possible + of_namesakes + self.library + len(self.mentions)


def account_for(graph: Graph, meant: Sequence[Node]) -> NameAccount:
    """For a definition and its overloads. A constructor goes by the name of its class."""
    if meant[0].flags & CONSTRUCTOR and (owner := graph.node(meant[0].parent)).parent:
        return _account(graph, owner.name, [owner, *meant])
    return _account(graph, meant[0].name, meant)


def mentions_of(graph: Graph, name: str) -> NameAccount:
    """For a name that no definition need have, as after a rename. All that still define it are namesakes."""
    return _account(graph, name, ())


def is_distinctive(name: str) -> bool:
    """Whether it is made of several words, and so is unlikely to be written by chance."""
    return bool(_SEVERAL_WORDS.search(name))


def _account(graph: Graph, name: str, meant: Sequence[Node]) -> NameAccount:
    files, unsearched, _ = lines_with_word(graph, name)
    if meant and meant[0].kind == "setting":
        unsearched = _files_that_may_hide_a_key(graph, name) | unsearched
    own = {node.id for node in meant}
    # A heading or a key is not another definition: it is as likely to be about this one.
    others = {
        node.id: node
        for node in graph.nodes_named(name)
        if node.parent and node.id not in own and node.kind not in OUTLINE_KINDS
    }
    defined = {(file_id_of(node.id), node.line) for node in meant}
    edges = [edge for node in meant for edge in uses_of(graph, node) if not edge.manual]
    used = {(file_id_of(edge.source), edge.line) for edge in edges if not edge.possible}
    edges += possible_callers(graph, meant[0]) if meant else []
    further = _calls_of_other_overloads(graph, meant[0], others.values()) if meant else []
    file_ids = [graph.files[path].id for path in files if path in graph.files]
    further += calls_through_library_bases(graph, meant[0], file_ids) if meant else []
    edges += further
    guessed = {(file_id_of(edge.source), edge.line) for edge in edges if edge.possible}
    of_namesakes = targets_by_line(graph, others.keys())
    of_namesakes.update(((file_id_of(node.id), node.line), node.id) for node in others.values())

    definitions = uses = possible = 0
    namesakes: Counter[int] = Counter()
    unexplained: dict[str, FileMatches] = {}
    for path, (text, matches) in files.items():
        file_id, left = graph.files[path].id if path in graph.files else -1, []
        for match in matches:
            place = file_id, match.line
            if place in defined or (meant and path == meant[0].file and _is_signature_of(graph, meant[0], match.line)):
                definitions += 1
            elif place in used:
                uses += 1
            elif place in guessed:
                possible += 1
            elif place in of_namesakes:
                namesakes[of_namesakes[place]] += 1
            else:
                left.append(match)
        if left:
            unexplained[path] = FileMatches(text, left)

    mentions, reads = [], []
    not_of_libraries = list(_not_of_libraries(graph, name, unexplained, meant[0] if meant else None))
    for mention in not_of_libraries:
        is_code = meant and mention.sort == LineSort.CODE and mention.path in graph.files
        if is_code and (read := possible_read(graph, meant[0], mention.path, mention.file_text, mention.match)):
            reads.append(read)
        else:
            mentions.append(mention)
    mentions = _without_a_crowd_of_strings(name, mentions)
    mentions.sort(key=lambda mention: (not mention.reads_as_code, mention.sort))
    return NameAccount(
        name,
        definitions,
        uses,
        possible + len(reads),
        [(others[node_id], count) for node_id, count in namesakes.most_common()],
        sum(len(found.matches) for found in unexplained.values()) - len(not_of_libraries),
        mentions,
        reads + further,
        unsearched,
        not meant or any(_is_code_beside(graph, mention, meant[0]) for mention in mentions),
    )


def _files_that_may_hide_a_key(graph: Graph, name: str) -> dict[str, str]:
    """No line spells the whole name of a nested key, so after a syntax error a search for the name is not enough."""
    last = _NAME_PARTS.split(name)[-1]
    damaged = [path for path in graph.syntax_errors if language_named(graph.files[path].language).holds_secrets]
    if last == name or not damaged:
        return {}
    holding = graph.texts_holding(last, damaged, others=False).texts
    return {path: f"a syntax error at line {graph.syntax_errors[path]}" for path in damaged if path in holding}


def _is_code_beside(graph: Graph, mention: Mention, definition: Node) -> bool:
    file = graph.files.get(mention.path)
    return bool(file and mention.reads_as_code and _family(file.language) == _family(definition.language))


def _is_signature_of(graph: Graph, function: Node, line: int) -> bool:
    """TypeScript's overloads are no nodes. Each stands just above the function, and opens as it does."""
    if function.kind not in CALLABLE_KINDS or _family(function.language) != _family("typescript"):
        return False
    if line >= function.line or any(line <= other.end_line < function.line for other in graph.nodes_in(function.file)):
        return False
    lines = graph.lines(function.file)
    opening = lines[function.line - 1].partition(function.name)[0] + function.name
    is_declaration = "function" in opening or graph.node(function.parent).kind == "class"
    return is_declaration and lines[line - 1].startswith((f"{opening}(", f"{opening}<"))


def _calls_of_other_overloads(graph: Graph, meant: Node, namesakes: Iterable[Node]) -> list[Edge]:
    """Outside tier 0 the types of arguments are seldom known, so a call of one overload may be of another."""
    if meant.kind not in CALLABLE_KINDS or not language_named(meant.language).tier:
        return []
    calls = (edge for node in namesakes if node.key == meant.key for edge in graph.incoming(node.id))
    return [edge._replace(target=meant.id, flags=edge.flags | POSSIBLE) for edge in calls if edge.kind.runs_target]


def _not_of_libraries(graph: Graph, name: str, files: dict[str, FileMatches], meant: Node | None) -> Iterator[Mention]:
    """Leaves out a library's calls and imports, and the reads of a name that the file has from a library."""
    file_ids = {graph.files[path].id for path in files if path in graph.files}
    external = [end for end in loose_imports_and_calls(graph, file_ids, name) if end.outcome == Outcome.EXTERNAL]
    external_lines, imported, packages = set(), defaultdict(set), defaultdict(set)
    for end in sorted(external, key=lambda end: end.kind != EdgeKind.IMPORTS):
        parts, file_id = _NAME_PARTS.split(end.name), file_id_of(end.source)
        if end.kind == EdgeKind.IMPORTS:
            imported[file_id].add(parts[-1])
            packages[file_id].update(parts)
        if parts[-1] == name and (parts[0] in packages[file_id] or _is_surely_outside(graph, end, parts[0])):
            external_lines.add((file_id, end.line))
    is_no_word = is_distinctive(name)
    for path, (text, matches) in files.items():
        file_id, file_sort = graph.files[path].id if path in graph.files else -1, sort_of_file(graph, path)
        from_libraries = imported.get(file_id, ())
        is_code = meant and file_sort == LineSort.CODE and path in graph.files
        is_foreign = meant and is_code and _family(graph.files[path].language) != _family(meant.language)
        has_a_variable_of_the_name = is_code and any(_declares_a_variable(text, match) for match in matches)
        for match in matches:
            if (file_id, match.line) in external_lines:
                continue
            sort = sort_of_match(file_sort, text, match.offset, is_python=path.endswith((".py", ".pyi")))
            if sort >= LineSort.COMMENT:
                yield Mention(path, match, sort, False, text)
                continue
            lead = _lead(text, match)
            is_member = bool(_AS_MEMBER.search(lead[-3:] if lead.strip(" \t.") else lead))
            if sort == LineSort.CODE and from_libraries:
                receiver = _RECEIVER.search(lead) if is_member else None
                if (receiver[1] if receiver else "" if is_member else name) in from_libraries:
                    continue
            after = text[match.offset + len(name) : match.offset + len(name) + 8]
            is_that_variable = has_a_variable_of_the_name and sort == LineSort.CODE and not is_member
            if is_that_variable or (_NAMES_A_MODULE.match(after) and _OPENS_AN_IMPORT.match(lead)):
                reads_as_code = False
            elif sort == LineSort.CODE and not is_member and not after.startswith(("(", ":", "=")):
                # A member cannot be meant by a bare word that the resolver could not place: that is a local.
                is_a_local = meant and meant.kind in _MEMBER_KINDS and path not in graph.derived(_partly_parsed_files)
                reads_as_code = is_no_word and not is_a_local
            elif is_no_word or (sort == LineSort.TEMPLATE and _IN_A_TAG.search(lead)):
                reads_as_code = True
            else:
                is_quoted = after[:1] in _QUOTES and lead.endswith(after[:1])
                is_a_value = (
                    sort == LineSort.CONFIGURATION and lead.endswith((": ", "=", ":")) and after[:1] in ("", "\n")
                )
                reads_as_code = is_quoted or is_a_value or (not is_foreign and (is_member or after.startswith("(")))
            yield Mention(path, match, sort, reads_as_code, text)


def _lead(text: str, match: Match) -> str:
    return text[max(match.offset - _LEAD, 0) : match.offset].rpartition("\n")[2]


def _declares_a_variable(text: str, match: Match) -> bool:
    return bool(_DECLARES_A_VARIABLE.search(_lead(text, match))) and not _LOADS_A_MODULE.match(text, match.offset)


def _partly_parsed_files(graph: Graph) -> set[str]:
    return set(graph.reader.syntax_errors())


def _is_surely_outside(graph: Graph, call: LooseEnd, root: str) -> bool:
    """For an external call whose name starts with something that the file does not import.

    Outside tier 0, any call that the resolver misses is external. And a global is taken for the platform's, though
    another script of the page may define it.
    """
    if language_named(graph.files[graph.path_of(call.source)].language).tier:
        return False
    return not any(node.qualified_name == root and node.kind in _GLOBAL_KINDS for node in graph.nodes_named(root))


def _without_a_crowd_of_strings(name: str, mentions: list[Mention]) -> list[Mention]:
    """An ordinary word that is quoted all over the project is a word of its data."""
    quoted = sum(mention.reads_as_code and mention.sort == LineSort.STRING for mention in mentions)
    if is_distinctive(name) or quoted <= _MOST_STRINGS_THAT_NAME_CODE:
        return mentions
    return [each._replace(reads_as_code=False) if each.sort == LineSort.STRING else each for each in mentions]


def _family(language: str) -> str:
    return language_named(language).family
