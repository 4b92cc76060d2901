"""Finds the macros that decorate or make declarations, and rewrites them so that the grammar can read on.

Their definitions are in other files, so they are known by their spelling and by the words around them. What is taken
out is still searched for names, so a wrong guess mostly costs no edge.
"""

import re
from functools import cached_property
from typing import NamedTuple

from synapses.languages._c_family.preprocessing import Extent, Preprocessed

_ARGUMENTS = rb"\((?:[^()]++|\((?:[^()]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))*+\))*+\)"
# The first character comes before the look back, as that lets the search skip ahead.
_MACRO = rb"[A-Z_](?<![\w.>:~].)(?:(?<=_)_+[a-z]\w*+|[A-Z0-9_]{2,}+|[A-Z]?(?=\()|[a-z]{1,8}[A-Z]{3}[A-Z_]*+)(?!\w)"
_IS_MACRO = re.compile(_MACRO)
_CANDIDATE = re.compile(rb"%b(?=(?:[ \t]*+(%b))?+\s*+([\w*&;={}~]|:(?!:)|\Z))" % (_MACRO, _ARGUMENTS))
_LONE_MACRO = re.compile(rb"[ \r]*\n\s*%b[ \r]*\n" % _MACRO)
_LOOP = re.compile(rb"each\w*+(?=[ \t]*+%b\s*+[\w{])" % _ARGUMENTS)
_LOOP_NAME = re.compile(rb"[ \t]+(\w*for_?each\w*)")
_WORDS_BEFORE = re.compile(rb"(?:\b(\w++)(?:<[^;(){}]*>)?[\s*&]++)?\b(\w++)\Z")
_NEXT_WORD = re.compile(rb"\s*(\w*)")
_TYPE_AND_NAME = re.compile(rb"\s*+(?:const\s+)?[\w:]++(?:<[^;(){}]*>)?[\s*&]++(?!const\b)[A-Za-z_]")
_STRUCT_HEAD = re.compile(rb"(?<!enum )\b(?:struct|union|class)[\s\w]*\{\Z")
_POINTER_NAME = re.compile(rb"\s*\*\s*\w+\s*\)\s*\(")
_CLASS_NAME = re.compile(rb"(?:class|struct) (?:\w+ )?([A-Z_]\w*)")
_CLASS_HEAD = re.compile(rb"\s*\w+\s*(?:final\b|:|\{)")
_FUNCTION_HEAD = re.compile(
    rb"(?:\b(\w++)[\s*&]++|::|~)(?:operator(?:\(\)|[^\w(]+)|[\w:~]++)\s*%b[\w\s]*\Z" % _ARGUMENTS
)
_WRAPPED_HEAD = re.compile(rb"\((?:\s*\w+[\w\s*]*[\s*]\w+\s*)?%b\s*\)\Z" % _ARGUMENTS)
_TAG_AS_ARGUMENT = re.compile(rb"struct\s+\w+(?=\s*([,)]))")
_LOWER_CASE_ATTRIBUTE = re.compile(rb"no(?<!\wno)(?:inline|trace|instr)(?= \w)")
_KEYWORDS_AS_NAMES = b"new delete class private public protected this template namespace virtual".split()
_AFTER_CPP_KEYWORD = {
    b"template": rb"\s*<",
    b"namespace": rb"\s+\w*\s*[{;]",
    b"class": rb"\s+\w+\s*[\w:{;]",
    **dict.fromkeys((b"public", b"private", b"protected"), rb"\s*:"),
    **dict.fromkeys((b"new", b"delete"), rb"\s+\w"),
    b"virtual": rb"\s+[\w~]",
    b"this": rb"\s*->",
    b"operator": rb"\s*[^\w\s;,)]{1,3}\s*\(",
    b"explicit": rb"\s+\w+\s*\(",
}
# Each starts with a fixed text, which is found many times faster than one of several.
_SIGNS_OF_CPP = (
    rb"::(?<=\w::)\w",
    rb"& (?<=\w& )",
    rb"\) const\b",
    *(rb"%b(?<!\w%b)%b" % (word, word, after) for word, after in _AFTER_CPP_KEYWORD.items()),
)

_SPECIFIERS = frozenset(
    b"static extern inline virtual explicit friend typedef constexpr const volatile register mutable struct union "
    b"enum class typename template namespace using public private protected signed unsigned".split()
)
_PRIMITIVES = frozenset(b"void bool char short int long float double auto".split())
_BEFORE_VALUES = frozenset(b"return else do case goto new delete throw sizeof operator co_return co_await".split())
_STATEMENTS = frozenset(b"if for while switch return do try break continue".split())
_AFTER_PARAMETERS = frozenset(b"const noexcept override final throw".split())
_STARTS_DECLARATION = (_SPECIFIERS | _PRIMITIVES) - {b"const", b"volatile"}
_NO_TYPE = _SPECIFIERS | _BEFORE_VALUES
_READ_BY_THE_GRAMMAR = frozenset(b"__asm __asm__ __volatile__ __typeof __typeof__ __try __except __finally".split())
_LOOK_BACK = 400


