"""Reads the import aliases that a bundler's or a framework's configuration defines, without running it."""

import re
from collections.abc import Collection, Iterator
from posixpath import join

from tree_sitter import Node, Parser

from synapses.extract.grammars import grammar

Aliases = dict[str, list[str]]
"""As `paths` of a tsconfig. The targets count from the folder of the file that defines them."""

# By the package that brings them. These frameworks write them into a tsconfig that git ignores, if into any.
_BUILT_IN: dict[str, dict[str, list[str]]] = {
    "@sveltejs/kit": {"$lib": ["src/lib"]},
    "nuxt": {"~": ["app", ".", "src"], "@": ["app", ".", "src"], "~~": ["."], "@@": ["."], "#shared": ["shared"]},
    "@vue/cli-service": {"@": ["src"]},
    "@docusaurus/core": {"@site": ["."]},
    "umi": {"@": ["src"]},
    "@umijs/max": {"@": ["src"]},
    "wxt": {"@": [".", "src"], "~": [".", "src"], "@@": ["."], "~~": ["."]},
}
_ALIAS_KEYS = ("alias", "resolveAlias")
_MAX_STEPS = 8


def built_in_aliases(packages: Collection[str]) -> Aliases:
    defined = (item for package, aliases in _BUILT_IN.items() if package in packages for item in aliases.items())
    return {key: targets for name, folders in defined for key, targets in _as_paths(name, folders)}


def configured_aliases(text: str) -> Aliases:
    if "lias" not in text:
        return {}
    nodes = list(_descendants(Parser(grammar("typescript")).parse(text.encode(errors="replace")).root_node))
    constants = {
        _text(node.child_by_field_name("name")): value
        for node in nodes
        if node.type == "variable_declarator" and (value := node.child_by_field_name("value"))
    }
    found: Aliases = {}
    for node in nodes:
        for name, value in _definitions_at(node, constants):
            if parts := list(_path_parts(value, constants, _MAX_STEPS)):
                found.update(_as_paths(name, [join(*(part.lstrip("/") for part in parts)) or "."]))
    return found


def _definitions_at(node: Node, constants: dict[str, Node]) -> Iterator[tuple[str, Node]]:
    """`alias: {name: path}`, `alias: [{find, replacement}]`, `alias[name] = path` and `alias.set(name, path)`."""
    first, last = (node.named_children[0], node.named_children[-1]) if node.named_children else (node, node)
    if node.type in ("pair", "assignment_expression", "shorthand_property_identifier") and _is_alias_table(first):
        table = constants.get(_text(last), last)
        yield from _members(table).items()
        for entry in map(_members, table.named_children if table.type == "array" else ()):
            if "find" in entry and "replacement" in entry and (name := _name_in(entry["find"])):
                yield name, entry["replacement"]
    elif node.type == "assignment_expression" and first.named_children and _is_alias_table(first.named_children[0]):
        yield _name_in(first.named_children[-1]), last
    elif node.type == "call_expression" and len(last.named_children) == 2 and _is_chained_setter(first):
        yield _name_in(last.named_children[0]), last.named_children[1]


def _is_alias_table(node: Node) -> bool:
    return node.child_count < 4 and _text(node).strip("'\"").rpartition(".")[2] in _ALIAS_KEYS


def _is_chained_setter(function: Node) -> bool:
    return _text(function.child_by_field_name("property")) == "set" and bool(
        re.search(r"\.alias\s*\.", _text(function))
    )


def _members(node: Node) -> dict[str, Node]:
    pairs = (child for child in node.named_children if child.type == "pair") if node.type == "object" else ()
    return {_name_in(pair.named_children[0]): pair.named_children[-1] for pair in pairs}


def _name_in(node: Node) -> str:
    """A regular expression counts only if it is a plain prefix."""
    if node.type == "regex":
        pattern = _text(node.child_by_field_name("pattern"))
        prefix = re.fullmatch(r"\^?((?:[\w@~#-]|\\[/$.])+)", pattern)
        return prefix[1].replace("\\", "") if prefix else ""
    return _text(node).strip("'\"`")


def _path_parts(node: Node, constants: dict[str, Node], steps: int) -> Iterator[str]:
    """The texts in an expression such as `resolve(__dirname, "src")`, in order. Whatever joins them is not read."""
    if node.type == "string_fragment":
        yield _text(node)
    elif node.type == "identifier":
        if _text(node) == "__dirname":
            yield "."
        elif steps and (value := constants.get(_text(node))):
            yield from _path_parts(value, constants, steps - 1)
    elif node.type not in ("arrow_function", "function_expression"):
        is_call = node.type in ("call_expression", "new_expression")
        for child in node.named_children[is_call:]:
            yield from _path_parts(child, constants, steps)


def _as_paths(name: str, folders: list[str]) -> Iterator[tuple[str, list[str]]]:
    """A name stands for a file or a folder. With `$` at its end, it stands for nothing below it."""
    folders = [folder.removesuffix("*").rstrip("/") or "." for folder in folders]
    if name := name.removesuffix("*").rstrip("/"):
        yield name.removesuffix("$"), folders
        if not name.endswith("$"):
            yield f"{name}/*", [f"{folder}/*" for folder in folders]


def _descendants(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.named_children)


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""
