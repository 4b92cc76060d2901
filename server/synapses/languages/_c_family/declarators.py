"""Reads a declarator, such as `*items[4] = {0}` or `(*callback)(int)`, from the outside in."""

from tree_sitter import Node

_INDIRECT = frozenset(
    {"pointer_declarator", "array_declarator", "abstract_pointer_declarator", "abstract_array_declarator"}
)
_FUNCTIONS = frozenset({"function_declarator", "abstract_function_declarator"})
_REFERENCES = frozenset({"reference_declarator", "abstract_reference_declarator"})
_WRAPPERS = frozenset({"parenthesized_declarator", "abstract_parenthesized_declarator", "attributed_declarator"})
_NOT_DECLARATORS = frozenset({"attribute_declaration", "ms_call_modifier", "ERROR"})


class Declarator:
    # Most declarators are a plain name, so these are class attributes until set.
    name: Node | None = None
    value: Node | None = None
    function: Node | None = None
    """The part with the parameters, if the name is that of a function."""
    pointed_function: Node | None = None
    """The same, if the name is that of a pointer to a function."""
    pointers = 0
    """How many times the type, or the function's result, is pointed to or made an array."""
    sizes: tuple[Node, ...] = ()
    reference = ""
    is_variadic = False

    def __init__(self, node: Node | None) -> None:
        while node:
            kind = node.type
            if kind == "init_declarator":
                self.value = node.child_by_field_name("value")
            elif kind in _INDIRECT:
                if self.function:
                    self.pointed_function, self.function = self.function, None
                elif not self.pointed_function:
                    self.pointers += 1
                if size := node.child_by_field_name("size"):
                    self.sizes += (size,)
            elif kind in _FUNCTIONS:
                self.function = node
            elif kind in _REFERENCES or kind in _WRAPPERS or kind == "variadic_declarator":
                if kind in _REFERENCES:
                    self.reference = node.children[0].type
                self.is_variadic |= kind == "variadic_declarator"
                node = next((child for child in node.named_children if child.type not in _NOT_DECLARATORS), None)
                continue
            else:
                self.name = node if node.end_byte > node.start_byte else None
                return
            node = node.child_by_field_name("declarator")
