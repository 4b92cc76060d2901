"""Lowers what the grammar is not shown: includes, macros, comments, and the text that was rewritten for it."""

import re
from bisect import bisect_right

from tree_sitter import Node

from synapses.extract.builder import CALLS, IMPORTS, REFERENCES, Draft, FileInfo, comment_summary, fingerprint
from synapses.extract.type_text import name_parts, path_expression
from synapses.languages._c_family import forms
from synapses.languages._c_family.conditions import number_in
from synapses.languages._c_family.decorations import Decorations
from synapses.languages._c_family.forms import CONDITIONAL, MACRO, NAMES_FUNCTION, SourceData, is_header
from synapses.languages._c_family.platforms import conditions_of_path
from synapses.languages._c_family.preprocessing import Conditions, Directive, Extent, Preprocessed
from synapses.languages._nominal.walker import STRING, NominalWalker
from synapses.languages.table import file_name_key
from synapses.model.facts import AS_TYPE, PRIVATE, UNLISTED, VARIADIC, Parameter
from synapses.model.forms import CALL, IMPORT, INSTANCE, MEMBER, NAME, TYPE_OF, Call, Expr
from synapses.model.graph import COLUMN_SHIFT, EXPORTED, LENGTH_SHIFT, LINE_SHIFT, MAX_LENGTH

_INCLUDED = re.compile(rb"\s*([\"<]([^\">\n]+)[\">])")
_DEFINED = re.compile(rb"\s*([A-Za-z_]\w*)(?:\(([^()]*)\))?")
_PATH = re.compile(r"(?:::)?[A-Za-z_]\w*(?:::\w+)*")
_USE = re.compile(
    rb"(?:(\.|->|##?|\b(?:struct|union|enum)\b)\s*+)?(?<!\w)((?:\w++::)*+)([A-Za-z_]\w*+)(\s*+(?:\(|##))?"
)
_PUNCTUATION = re.compile(rb"[(){},]|__VA_ARGS__")
_LOOKS_GLOBAL = re.compile(r"[A-Z]|[a-z]_[a-z]")
_KEYWORDS_TEXT = """
if else for while do switch case return sizeof typeof __typeof __typeof__ alignof __alignof__ _Alignof decltype void
char short int long float double signed unsigned bool const volatile __volatile__ asm __asm __asm__ defined
__attribute__ __attribute __declspec _Generic _Pragma _Static_assert static_assert catch throw noexcept operator
__VA_ARGS__ __VA_OPT__ __extension__ NULL
"""
_KEYWORDS = frozenset(_KEYWORDS_TEXT.split())
_SIGNATURE_LENGTH = 240
_MAX_COMMENTS = 60
_MAX_CALL_LENGTH = 5_000