class MacroHead(NamedTuple):
    """`NAME(arguments)` in the place of a function's head."""

    name: Extent
    arguments: Extent


class _Use(NamedTuple):
    name: bytes
    arguments: bytes
    """With their parentheses; empty if there are none."""
    start: int
    end: int
    before: bytes
    """The code up to it, without the space in between."""
    following: bytes
    """The next character."""


class Decorations:
    def __init__(self, text: Preprocessed) -> None:
        self.removed: list[Extent] = []
        """Uses of macros that the grammar does not see."""
        self.block_openers: list[Extent] = []
        """The names of macros such as `for_each(...)`, each of which now reads as an `if`."""
        self.heads: dict[int, MacroHead] = {}
        """By where they start. Each now reads as the head of a function with no parameters."""
        self._text = text
        self._code = code = text.code
        original = bytes(code)
        for match in _LOWER_CASE_ATTRIBUTE.finditer(original):
            text.blank(*match.span())
        for match in _CANDIDATE.finditer(original):
            start = match.start()
            if code[start] != ord(" ") and match[0] not in _READ_BY_THE_GRAMMAR:
                end = max(match.end(), match.end(1))
                self._consider(_Use(match[0], match[1] or b"", start, end, self._before(start), match[2]))
        for match in _LOOP.finditer(original):
            name = _LOOP_NAME.match(code, code.rfind(b"\n", 0, match.start()) + 1)
            if name and name.end() == match.end():
                self._open_block(*name.span(1))
        for match in _TAG_AS_ARGUMENT.finditer(original):
            self._consider_tag(*match.span(), is_last=match[1] == b")")

    def _consider(self, use: _Use) -> None:
        last = use.before[-1:] or b";"
        if not (last.isalnum() or last in b"_;{}()*&>]:,"):
            return
        if use.arguments and use.following in b";{" and self._is_wrapper(use):
            self._remove(use.start, use.start + len(use.name))
            self._code[use.end - len(use.arguments)] = self._code[use.end - 1] = ord(" ")
        elif use.following in b";={}:":
            self._consider_last_word(use)
        elif self._is_attribute(use):
            self._remove(use.start, use.end)
        elif use.arguments and use.following not in b"&~" and last not in b"(*&" and self._starts_line(use.start):
            # `API(int) name(...)` gives the type, and `REGISTER(x)` on a line of its own lacks only a semicolon.
            next_word = self._word_at(use.end)
            if next_word in _AFTER_PARAMETERS or use.name in self._class_names:
                return
            self._remove(use.start, use.end)
            is_type = last != b"," and (self._is_outermost(use) or self._code[use.end] not in b"\r\n")
            if is_type and not _IS_MACRO.match(next_word + b"("):
                self._code[use.start] = ord("_")

    def _is_wrapper(self, use: _Use) -> bool:
        """`UNUSED(static int f(void))`, or the `OF` of `int f OF((int a))`."""
        if not use.arguments.startswith(b"(("):
            return self._is_outermost(use) and bool(_WRAPPED_HEAD.match(use.arguments))
        type_word, _ = _words_before(use.before)
        is_after_name = type_word and type_word not in _BEFORE_VALUES and not use.name.startswith(b"__attr")
        return bool(is_after_name and _WRAPPED_HEAD.match(use.arguments))

    def _consider_last_word(self, use: _Use) -> None:
        """A macro just before the end of a declaration, or before a body."""
        before = use.before
        if before.endswith((b"return", b"case", b"(", b",")):
            return
        if before.endswith((b"static", b"else")) or before[-1:] in b";{}":
            self._consider_statement(use)
        elif before.endswith((b")", b"const", b"noexcept", b"override")):
            head = _FUNCTION_HEAD.search(before, max(before.rfind(b";"), before.rfind(b"{"), 0))
            if head and head[1] not in _BEFORE_VALUES:
                self._remove(use.start, use.end)
            elif self._is_outermost(use):
                self._consider_statement(use)
        elif before.endswith(b"]") or (use.following != b"{" and _ends_in_variable(before)):
            self._remove(use.start, use.end)

    def _consider_statement(self, use: _Use) -> None:
        """A macro that is all of a statement, or all that stands before a block."""
        is_static = use.before.endswith(b"static")
        if use.following == b"{":
            if not use.arguments:
                self._remove(use.start, use.end)
            elif is_static or self._is_outermost(use) or b"TEST" in use.name:
                self._make_head(use)
            elif len(use.arguments) > len(b"()") and use.name not in self._class_names:
                self._open_block(use.start, use.start + len(use.name))
        elif is_static and b"," in use.arguments:
            self._text.blank(self._code.rfind(b"static", 0, use.start), use.start)
        elif use.arguments and (use.following != b";" or self._is_outermost(use)):
            # Alone, the grammar would read a call; but not one without a semicolon, or with code among its arguments.
            if use.following in b"}" or b";" in use.arguments or b"\n" in use.arguments:
                self._remove(use.start, use.end)
        elif (use.before.endswith(b"}") and use.name.startswith(b"__")) or (
            use.following in b"}" and (not use.before.endswith(b"{") or _STRUCT_HEAD.search(use.before))
        ):
            self._remove(use.start, use.end)

    def _make_head(self, use: _Use) -> None:
        start, end = use.start, use.end
        self._text.blank(start, end)
        spaces = [offset for offset in range(start, min(end, start + 20)) if self._code[offset] == ord(" ")]
        for offset, byte in zip(spaces, b"_ _()", strict=False):
            self._code[offset] = byte
        self.heads[start] = MacroHead(Extent(start, start + len(use.name)), Extent(end - len(use.arguments), end))

    def _open_block(self, start: int, end: int) -> None:
        self.block_openers.append(Extent(start, end))
        self._code[start:end] = b"if".ljust(end - start)

    def _is_attribute(self, use: _Use) -> bool:
        """A macro before further words."""
        next_word = self._word_at(use.end)
        if next_word in _STARTS_DECLARATION or (next_word in _STATEMENTS and not use.arguments):
            return True
        _, previous = _words_before(use.before)
        if previous in (b"class", b"struct", b"union", b"enum"):
            return bool(use.arguments or _CLASS_HEAD.match(self._code, use.end))
        if use.arguments and (next_word in _AFTER_PARAMETERS or _IS_MACRO.match(next_word)):
            is_declared_name = previous or use.before.endswith((b"*", b"&"))
            if is_declared_name and not use.arguments[1:2].isdigit():
                return False
        if previous and previous not in _NO_TYPE:
            return True
        if use.before.endswith((b";", b"{", b"}")) and _LONE_MACRO.match(self._code, use.end):
            return self._starts_line(use.start)
        if use.before.endswith((b"*", b"&", b")")) and not use.arguments:
            return use.following not in b"*&"
        if use.before.endswith(b"(") and (use.name == b"__force" or _POINTER_NAME.match(self._code, use.end)):
            return True
        return use.following == b"~" or bool(_TYPE_AND_NAME.match(self._code, use.end))

    def _consider_tag(self, start: int, end: int, is_last: bool) -> None:
        """`container_of(link, struct job, queue)`"""
        before = self._before(start)
        is_argument = before.endswith(b",") or (not is_last and before.endswith(b"(") and before[-9:] != b"offsetof(")
        if (
            is_argument
            and self._code[start] != ord(" ")
            and self._code[self._code.rfind(b"\n", 0, start) + 1] in b" \t"
        ):
            self._remove(start, end)
            self._code[start] = ord("0")

    @cached_property
    def _class_names(self) -> set[bytes]:
        return set(_CLASS_NAME.findall(self._text.masked))

    def _is_outermost(self, use: _Use) -> bool:
        return use.start == 0 or self._code[use.start - 1] == ord("\n")

    def _word_at(self, offset: int) -> bytes:
        return bytes(match[1]) if (match := _NEXT_WORD.match(self._code, offset)) else b""

    def _before(self, offset: int) -> bytes:
        return bytes(self._code[max(offset - _LOOK_BACK, 0) : offset].rstrip())

    def _starts_line(self, offset: int) -> bool:
        return not self._code[self._code.rfind(b"\n", 0, offset) + 1 : offset].strip()

    def _remove(self, start: int, end: int) -> None:
        self.removed.append(Extent(start, end))
        self._text.blank(start, end)


def _words_before(before: bytes) -> tuple[bytes, bytes]:
    """The last two, each empty if punctuation stands there."""
    is_word = before[-1:].isalnum() or before.endswith(b"_")
    match = _WORDS_BEFORE.search(before, max(len(before) - 80, before.rfind(b";"), 0)) if is_word else None
    return (match[1] or b"", match[2]) if match else (b"", b"")


def _ends_in_variable(before: bytes) -> bool:
    type_word, name = _words_before(before)
    if not type_word or name in _NO_TYPE or name in _PRIMITIVES:
        return False
    return type_word not in _NO_TYPE or before[: -len(name)].rstrip().removesuffix(b"const").rstrip().endswith(b"*")


def spells_cpp(text: Preprocessed) -> bool:
    return any(re.search(sign, text.code) for sign in _SIGNS_OF_CPP)


def free_cpp_keywords(text: Preprocessed) -> None:
    """In a C header, `new` and `class` are names. The lowering reads names from the source, so any spelling will do."""
    code = bytes(text.code)
    for word in filter(code.__contains__, _KEYWORDS_AS_NAMES):
        for match in re.finditer(rb"%b(?<!\w%b)\b" % (word, word), code):
            text.code[match.start()] = ord("_")
