"""Lowers Go's declarations."""

import re

from tree_sitter import Node

from synapses.extract.builder import IMPORTS, RETURNS, Draft, FileInfo
from synapses.extract.expressions import instance
from synapses.extract.walker import child_of_type, operands
from synapses.languages._blocks.walker import typed
from synapses.languages.go import forms
from synapses.languages.go.constraints import build_of
from synapses.languages.go.packages import ANY_BUILD, GoFile, namespace_of, package_key
from synapses.languages.go.statements import StatementLowering
from synapses.languages.go.type_syntax import CALL_MEMBER, UNDERLYING
from synapses.model.facts import STRUCTURAL, namespace_key
from synapses.model.forms import APPLY, IMPORT, NAME, SELF, SPECIAL, TAG, TYPE_PARAMETER, Expr

# How an import path usually differs from its package's name. The dialect finds the packages that are named otherwise.
_PATH_DECORATION = re.compile(r"^go-|[-.]go$|\.v\d+$")
_MAJOR_VERSION = re.compile(r"/v([2-9]|[1-9]\d+)$")
_NEW_OF_A_VALUE = re.compile(rb"new\((?!func\b)(?=[\w.]+[({]|[\d\"'`-])")
_METHOD_TYPE_PARAMETERS = re.compile(rb"(\nfunc \([^()\n]*\) \w+)(\[(?:[^\[\]\n]|\[[^\[\]\n]*\])+\])(?=\()")
_WORD = re.compile(r"\w+")