class MacroWalker(NominalWalker):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.preprocessed = Preprocessed(file.source, conditions_of_path(file.path, is_header(file.path)))
        self.decorations = Decorations(self.preprocessed)
        self.file_local = 0 if is_header(file.path) else PRIVATE
        """The flag of what other files see only by including this one."""
        self.function_names: dict[str, str] = {}
        """For each macro that makes the head of a function: that function's name, with `{}` for the argument."""
        self.functions: list[tuple[Extent, Draft]] = []
        self._includes: list[str] = []
        self._conditions: dict[int, Conditions] = {}

    def text_to_parse(self) -> bytes:
        return bytes(self.preprocessed.code)

    def lower(self, root: Node) -> None:
        self.root.namespace = ""
        self.publish(file_name_key(self.file.language.family, self.root.name), self.root)
        for directive in self.preprocessed.directives:
            (self._define_macro if directive.word == b"define" else self._include)(directive)
        self.visit_children(root)
        self._read_removed_text()
        self.data = SourceData(tuple(self._includes), self._conditions)

    def describe(self, draft: Draft, start: int) -> None:
        """Gives a definition its conditions, and the comments just above it."""
        text = self.preprocessed
        if conditions := text.conditions_at(start):
            draft.flags |= CONDITIONAL
            self._conditions[draft.id] = conditions
        first = line_start = self.source.rfind(b"\n", 0, start) + 1
        if text.code[line_start:start].strip():
            return
        for _ in range(_MAX_COMMENTS):
            comment = text.comment_starts.get(first - 1) or text.comment_starts.get(first - 2, -1)
            comment = 0 if text.comment_starts.get(first - 1) == 0 else comment
            above = self.source.rfind(b"\n", 0, max(comment, 0)) + 1
            if comment < 0 or self.source[above:comment].strip() or self.source[first - 2 : first] == b"\n\n":
                break
            first = above
        if first < line_start:
            draft.summary = comment_summary(self.source[first:line_start].decode(errors="replace"))
            line, column, _, last_line = draft.span
            draft.span = (line, column, text.point(first)[0] + 1, last_line)

    def callee_named(self, name: str, offset: int) -> Expr:
        conditions = self.preprocessed.conditions_at(offset)
        return forms.CALLED_UNDER(name, conditions) if conditions else (NAME, name)

    def place_of(self, extent: Extent) -> int:
        row, column = self.preprocessed.point(extent.start)
        length = min(extent.end - extent.start, MAX_LENGTH)
        return (row + 1) << LINE_SHIFT | column << COLUMN_SHIFT | length << LENGTH_SHIFT

    def text_of(self, extent: Extent) -> str:
        return self.source[extent.start : extent.end].decode(errors="replace")

    def define_in_text(self, kind: str, name: str, at: Extent, whole: Extent, flags: int, parent: Draft) -> Draft:
        """Like `define`, for what has no nodes in the tree."""
        draft, point = self.declare(kind, name, flags, parent), self.preprocessed.point
        draft.flags &= ~UNLISTED
        row, column = point(at.start)
        draft.span = (row + 1, column, point(whole.start)[0] + 1, point(whole.end - 1)[0] + 1)
        draft.fingerprint = fingerprint(self.source[at.end : whole.end])
        head = self.source[whole.start : min(whole.end, whole.start + _SIGNATURE_LENGTH)].partition(b"\n")[0]
        draft.signature = " ".join(head.decode(errors="ignore").split()).rstrip(" \\{")
        self.describe(draft, whole.start)
        return draft

    def read_text(
        self, extent: Extent, owner: Draft, ignored: frozenset[str] = frozenset(), all_names: bool = False
    ) -> None:
        """Finds the calls and the likely uses of global names in text that has no tree."""
        masked = self.preprocessed.masked
        for match in _USE.finditer(masked, *extent):
            before, qualifier, word, after = match.groups()
            name, is_call = word.decode(), bool(after) and after.endswith(b"(")
            if name in ignored or name in _KEYWORDS or (after and not is_call):
                continue
            if before and not (is_call and before in (b".", b"->")):
                if before.isalpha():
                    self.sites.append(
                        (REFERENCES, (NAME, name), owner.id, self.place_of(Extent(*match.span(3))) | AS_TYPE)
                    )
                continue
            expr: Expr = path_expression(name_parts(f"{qualifier.decode()}{name}")) if qualifier else (NAME, name)
            place = self.place_of(Extent(*match.span(3)))
            if is_call and (count := _argument_count(masked, match.end(), extent.end)) is not None:
                if not qualifier:
                    expr = (MEMBER, None, name) if before else self.callee_named(name, match.start())
                self.sites.append((CALLS, (CALL, expr, (None,) * count, None, ()), owner.id, place))
            elif not before and (is_call or all_names or _LOOKS_GLOBAL.search(name)):
                self.sites.append((REFERENCES, expr, owner.id, place))

    def _include(self, directive: Directive) -> None:
        if match := _INCLUDED.match(self.source, directive.operand_start, directive.end):
            path = match[2].decode(errors="replace")
            self._includes.append(path)
            self.sites.append((IMPORTS, (IMPORT, path), 0, self.place_of(Extent(*match.span(1)))))

    def _define_macro(self, directive: Directive) -> None:
        masked = self.preprocessed.masked
        if not (match := _DEFINED.match(masked, directive.operand_start, directive.end)):
            return
        name, body = match[1].decode(), masked[match.end() : directive.end].decode(errors="replace").strip(" \t\r\n\\")
        flags = MACRO | (self.file_local or EXPORTED)
        kind = "constant" if match[2] is None else "macro"
        draft = self.define_in_text(
            kind, name, Extent(*match.span(1)), Extent(directive.start, directive.end), flags, self.root
        )
        if match[2] is not None:
            words = match[2].decode(errors="replace").replace("\\", "").split(",")
            draft.parameters = tuple(_macro_parameter(word.strip()) for word in words if word.strip())
            self._note_function_head(draft, body)
        elif not body:
            draft.flags |= UNLISTED  # a guard or a switch, which only an `#if` reads
        elif (number := number_in(body)) is not None:
            draft.value = forms.NUMBER(number)
        elif body.startswith('"'):
            draft.value = STRING
        elif body != name and _PATH.fullmatch(body):
            draft.value = (INSTANCE, (TYPE_OF, forms.EXPANSION(path_expression(name_parts(body)))))
        if body and not (draft.value and draft.value[0] != INSTANCE):
            ignored = frozenset(parameter for parameter, _, _ in draft.parameters)
            self.read_text(Extent(match.end(), directive.end), draft, ignored | {name} if body == name else ignored)

    def _note_function_head(self, macro: Draft, body: str) -> None:
        """Remembers how a macro such as `#define STEP(name) int run_##name(void)` names its function."""
        if macro.parameters and body.endswith(")"):
            (first, _, _), *_ = macro.parameters
            head = re.search(r"\w[\s*]+(\w+(?:\s*##\s*\w+)*)\s*\([^()]*\)\Z", body[-200:].replace("\\", " "))
            parts = re.split(r"\s*##\s*", head[1]) if head else []
            if first in parts:
                self.function_names[macro.name] = "".join("{}" if part == first else part for part in parts)
                macro.flags |= NAMES_FUNCTION if parts == [first] else 0

    def _read_removed_text(self) -> None:
        self.functions.sort(key=lambda function: function[0])
        for extent in self.decorations.removed:
            owner = self._function_at(extent.start)
            # At file level, a lone argument is a function to register, whatever its spelling.
            self.read_text(extent, owner or self.root, all_names=not owner and b"," not in self.source[slice(*extent)])
        for extent in self.preprocessed.unparsed:
            if owner := self._function_at(extent.start):
                self.read_text(extent, owner, frozenset({owner.name}))
        masked = self.preprocessed.masked
        for extent in self.decorations.block_openers:
            count = _argument_count(masked, masked.find(b"(", extent.end) + 1, len(masked)) or 0
            call: Call = (CALL, self.callee_named(self.text_of(extent), extent.start), (None,) * count, None, ())
            self.sites.append((CALLS, call, (self._function_at(extent.start) or self.root).id, self.place_of(extent)))

    def _function_at(self, offset: int) -> Draft | None:
        position = bisect_right(self.functions, offset, key=lambda function: function[0].start) - 1
        extent, function = self.functions[position] if position >= 0 else (Extent(0, 0), None)
        return function if offset < extent.end else None


def _macro_parameter(word: str) -> Parameter:
    return (word.removesuffix("...").strip() or "...", None, VARIADIC) if word.endswith("...") else (word, None, 0)


def _argument_count(text: bytes, start: int, end: int) -> int | None:
    """None if the text does not show it."""
    depth = commas = 0
    for match in _PUNCTUATION.finditer(text, start, min(end, start + _MAX_CALL_LENGTH)):
        sign = match[0]
        if sign == b")" and not depth:
            return commas + bool(text[start : match.start()].strip())
        depth += (sign in b"({") - (sign in b")}")
        commas += sign == b"," and not depth
        if len(sign) > 1 and not depth:
            break
    return None
