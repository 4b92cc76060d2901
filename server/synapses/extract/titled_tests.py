"""Makes nodes of the tests that are calls with a title: `it("adds", …)`, RSpec's and Ginkgo's, and Go's `t.Run`.

A lowering sees only a call and a closure there. Afterwards, the sites inside each such call move to its node.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from synapses.extract.builder import IMPORTS, Draft, FactBuilder
from synapses.model.graph import COLUMN_SHIFT, pack_place
from synapses.model.titled_tests import GROUP_KIND, TEST_CALLS

_MOST_TITLE_CHARACTERS = 400
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t"}


class _Syntax(NamedTuple):
    call: str
    closures: tuple[str, ...]
    groups: re.Pattern[str]


_SYNTAXES = {
    "typescript": _Syntax(
        "call_expression",
        ("arrow_function", "function_expression", "call_expression"),
        re.compile(r"(?:test\.)?(?:[fx]?describe|suite|context)(?:\.\w+)*"),
    ),
    "ruby": _Syntax("call", ("block", "do_block"), re.compile(r"(?:RSpec\.)?[fx]?(?:describe|context|feature)")),
    "go": _Syntax("call_expression", ("func_literal",), re.compile(r"(?!)")),
}
_GO_WITH_GINKGO = _SYNTAXES["go"]._replace(
    groups=re.compile(r"(?:ginkgo\.|g\.)?[FPX]?(?:Describe(?:Table(?:Subtree)?)?|Context|When)")
)


def add_titled_tests(builder: FactBuilder, root: Node) -> None:
    family = builder.file.language.family
    if family not in _SYNTAXES:
        return
    syntax = _GO_WITH_GINKGO if family == "go" and b"/onsi/ginkgo" in builder.source else _SYNTAXES[family]
    around: list[tuple[int, Draft]] = []
    # From each of these places on, sites belong to that test or group.
    starts, holders = [0], list[Draft | None]([None])
    outer_of: dict[int, int] = {}
    definitions = [
        draft for draft in builder.listed_drafts() if draft.kind in ("function", "method", "class", "module")
    ]

    def close_before(position: int) -> None:
        while around and around[-1][0] <= position:
            starts.append(around.pop()[0])
            holders.append(around[-1][1] if around else None)

    for call, kind, callee, title in _titled_calls(builder, root, syntax, TEST_CALLS[family]):
        close_before(start := _position(call.start_point))
        enclosing = (one for one in definitions if one.span[2] <= call.start_point[0] + 1 <= one.span[3])
        outer = max(enclosing, key=lambda one: one.span[2], default=builder.root)
        parent = around[-1][1] if around and outer_of[around[-1][1].id] == outer.id else outer
        draft = _define(builder, kind, callee, title, call, parent)
        outer_of[draft.id] = outer.id
        around.append((_position(call.end_point), draft))
        starts.append(start)
        holders.append(draft)
    close_before(_position(root.end_point))
    for index, (site_kind, expr, owner, place) in enumerate(builder.sites if outer_of else ()):
        holder = holders[bisect_right(starts, place >> COLUMN_SHIFT) - 1]
        if holder and owner == outer_of[holder.id] and site_kind != IMPORTS:
            builder.sites[index] = (site_kind, expr, holder.id, place)


def _titled_calls(
    builder: FactBuilder, root: Node, syntax: _Syntax, tests: re.Pattern[str]
) -> Iterator[tuple[Node, str, str, Node | None]]:
    """In the order of the text: the call, its kind of node, what it calls, and its title."""
    # Searching the text is much faster than walking the tree again.
    names = re.finditer(rf"\b(?:{syntax.groups.pattern}|{tests.pattern})\b".encode(), builder.source)
    for node in (call for name in names for call in _nodes_starting_at(root, name.start()) if call.type == syntax.call):
        listed, block = node.child_by_field_name("arguments"), node.child_by_field_name("block")
        arguments = [one for one in listed.named_children if one.type != "comment"] if listed else []
        head = builder.source[node.start_byte : min((listed or block or node).start_byte, node.start_byte + 80)]
        # A table of cases stands between the name and the title, as in `it.each([1, 2])("adds %i", …)`.
        callee = re.split(r"[(`<\s]", head.decode(errors="replace"))[0]
        kind = GROUP_KIND if syntax.groups.fullmatch(callee) else "function" if tests.fullmatch(callee) else ""
        title = arguments[0] if arguments else None
        is_written_out = bool(block) or any(one.type in syntax.closures for one in arguments[1:])
        if builder.file.language.family != "go":
            is_titled = is_written_out
        elif callee.endswith(".Run"):
            # A subtest with a computed name cannot be asked for by name, so it stays a part of its test.
            is_titled = is_written_out and arguments[0].type.endswith("string_literal")
        else:
            # An entry of a table has only values.
            is_titled = syntax is _GO_WITH_GINKGO and bool(title)
        if kind and is_titled:
            yield node, kind, callee, title


def _nodes_starting_at(root: Node, offset: int) -> list[Node]:
    """The outermost comes first."""
    found = []
    leaf = root.descendant_for_byte_range(offset, offset + 1)
    node: Node | None = root if leaf and leaf.start_byte == offset else None
    while node and leaf and node != leaf:
        node = node.child_with_descendant(leaf)
        if node and node.start_byte == offset:
            found.append(node)
    return found


def _define(builder: FactBuilder, kind: str, callee: str, title: Node | None, call: Node, parent: Draft) -> Draft:
    text = _title_text(builder, title) if title else ""
    name = " ".join(text.split())[:_MOST_TITLE_CHARACTERS] or f"{callee} at line {call.start_point[0] + 1}"
    draft = builder.define(kind, title or call.children[0], call, name=name, parent=parent)
    # No code can name it, so it must hide nothing that has its title for a name.
    draft.title, draft.name = name, ""
    draft.signature = f"{callee} {name!r}"
    return draft


def _title_text(builder: FactBuilder, title: Node) -> str:
    """What is computed is written as an interpolation, which the patterns of commands leave open."""
    text = builder.text(title)
    if "string" in title.type and text[:1] in "\"'`":
        return _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), text[1:-1])
    return text if builder.file.language.family == "ruby" else f"${{{text.replace('}', '')}}}"


def _position(point: tuple[int, int]) -> int:
    return pack_place(point[0] + 1, point[1], 0) >> COLUMN_SHIFT
