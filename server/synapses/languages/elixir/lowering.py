"""In Elixir's grammar everything is a call. This reads function heads, pipes and the lexical aliases of modules."""

from collections.abc import Iterable

from tree_sitter import Node

from synapses.extract.builder import CALLS, IMPORTS, Draft, FileInfo, summary_of
from synapses.extract.query_expressions import Captures
from synapses.extract.walker import operands
from synapses.languages._beam import forms
from synapses.languages._beam.lowering import BeamLowering
from synapses.languages._beam.names import module_key
from synapses.model.facts import OPTIONAL
from synapses.model.forms import CALL, IMPORT, MEMBER, OPERAND, SCOPED, TAG, Expr
from synapses.model.graph import EXPORTED


class Lowering(BeamLowering):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._heads: set[int] = set()
        self._module_names: dict[int, str] = {}
        self._defaults: dict[int, int] = {}

    def document(self, draft: Draft, node: Node, between: Iterable[str] = ()) -> None:
        attributes = []
        if draft.kind == "module":
            attributes = operands(node.named_children[-1])[:3]
        else:
            above = node.prev_named_sibling
            while above and self.source.startswith((b"@doc", b"@spec", b"@impl", b"@typedoc"), above.start_byte):
                attributes.append(above)
                above = above.prev_named_sibling
        for text in map(self.text, attributes):
            if text.startswith(("@doc", "@moduledoc", "@typedoc")) and text.endswith('"') and ":" not in text[:12]:
                draft.summary = summary_of(text.partition('"')[2].strip('"'))

    def _definition(self, node: Node, kind: str, captures: Captures) -> None:
        if "head" not in captures:
            return super()._definition(node, kind, captures)
        head = captures["head"]
        while self._operator(head) in ("when", "::"):
            head = head.children[0]
        self._heads.add(head.id)
        name = head.children[0] if head.type == "call" else head
        if name.type != "identifier" or self.text(name) == "unquote":
            return None
        parameters = {"parameters": head.children[1]} if head.type == "call" and head.child_count > 1 else {}
        super()._definition(node, kind, {**captures, **parameters, "name": name})
        function, listed = self.scope, operands(parameters.get("parameters"))
        # Only the first clause may give defaults.
        defaults = self._defaults.setdefault(function.id, sum(self._operator(one) == "\\\\" for one in listed))
        function.parameters = (("", None, 0),) * (len(listed) - defaults) + (("", None, OPTIONAL),) * defaults
        options = self._options(node)
        if self.text(captures["keyword"]) == "defdelegate" and "to" in options:
            target = (SCOPED, (IMPORT, self._module(options["to"])), self.text(options.get("as", name)).lstrip(":"))
            self.site(CALLS, (CALL, target, (None,) * len(listed), None, ()), name)
        return None

    def _new_definition(self, kind: str, name: str, node: Node, captures: Captures, flags: int, parent: Draft) -> Draft:
        if kind != "module":
            return super()._new_definition(kind, name, node, captures, flags, parent)
        outer = self._enclosing_module()
        if self.text(captures["keyword"]) == "defimpl":
            subject = self._options(node).get("for")
            name = full_name = f"{self._module(captures['name'])}.{self._module(subject) if subject else outer}"
        else:
            full_name = f"{outer}.{name}" if outer else name
            first = name.partition(".")[0]
            self.locals[f"alias {first}"] = (IMPORT, f"{outer}.{first}" if outer else first)
        draft = super()._new_definition(kind, name, node, captures, flags, parent)
        self._module_names[draft.id] = full_name
        self.publish(module_key(full_name), draft)
        return draft

    def _import(self, node: Node, variant: str, captures: Captures) -> None:
        keyword, path, options = self.text(captures["keyword"]), captures["path"], self._options(node)
        modules = [(path, self._module(path))]
        if path.type == "dot" and path.children[-1].type == "tuple":
            prefix = self._module(path.children[0])
            modules = [(one, f"{prefix}.{self.text(one)}") for one in operands(path.children[-1])]
        # What a macro imports, it imports into the modules that use it.
        flags = EXPORTED if self.scope.kind == "macro" else 0
        for at, name in modules:
            module = (IMPORT, name)
            self.site(IMPORTS, module, at)
            if keyword == "use":
                self.alias("*", forms.USING(module), flags)
            elif keyword == "import" and "only" in options and options["only"].type == "list":
                for function in self._options(options["only"]):
                    self.alias(function, (MEMBER, module, function), flags)
            elif keyword == "import":
                self.alias("*", module, flags)
            elif keyword == "alias" or "as" in options:
                self.locals[f"alias {self.text(options['as']) if 'as' in options else name.rpartition('.')[2]}"] = (
                    module
                )

    def _call(self, node: Node, variant: str, captures: Captures) -> None:
        if node.id not in self._heads:
            super()._call(node, variant, captures)

    def _call_of(self, node: Node, role: str, captures: Captures) -> Expr:
        pipe = node.parent
        if pipe and self._operator(pipe) == "|>" and pipe.children[0] != node:
            before = pipe.children[0]
            captures = {**captures, "first": before.children[-1] if self._operator(before) == "|>" else before}
        return super()._call_of(node, role, captures)

    def _build(self, node: Node) -> Expr:
        role = self.forms[node.id][0] if node.id in self.forms else ""
        # A variable never means the function of its name.
        return (IMPORT, self._module(node)) if role == "module" else super()._build(node) if role else None

    def _module(self, node: Node) -> str:
        first, dot, rest = "".join(self.text(node)[:200].split()).partition(".")
        alias = self.locals.get(f"alias {first}")
        if first == "__MODULE__":
            first = self._enclosing_module()
        else:
            first = alias[OPERAND] if alias and alias[TAG] == IMPORT else first.lstrip(":")
        return first + dot + rest

    def _enclosing_module(self) -> str:
        scope: Draft | None = self.scope
        while scope and scope.id not in self._module_names:
            scope = scope.parent
        return self._module_names[scope.id] if scope else ""

    def _options(self, node: Node) -> dict[str, Node]:
        """The keywords at the end of a call's arguments, or of a list."""
        listed = operands(node.children[1] if node.type == "call" else node)
        pairs = operands(listed[-1]) if listed and listed[-1].type == "keywords" else []
        return {self.text(pair.children[0]).rstrip(": \n"): pair.children[-1] for pair in pairs if pair.child_count}

    def _operator(self, node: Node) -> str:
        operator = node.child_by_field_name("operator") if node.type == "binary_operator" else None
        return operator.type if operator else ""