class Lowering(StatementLowering):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._extensions: dict[tuple[str, ...], Draft] = {}
        self._unnamed_imports: list[str] = []
        self._package = ""
        self._build = ""

    def text_to_parse(self) -> bytes:
        """The grammar takes only a type after `new`, and no type parameters on a method. Names come from the source."""
        text = _NEW_OF_A_VALUE.sub(b"neW(", self.source)
        return _METHOD_TYPE_PARAMETERS.sub(lambda match: match[1].ljust(len(match[0])), text)

    def lower(self, root: Node) -> None:
        path, name = self.file.path, ""
        folder = self._package = path.rpartition("/")[0]
        if (clause := child_of_type(root, "package_clause")) and clause.named_children:
            name = self.text(clause.named_children[-1])
            self._build = build_of(path, self.source[: clause.start_byte].decode(errors="replace"))
            self.document(self.root, clause)
        if name.endswith("_test") and path.endswith("_test.go"):
            self._package += " test"
        elif not path.endswith("_test.go") and self._build != path:
            self.publish(package_key(folder), self.root)
        self.root.namespace = namespace_of(self._package, self._build)
        self.visit_children(root)
        self.data = GoFile(name, self._package, self._build, tuple(self._unnamed_imports))

    def on_import_spec(self, node: Node) -> Expr:
        parts = operands(node)
        path = self.text(parts[-1]).strip('"`')
        package = (IMPORT, path)
        self.site(IMPORTS, package, parts[-1])
        if len(parts) == 1:
            self._unnamed_imports.append(path)
            self.locals[_PATH_DECORATION.sub("", _MAJOR_VERSION.sub("", path).rpartition("/")[2])] = package
        elif parts[0].type == "dot":
            self.alias("*", package)
        elif parts[0].type != "blank_identifier":
            self.locals[self.text(parts[0])] = package
        return None

    def on_function_declaration(self, node: Node) -> Expr:
        if name_node := node.child_by_field_name("name"):
            outer = self.enter(self._top_level("function", name_node, node))
            self.type_parameters(self.scope, node)
            self._function(node, [])
            self.leave(outer)
        return None

    def on_method_declaration(self, node: Node) -> Expr:
        name_node, receivers = node.child_by_field_name("name"), operands(node.child_by_field_name("receiver"))
        parts = operands(receivers[0]) if receivers else []
        words = tuple(_WORD.findall(self.text(parts[-1]))) if parts else ()
        if name_node is None or not words:
            return self.visit_children(node)
        type_name, target = words[0], (NAME, words[0])
        variables: dict[str, Expr] = {
            name: (TYPE_PARAMETER, name, forms.CONSTRAINT(target, position)) for position, name in enumerate(words[1:])
        }
        if words not in self._extensions:
            applied = (APPLY, target, tuple(variables.values())) if variables else target
            self._extensions[words] = self.extension(type_name, applied)
        extension = self._extensions[words]
        outer = self.enter(self.named("method", name_node, node, 0, extension))
        self.locals.update(variables)
        self._function(node, [(self.text(parts[0]), (SELF, extension.id))] if len(parts) > 1 else [])
        self.leave(outer)
        return None

    def _function(self, node: Node, receiver: list[tuple[str, Expr]]) -> None:
        draft, body = self.scope, node.child_by_field_name("body")
        draft.signature = self.header(node, body)
        self.document(draft, node)
        draft.parameters, draft.value, variables = self.signature(node, RETURNS)
        self.in_function = True
        self.body(body, receiver + variables)
        self.in_function = False

    def on_type_declaration(self, node: Node) -> Expr:
        for spec in operands(node):
            name_node, made_of = spec.child_by_field_name("name"), spec.child_by_field_name("type")
            if name_node and made_of:
                self._type_spec(spec, _whole(node, spec), name_node, made_of)
        return None

    def _type_spec(self, spec: Node, whole: Node, name_node: Node, made_of: Node) -> None:
        is_alias = spec.type == "type_alias"
        kind = (
            "type" if is_alias else {"struct_type": "struct", "interface_type": "interface"}.get(made_of.type, "type")
        )
        draft = self._top_level(kind, name_node, whole, STRUCTURAL if kind == "interface" else 0)
        draft.signature = f"type {self.header(spec)}"
        self.document(draft, whole)
        self.locals.pop(draft.name, None)
        outer = self.enter(draft)
        self.type_parameters(draft, spec)
        if kind != "type":
            self.members(draft, made_of)
        elif is_alias:
            draft.value = self.type(made_of) or forms.UNKNOWN()
        elif made_of.type == "function_type":
            called = self.declare("function", CALL_MEMBER)
            called.parameters, called.value, _ = self.signature(made_of, RETURNS)
        else:
            underlying = self.type(made_of)
            self.declare("field", UNDERLYING).value = instance(underlying)
            if underlying and underlying[TAG] != SPECIAL:
                draft.bases = (forms.INTERFACE(underlying),)
        self.leave(outer)

    def on_var_declaration(self, node: Node) -> Expr:
        kind = "variable" if node.type == "var_declaration" else "constant"
        previous: Expr = None
        for spec in operands(child_of_type(node, "var_spec_list") or node):
            names = [name for name in spec.children_by_field_name("name") if name.is_named]
            whole = _whole(node, spec)
            drafts = [] if self.in_function else [self._variable(kind, name, whole) for name in names]
            outer, self.scope = self.scope, next(filter(None, drafts), self.scope)
            declared = instance(self.type(spec.child_by_field_name("type")))
            right = spec.child_by_field_name("value")
            values = self.values(right, len(names))
            self.scope = outer
            if kind == "constant" and values:
                # A constant with no value repeats the one before it.
                declared = previous = declared or values[0] if right else previous
            for draft, value in zip(drafts, values, strict=False):
                if draft:
                    draft.value = declared or value
            for name, value in zip(names, values, strict=True) if self.in_function else ():
                self.declare_variable(self.text(name), typed(value, declared) if declared else value)
        return None

    on_const_declaration = on_var_declaration

    def _variable(self, kind: str, name_node: Node, whole: Node) -> Draft | None:
        if self.text(name_node) == "_":
            return None
        draft = self._top_level(kind, name_node, whole)
        draft.signature = self.header(whole)
        self.document(draft, whole)
        return draft

    def _top_level(self, kind: str, name_node: Node, node: Node, flags: int = 0) -> Draft:
        draft = self.named(kind, name_node, node, flags)
        if self._build not in ("", self.file.path) and self.scope is self.root:
            self.publish(namespace_key("go", namespace_of(self._package, ANY_BUILD), draft.name), draft)
        return draft


def _whole(declaration: Node, spec: Node) -> Node:
    """A lone spec takes in its keyword, and with it the comment above."""
    return declaration if declaration.start_point[0] == spec.start_point[0] else spec
