"""Julia's grammar has no fields, and writes a function's head as a call. This takes heads, imports and calls apart."""

import re
from collections.abc import Iterable
from posixpath import dirname, join, normpath

from tree_sitter import Node

from synapses.extract.builder import CALLS, EXTENDS, IMPORTS, REFERENCES, Draft, FileInfo, summary_of
from synapses.extract.expressions import instance
from synapses.extract.query_expressions import Captures
from synapses.extract.walker import operands
from synapses.languages._whole_names.lowering import WholeNameLowering
from synapses.languages.julia import forms
from synapses.languages.julia.keys import USING, export_key, include_key, member_key
from synapses.model.facts import AS_TYPE, EXPORT_ONLY, OPTIONAL, RECORD, VARIADIC
from synapses.model.forms import CALL, CALLED, IMPORT, LIBRARY, MEMBER, NAME, Expr
from synapses.model.graph import CONSTRUCTOR, EXPORTED

_AROUND_HEADS = ("signature", "type_head", "where_expression", "typed_expression", "parametrized_type_expression")
_KEYWORDS = ("assignment", "named_argument")
_LITERALS = {"string_literal": "String", "integer_literal": "Int"}


class Lowering(WholeNameLowering):
    AROUND_NAMES = ":() "

    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._heads: set[int] = set()

    def text_to_parse(self) -> bytes:
        """The grammar cannot read `import ..@macro`. Names are taken from the source, so they keep their `@`."""
        return re.sub(rb"(?<=\.\.)@", b"_", super().text_to_parse())

    def document(self, draft: Draft, node: Node, between: Iterable[str] = ()) -> None:
        above = node.prev_named_sibling
        if above and above.type == "string_literal" and above.end_point[0] >= node.start_point[0] - 1:
            # A docstring opens with the signature, indented.
            lines = [line for line in self.text(above)[:1500].strip('"').split("\n") if not line.startswith("    ")]
            draft.summary = summary_of("\n".join(lines))
        else:
            super().document(draft, node)

    def _definition(self, node: Node, kind: str, captures: Captures) -> None:
        written = node.named_child(0)
        if not written:
            return
        head = _inside(written, _AROUND_HEADS)
        if kind in ("struct", "class"):
            self._type_definition(node, kind, head)
        elif kind == "module":
            self._open(self._define("module", head, node), node.end_byte)
            self.locals = {}
        elif head.type == "call_expression" or (node.type != "assignment" and head.type == "identifier"):
            self._function(node, kind, head)
        elif node.type != "assignment":
            self._open(self.scope, node.end_byte)
            self._bind(head)
        elif node.parent and node.parent.type not in ("argument_list", "tuple_expression", "macro_argument_list"):
            self._assignment(node, written, head)

    def _define(self, kind: str, name: Node, node: Node, flags: int = 0, text: str = "") -> Draft:
        draft = self._new_definition(
            kind, text or self.name_of(name), node, {"name": name}, flags | EXPORTED, self.scope
        )
        return self._share(draft)

    def _share(self, draft: Draft) -> Draft:
        if self.scope.kind in ("file", "module"):
            self.publish(member_key(draft.name), draft)
        return draft

    def _type_definition(self, node: Node, kind: str, head: Node) -> None:
        parts = operands(head) if head.type == "binary_expression" else [head]
        draft = self._define(kind, _inside(parts[0], _AROUND_HEADS), node)
        if len(parts) > 1 and (base := self._type(parts[-1], EXTENDS, draft)):
            draft.bases = (base,)
        self._open(draft, node.end_byte)
        for member in operands(node.named_children[-1]) if node.named_children[-1].type == "block" else ():
            declared = _inside(member, ("const_statement", "assignment"))
            name = _inside(declared, ("typed_expression",))
            if name.type == "identifier":
                self._define("field", name, member).value = self._declared(declared)

    def _function(self, node: Node, kind: str, head: Node) -> None:
        self._heads.add(head.id)
        name = _inside(head, ("call_expression", "parametrized_type_expression"))
        owner = self.expression(name.children[0]) if name.type == "field_expression" else None
        is_qualified, name = (
            name.type == "field_expression",
            name.children[-1] if name.type == "field_expression" else name,
        )
        if name.type == "parenthesized_expression":
            # `(f::Filter)(x)` makes instances callable, and has no name.
            self._open(self.scope, node.end_byte)
            return self._bind(head)
        text = f"@{self.name_of(name)}" if kind == "macro" else self.name_of(name)
        # `Base.show(…) = …` adds a method to another module's function, and binds no name here.
        flags = EXPORT_ONLY if is_qualified else CONSTRUCTOR if self.scope.kind == "struct" else 0
        draft = self._define("method" if flags == CONSTRUCTOR else kind, name, node, flags, text)
        draft.bases = (owner,) if owner else ()
        self._open(draft, node.end_byte)
        listed = head.children[-1] if head.type == "call_expression" else None
        positional = _positional(listed, ())
        for parameter in operands(listed):
            declared = _inside(parameter, (*_KEYWORDS, "splat_expression"))
            value = self._declared(declared)
            self._bind(_inside(declared, ("typed_expression",)), value)
            if parameter in positional:
                is_variadic = parameter.type == "splat_expression" or "Vararg" in self.text(declared)
                draft.parameters += (("", value, VARIADIC if is_variadic else OPTIONAL * (parameter != declared)),)
        if head.parent and head.parent.type == "typed_expression":
            draft.value = self._declared(head.parent)
        return None

    def _assignment(self, node: Node, written: Node, name: Node) -> None:
        value = self._declared(written) or self.expression(node.named_children[-1])
        place = node.parent.parent if node.parent and node.parent.type == "block" else node.parent
        if (
            place
            and place.type in ("source_file", "module_definition", "const_statement")
            and name.type == "identifier"
        ):
            draft = self._define("constant" if place.type == "const_statement" else "variable", name, node)
            draft.value = value
            self._open(draft, node.end_byte)
        elif name.type in ("identifier", "tuple_expression", "open_tuple"):
            self._bind(name, value)

    def _bind(self, pattern: Node, value: Expr = None) -> None:
        if pattern.type == "identifier":
            self.locals[self.name_of(pattern)] = value
        elif pattern.type == "typed_expression":
            self._bind(pattern.children[0], self._declared(pattern))
        elif pattern.type in ("tuple_expression", "open_tuple", "argument_list", "call_expression", "splat_expression"):
            for part in operands(pattern):
                self._bind(part)

    def _declared(self, node: Node) -> Expr:
        is_typed = node.type in ("typed_expression", "unary_typed_expression")
        return instance(self._type(node.children[-1])) if is_typed else None

    def _type(self, node: Node, edge: int = REFERENCES, owner: Draft | None = None) -> Expr:
        name = _inside(node, ("parametrized_type_expression",))
        # Those of one letter are type variables.
        is_open = self.name_of(name) in ("Any", "Union", "Type", "Vararg") or len(self.name_of(name)) < 2
        expr = self.expression(name) if name.type in ("identifier", "field_expression") and not is_open else None
        if expr:
            self.site(edge, expr, name, AS_TYPE, owner)
        return expr

    def _scope(self, node: Node, variant: str, captures: Captures) -> None:
        super()._scope(node, variant, captures)
        for part in operands(node)[: 1 if node.type == "arrow_function_expression" else None]:
            self._bind(part)

    def _local(self, node: Node, variant: str, captures: Captures) -> None:
        self._bind(node.named_child(0) or node)

    def _import(self, node: Node, variant: str, captures: Captures) -> None:
        for item in operands(node):
            if variant == "exports":
                self.publish(export_key(self.name_of(item)), self.scope)
                continue
            source, *names = operands(item) if item.type == "selected_import" else [item]
            path = self.text(_inside(source, ("import_alias",)))
            module = (IMPORT, path)
            self.site(IMPORTS, module, source)
            for name in names:
                original, bound = (
                    _inside(name, ("import_alias",)),
                    name.children[-1] if name.type == "import_alias" else name,
                )
                self._share(self.alias(self.name_of(bound), (MEMBER, module, self.name_of(original))))
            if not names:
                self._share(self.alias(self.text(source).replace(".", " ").rpartition(" ")[2], module))
            if not names and node.type == "using_statement":
                using = self.declare(RECORD, USING)
                using.value = module
                self.publish(USING, using)

    def _call(self, node: Node, variant: str, captures: Captures) -> None:
        if node.id in self._heads or node.children[0].type == "operator" or not (call := self.expression(node)):
            return
        listed = operands(node.children[-1])
        if call[CALLED] == (NAME, "include") and len(listed) == 1 and listed[0].type == "string_literal":
            path = self.text(listed[0]).strip('"')
            self.site(IMPORTS, (IMPORT, f"./{path}"), listed[0])
            self.publish(include_key(normpath(join(dirname(self.file.path), path))), self.scope)
            return
        callee = node.children[0]
        self.site(CALLS, call, callee.children[-1] if callee.type == "field_expression" else callee)
        for argument in listed:
            if argument.type == "identifier" and self.name_of(argument) not in self.locals:
                self.site(REFERENCES, self._named(argument), argument)

    def _call_of(self, node: Node, role: str, captures: Captures) -> Expr:
        listed = next((child for child in node.children if child.type.endswith("argument_list")), None)
        arguments = [self.expression(argument) for argument in _positional(listed, _KEYWORDS)]
        if node.children[-1].type == "do_clause":
            arguments.insert(0, (LIBRARY, "Function"))
        if node.type == "broadcast_call_expression":
            arguments = [None] * len(arguments)
        return (
            CALL,
            self.expression(_inside(node.children[0], ("parametrized_type_expression",))),
            tuple(arguments),
            None,
            (),
        )

    def _build(self, node: Node) -> Expr:
        if node.type in ("identifier", "macro_identifier"):
            return self._named(node)
        if node.type == "field_expression":
            return (MEMBER, self.expression(node.children[0]), self.name_of(node.children[-1]))
        if node.type == "splat_expression":
            return forms.SPLAT()
        return (LIBRARY, _LITERALS[node.type]) if node.type in _LITERALS else super()._build(node)


def _inside(node: Node, wrappers: tuple[str, ...]) -> Node:
    while node.type in wrappers and (inner := node.named_child(0)):
        node = inner
    return node


def _positional(listed: Node | None, left_out: tuple[str, ...]) -> list[Node]:
    """What stands before the `;` of a list."""
    end = next((child.start_byte for child in listed.children if child.type == ";"), listed.end_byte) if listed else 0
    return [one for one in operands(listed) if one.start_byte < end and one.type not in left_out]
