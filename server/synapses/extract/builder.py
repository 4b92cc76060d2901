"""Collects a file's definitions and sites. Every language's lowering is a subclass."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from zlib import crc32

from tree_sitter import Node

from synapses.extract.expressions import bounded, union
from synapses.languages.catalog import Language
from synapses.model import facts
from synapses.model.facts import (
    ALIAS,
    EXTENSION,
    PRIVATE,
    RECORD,
    UNLISTED,
    WILDCARD,
    FileData,
    Interface,
    NodeRow,
    Parameter,
    Site,
)
from synapses.model.forms import DEFINITION, Expr
from synapses.model.graph import (
    COLUMN_SHIFT,
    DATA_KINDS,
    EXPORTED,
    FIRST_WIRED_LOCAL_ID,
    GENERATED,
    LENGTH_SHIFT,
    LINE_SHIFT,
    MAX_LENGTH,
    PUBLIC_NODE_FLAGS,
    TEST,
    TYPE_KINDS,
    EdgeKind,
    file_node_id,
)
from synapses.model.limits import MAX_DEFINITIONS_PER_FILE
from synapses.model.secrets import without_secrets

# Sites hold plain integers, which `marshal` can write.
CALLS = int(EdgeKind.CALLS)
IMPORTS = int(EdgeKind.IMPORTS)
REFERENCES = int(EdgeKind.REFERENCES)
EXTENDS = int(EdgeKind.EXTENDS)
IMPLEMENTS = int(EdgeKind.IMPLEMENTS)
EMBEDS = int(EdgeKind.EMBEDS)
RETURNS = int(EdgeKind.RETURNS)
RECEIVES = int(EdgeKind.RECEIVES)

_SIGNATURE_LENGTH = 240
_SUMMARY_LENGTH = 200
_COMMENT_MARKS = re.compile(r"^[ \t]*(?:/\*+!?|\*+(?!/)|//+!?|#+|--+|;+|%+)|\*+/|</?(?:summary|p|para)>", re.MULTILINE)
_SUMMARY_END = re.compile(r"(?<=[a-z)`'\"]{2}[.!?])\s|\n\s*(?:\n|@|:\w|<(?:param|returns|remarks))")


class Unextractable(Exception):
    """The message says why the file is skipped."""


class FileInfo(NamedTuple):
    id: int
    path: str
    language: Language
    source: bytes
    flags: int


class Draft:
    """A definition that is still being filled in. model/facts.py says what the fields mean."""

    # Most definitions keep most of these, so they are class attributes until set.
    value: Expr = None
    parameters: tuple[Parameter, ...] = ()
    type_parameters: tuple[Expr, ...] = ()
    bases: tuple[Expr, ...] = ()
    namespace: str | None = None
    title = ""
    """The name of its node, if no code can name it."""
    signature = ""
    summary = ""
    span = (1, 0, 1, 1)
    """Line and column of the name, then the first and the last line."""
    fingerprint = 0

    def __init__(
        self, local_id: int, parent: "Draft | None", kind: str, name: str, qualified_name: str, flags: int
    ) -> None:
        self.id = local_id
        self.parent = parent
        self.kind = kind
        self.name = name
        self.qualified_name = qualified_name
        self.flags = flags

    def also_holds(self, value: Expr) -> None:
        """Adds to what a variable may hold, or a function may return."""
        self.value = union((self.value, value))


class FactBuilder:
    def __init__(self, file: FileInfo) -> None:
        self.file = file
        self.source = file.source
        self.root = Draft(0, None, "file", file.path.rpartition("/")[2], file.path, file.flags | EXPORTED)
        self.root.span = (1, 0, 1, max(file.source.count(b"\n") + (not file.source.endswith(b"\n")), 1))
        self.root.fingerprint = fingerprint(file.source)
        self.scope = self.root
        """The definition that new definitions and sites belong to."""
        self.sites: list[Site] = []
        self.site_flags = 0
        """Flags that every new site gets, such as ERROR_PATH."""
        self.data: FileData | None = None
        self.is_data_dump = False
        """Set to keep the file's text out of the search index."""
        self._drafts = {0: self.root}
        self._published: list[tuple[str, int]] = []

    def text_to_parse(self) -> bytes:
        """A language can blank or rewrite what its grammar cannot read, as long as no position moves."""
        return self.source

    def text_without_errors(self) -> bytes:
        """What to parse instead if that text has a syntax error, with no position moved. Empty to keep the tree."""
        return b""

    def lower(self, root: Node) -> None:
        raise NotImplementedError

    def define(
        self, kind: str, name_node: Node, node: Node, flags: int = 0, name: str = "", parent: Draft | None = None
    ) -> Draft:
        """A definition with a node in the graph. `node` is all of it, and `name_node` where its name stands."""
        draft = self.declare(kind, name or self.text(name_node), flags, parent)
        draft.flags ^= UNLISTED & ~flags
        row, column = name_node.start_point
        end_row, end_column = node.end_point
        draft.span = (row + 1, column, min(node.start_point[0], row) + 1, max(end_row + (end_column > 0), row + 1))
        draft.fingerprint = fingerprint(self.source[name_node.end_byte : node.end_byte])
        if kind == "method":
            self.site(RECEIVES, (DEFINITION, draft.id), name_node, 0, draft)
        elif kind in TYPE_KINDS:
            self.site(IMPLEMENTS, None, name_node, 0, draft)
        return draft

    def declare(self, kind: str, name: str, flags: int = 0, parent: Draft | None = None) -> Draft:
        """A definition with no node: an alias, a wildcard, an extension, a record or an overload's signature."""
        parent = parent or self.scope
        if not parent.id:
            qualified_name = name
        else:
            qualified_name = (
                f"{parent.qualified_name}.{name}" if parent.qualified_name and name else parent.qualified_name or name
            )
        if len(self._drafts) > MAX_DEFINITIONS_PER_FILE:
            raise Unextractable(f"it has more than {MAX_DEFINITIONS_PER_FILE:,} definitions")
        local_id = crc32(f"{kind[:2]}{qualified_name}".encode()) % FIRST_WIRED_LOCAL_ID
        if local_id in self._drafts:
            local_id = self._free_id(local_id)
        draft = self._drafts[local_id] = Draft(
            local_id, parent, kind, name, qualified_name, flags | UNLISTED | parent.flags & (TEST | GENERATED)
        )
        return draft

    def draft(self, local_id: int) -> Draft:
        return self._drafts[local_id]

    def alias(self, name: str, target: Expr, flags: int = 0) -> Draft:
        """Binds a name to what an import or a re-export stands for. The name `*` brings in all of its names."""
        draft = self.declare(WILDCARD if name == "*" else ALIAS, name, flags)
        draft.value = target
        return draft

    def extension(self, type_name: str, target: Expr, flags: int = 0) -> Draft:
        """A block that adds members or bases to the type `target`, whose last name is `type_name`."""
        draft = self.declare(EXTENSION, type_name, flags)
        draft.value = target
        self.publish(facts.extension_key(self.file.language.family, type_name), draft)
        return draft

    def publish(self, key: str, draft: Draft) -> None:
        self._published.append((key, draft.id))

    def site(self, kind: int, expr: Expr, at: Node, flags: int = 0, owner: Draft | None = None) -> None:
        """Asks the resolver for an edge of that kind, to whatever `expr` names. `at` is the name at the site."""
        self.sites.append((kind, expr, (owner or self.scope).id, self.place(at) | flags))

    def place(self, at: Node) -> int:
        row, column = at.start_point
        length = at.end_byte - at.start_byte
        shown = length if length < MAX_LENGTH else MAX_LENGTH
        return (row + 1) << LINE_SHIFT | column << COLUMN_SHIFT | shown << LENGTH_SHIFT | self.site_flags

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def header(self, node: Node, body: Node | None = None) -> str:
        """A definition's text up to its body, or its first line, on one line."""
        start = node.start_byte
        head = self.source[start : min(body.start_byte if body else node.end_byte, start + 4 * _SIGNATURE_LENGTH)]
        words = (head if body else head.partition(b"\n")[0]).split()
        return (
            b" ".join(words)
            .decode(errors="ignore")
            .replace("( ", "(")
            .replace(", )", ")")
            .rstrip(" :{;=")[:_SIGNATURE_LENGTH]
        )

    def document(self, draft: Draft, node: Node, between: Iterable[str] = ()) -> None:
        """Takes the summary from the comments just above `node`, looking past siblings of the types in `between`."""
        comments: list[Node] = []
        row, above = node.start_point[0], node.prev_sibling
        while above and (above.type.endswith("comment") or above.type in between):
            # Some grammars count the line break as part of a comment.
            end_row, end_column = above.end_point
            if end_row + (end_column > 0) < row:
                break
            start_row, start_column = above.start_point
            if self.source[above.start_byte - start_column : above.start_byte].strip():
                break
            if above.type not in between:
                comments.insert(0, above)
            row, above = start_row, above.prev_sibling
        draft.span = (*draft.span[:2], min(draft.span[2], row + 1), draft.span[3])
        if comments:
            draft.summary = comment_summary("\n".join(self.text(c).rstrip() for c in comments[:8]))

    def listed_drafts(self) -> list[Draft]:
        """Those that have a node."""
        return [draft for draft in self._drafts.values() if not draft.flags & UNLISTED]

    @property
    def node_count(self) -> int:
        return len(self.listed_drafts())

    def finish(self) -> tuple[Interface, list[NodeRow]]:
        base, family = file_node_id(self.file.id), self.file.language.family
        types = {(draft.parent, draft.name): draft for draft in self._drafts.values() if draft.kind in TYPE_KINDS}
        definitions, nodes = [], []
        for draft in self._drafts.values():
            parent, flags, kind, name = draft.parent, draft.flags, draft.kind, draft.name
            parameters = draft.parameters
            definitions.append(
                (
                    draft.id,
                    parent.id if parent else -1,
                    kind,
                    name,
                    flags,
                    bounded(draft.value),
                    parameters,
                    draft.type_parameters,
                    draft.bases,
                    draft.namespace,
                )
            )
            if (
                parent
                and parent.namespace is not None
                and kind not in (ALIAS, WILDCARD, EXTENSION, RECORD)
                and not flags & PRIVATE
            ):
                self._published.append((facts.namespace_key(family, parent.namespace, name), draft.id))
            if flags & facts.STRUCTURAL:
                own = [
                    other.name for other in self._drafts.values() if other.parent is draft and other.kind == "method"
                ]
                self._published.append((facts.shape_key(family, min(own, default="")), draft.id))
                self._published.append((facts.shape_key(family, facts.ANY_SHAPE), 0))
            if not flags & UNLISTED:
                while parent and parent.flags & UNLISTED:
                    extended = types.get((parent.parent, parent.name)) if parent.kind == EXTENSION else None
                    parent = extended or parent.parent
                nodes.append(
                    (
                        base + draft.id,
                        base + parent.id if parent else 0,
                        kind,
                        draft.title or name,
                        draft.qualified_name,
                        *draft.span,
                        flags & PUBLIC_NODE_FLAGS,
                        without_secrets(draft.signature, name if kind in DATA_KINDS else ""),
                        draft.summary,
                        draft.fingerprint,
                    )
                )
        return Interface(tuple(definitions), tuple(self._published), self.data and tuple(self.data)), nodes

    def _free_id(self, local_id: int) -> int:
        # Overloads share a name. Doubling the step keeps thousands of them from taking quadratic time.
        step = 1
        while local_id in self._drafts:
            local_id = (local_id + (step if step < 64 else len(self._drafts) | 1)) % FIRST_WIRED_LOCAL_ID
            step *= 2
        return local_id


def comment_summary(comments: str) -> str:
    return summary_of(_COMMENT_MARKS.sub("", comments[:800]))


def summary_of(documentation: str) -> str:
    """The first sentence."""
    first = " ".join(_SUMMARY_END.split(documentation.strip()[: 3 * _SUMMARY_LENGTH], maxsplit=1)[0].split())
    return "" if first.startswith("@") else first[:_SUMMARY_LENGTH]


def fingerprint(text: bytes) -> int:
    return crc32(text.translate(None, b" \t\n"))
