"""Ruby's classes, modules, methods and constants."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from synapses.extract.builder import CALLS, EXTENDS, Draft, FileInfo
from synapses.extract.expressions import bounded, instance, union
from synapses.extract.type_text import name_parts, path_expression
from synapses.extract.walker import Locals, operands
from synapses.languages.ruby import forms, yard
from synapses.languages.ruby.expressions import Expressions
from synapses.model.facts import (
    AS_TYPE,
    EXTENSION,
    KEYWORD_ONLY,
    OPTIONAL,
    PRIVATE,
    VARIADIC,
    Parameter,
    namespace_key,
)
from synapses.model.forms import (
    APPLY,
    ARGUMENTS,
    CALL,
    KEYWORDS,
    MEMBER,
    NEW,
    PARAMETER_NAME,
    SELF,
    TAG,
    TUPLE,
    TYPE_OF,
    TYPE_PARAMETER,
    Expr,
)
from synapses.model.graph import CONSTRUCTOR, EXPORTED, STATIC

_PARAMETER_FLAGS = {
    "optional_parameter": OPTIONAL,
    "splat_parameter": VARIADIC,
    "forward_parameter": VARIADIC,
    "keyword_parameter": KEYWORD_ONLY,
    "hash_splat_parameter": KEYWORD_ONLY | VARIADIC,
}
_CONSTANTS = ("constant", "scope_resolution")
_MAX_CALLERS = 6
_MAKES_A_CLASS = re.compile(rb"(?:::)?(?:(?:Struct|Class|Module)\.new|Data\.define)\b")


class Definitions(Expressions):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.root.namespace = ""
        self.method_flags = EXPORTED
        """What the next method gets from `private`, `class << self` and the like."""
        self.methods: dict[tuple[int, str], Draft] = {}
        self._generics: Locals = {}
        self._prefixes: dict[tuple[int, str], Draft] = {}
        self._told_by_callers: list[Draft] = []
        self._has_tags = b"@return" in self.source or b"@param" in self.source or b"@yieldparam" in self.source

    def lower(self, root: Node) -> None:
        self.visit(root)
        for method in self._told_by_callers:
            self._type_from_callers(method)

    @property
    def instance_self(self) -> Expr:
        return (SELF, self.owner.id) if self.owner.id else self.receiver

    @property
    def class_self(self) -> Expr:
        return (TYPE_OF, (SELF, self.owner.id)) if self.owner.id else None

    @property
    def method_self(self) -> Expr:
        """What `self` is in the next method."""
        return self.class_self if self.method_flags & STATIC else self.instance_self

    # Classes and modules

    def on_class(self, node: Node) -> Expr:
        written = node.child_by_field_name("name")
        if written is None:
            return self.visit_children(node)
        *outer, _ = name_parts(self.text(written))
        self.visit(written.child_by_field_name("scope"))
        parent = self._prefix(outer) if outer else self.scope
        name_node = written.child_by_field_name("name") or written
        draft = self._define_type("class" if node.type == "class" else "trait", name_node, node, parent)
        for base in operands(node.child_by_field_name("superclass")):
            self.add_base(draft, base)
        with self._inside_type(draft):
            self.visit(node.child_by_field_name("body"))
        return None

    on_module = on_class

    def on_singleton_class(self, node: Node) -> Expr:
        self.visit(node.child_by_field_name("value"))
        with self.methods_flagged(EXPORTED | STATIC):
            self.visit(node.child_by_field_name("body"))
        return None

    @contextmanager
    def methods_flagged(self, flags: int) -> Iterator[None]:
        outer, self.method_flags = self.method_flags, flags
        yield
        self.method_flags = outer

    def add_base(self, draft: Draft, node: Node, is_mixin: bool = False) -> None:
        """A later mixin comes before earlier ones, and all before the superclass."""
        base = self.base_named(draft, node)
        if base and draft.type_parameters:
            base = (APPLY, base, draft.type_parameters)
        if base and not draft.id:
            # Looking for it among what the top level includes would need the answer.
            base = path_expression(["", *filter(None, name_parts(self.text(node)))])
        if base:
            # A mixin is named from inside the class, but bases are looked up from outside it.
            base = forms.INSIDE(base, draft.id) if is_mixin and draft.id else base
            draft.bases = (base, *draft.bases) if is_mixin else (*draft.bases, base)
            self.publish(forms.shaping_key(draft.namespace or "Object"), draft)

    def base_named(self, draft: Draft, node: Node) -> Expr:
        base = self.visit(node)
        if node.type not in _CONSTANTS:
            # What `Struct.new(...)` or `Migration[7.0]` makes is as little known as the library itself.
            maker = node.child_by_field_name("receiver") or node.child_by_field_name("object")
            return path_expression(name_parts(self.text(maker))) if maker and maker.type in _CONSTANTS else None
        if draft.id:
            _, _, _, place = self.sites.pop()
            self.sites.append(
                (EXTENDS, forms.INSIDE(base, draft.id) if self.scope is draft else base, draft.id, place | AS_TYPE)
            )
        return base

    def define_constant(self, name: Node, assignment: Node, value_node: Node | None) -> Expr:
        if value_node and value_node.type == "call" and _MAKES_A_CLASS.match(self.source, value_node.start_byte):
            self._define_made_class(name, assignment, value_node)
            return None
        draft = self.define("constant", name, assignment, EXPORTED)
        self.describe(draft, assignment)
        outer, self.scope = self.scope, draft
        draft.value = self.visit(value_node)
        self.scope = outer
        return draft.value

    def _define_made_class(self, name: Node, assignment: Node, call: Node) -> None:
        is_module = b"Module" in self.source[call.start_byte : call.start_byte + 8]
        draft = self._define_type("trait" if is_module else "class", name, assignment, self.scope)
        arguments = operands(call.child_by_field_name("arguments"))
        is_record = not is_module and b"Class" not in self.source[call.start_byte : call.start_byte + 8]
        for base in [call] if is_record else arguments[:1]:
            self.add_base(draft, call.child_by_field_name("receiver") or base if is_record else base)
        with self._inside_type(draft):
            for member in arguments if is_record else ():
                if member.type == "simple_symbol":
                    self.define_accessor(member, can_write=True)
            if block := call.child_by_field_name("block"):
                self.visit(block.child_by_field_name("body"))

    def _define_type(self, kind: str, name_node: Node, node: Node, parent: Draft) -> Draft:
        draft = self.define(kind, name_node, node, EXPORTED, parent=parent)
        outer = self._namespace_around(parent)
        draft.namespace = forms.path_of(outer, draft.name)
        if parent.namespace is None:
            self.publish(namespace_key("ruby", outer, draft.name), draft)
        if self.root.name.partition(".")[0].replace("_", "").lower() == draft.name.lower():
            self.publish(forms.home_key(draft.namespace), draft)
        generics = self.describe(draft, node).generics
        draft.type_parameters = tuple((TYPE_PARAMETER, name, None) for name in generics)
        return draft

    def _prefix(self, parts: list[str]) -> Draft:
        """The `A::B` of `class A::B::C`. It is inside the enclosing module, unless that has an `A` in its own name."""
        key = self.scope.id, "::".join(parts)
        if key not in self._prefixes:
            around = self._namespace_around(self.scope).split(".")
            start = 0 if not parts[0] else around.index(parts[0]) if parts[0] in around else len(around)
            path = [part for part in (*around[:start], *parts) if part]
            prefix = self._prefixes[key] = self.declare(EXTENSION, parts[-1], PRIVATE)
            prefix.namespace = ".".join(path)
            for length in range(1, len(path) + 1):
                self.publish(forms.implied_key(".".join(path[:length])), prefix)
        return self._prefixes[key]

    def _namespace_around(self, draft: Draft) -> str:
        while draft.namespace is None and draft.parent:
            draft = draft.parent
        return draft.namespace or ""

    @contextmanager
    def _inside_type(self, draft: Draft) -> Iterator[None]:
        saved = self.owner, self.receiver, self.block_receiver, self._generics
        outer = self.enter(draft)
        self.locals, self.owner = {}, draft
        self.receiver = self.class_self
        self.block_receiver = forms.EITHER_SELF(self.receiver, self.instance_self)
        self._generics = {
            one[PARAMETER_NAME]: instance(one) for one in draft.type_parameters if one and one[TAG] == TYPE_PARAMETER
        }
        with self.methods_flagged(EXPORTED):
            yield
        self.leave(outer)
        self.owner, self.receiver, self.block_receiver, self._generics = saved

    # Methods

    def on_method(self, node: Node) -> Expr:
        field = node.child_by_field_name
        name_node, target = field("name"), field("object")
        if name_node is None:
            return self.visit_children(node)
        flags = EXPORTED | STATIC if target else self.method_flags
        if not self.scope.id and node.parent and node.parent.type in ("body_statement", "block_body"):
            flags |= forms.IN_A_BLOCK
        method = self.define_method(self.text(name_node), name_node, node, flags)
        tags = self.describe(method, node)
        with self.inside_method(method):
            self._parameters(method, operands(field("parameters")), tags)
            self.results.append(self.visit(field("body")))
            method.value = tags.result or union(self.results)
            if tags.yielded or self.yields:
                positions = range(max(map(len, self.yields), default=0))
                inferred = [union(given[at] for given in self.yields if at < len(given)) for at in positions]
                if yielded := tags.yielded or (tuple(inferred) if any(inferred) else ()):
                    self.declare("variable", forms.YIELD).value = (TUPLE, yielded)
        return None

    on_singleton_method = on_method

    def define_method(self, name: str, name_node: Node, node: Node, flags: int) -> Draft:
        is_member = self.scope is self.owner and bool(self.owner.id)
        if name == "initialize" and is_member and not flags & STATIC:
            flags |= CONSTRUCTOR | EXPORTED
            self.publish(forms.shaping_key(self.owner.namespace or ""), self.owner)
        method = self.define("method" if is_member else "function", name_node, node, flags, name)
        self.methods[self.owner.id, name] = method
        return method

    def define_made_method(self, name: str, literal: Node, node: Node, value: Expr, flags: int = 0) -> Draft:
        """One that a macro makes from a symbol."""
        method = self.define_method(name, literal, node, self.method_flags | forms.MADE_BY_MACRO | flags)
        method.value, method.signature = value, self.header(node)
        return method

    def define_accessor(self, symbol: Node, can_write: bool) -> None:
        """The reader and the writer are one node."""
        name = self.literal_name(symbol)
        method = self.define_made_method(name, symbol, symbol, (MEMBER, self.method_self, f"@{name}"))
        if can_write and self.scope is self.owner:
            self.also_named(method, f"{name}=")

    def define_from_block(self, name: str, literal: Node, node: Node, block: Node, flags: int = 0) -> Draft:
        method = self.define_made_method(name, literal, node, None, flags)
        self.describe(method, node)
        with self.inside_method(method, keeps_locals=True):
            if block.type == "lambda":
                self.visit(block)
            else:
                method.value = self.visit_block(block, None, None)
        return method

    def define_delegation(self, new_name: str, name: Node, target: Node, node: Node) -> None:
        """A method that calls its namesake on what a field or another method gives."""
        holder: Expr = (MEMBER, self.method_self, self.literal_name(target))
        if self.literal_name(target) == "class":
            holder = self.class_self
        elif not self.literal_name(target).startswith("@"):
            self.site_in_literal(CALLS, holder, target)
            holder = (CALL, holder, (), None, ())
        member: Expr = (MEMBER, holder, self.literal_name(name))
        with self.inside_method(self.define_made_method(new_name, name, node, (CALL, member, (), None, ()))):
            self.site_in_literal(CALLS, member, name)

    def also_named(self, member: Draft, name: str) -> None:
        self.publish(namespace_key("ruby", self.owner.namespace or "", name), member)

    @contextmanager
    def inside_method(self, method: Draft, keeps_locals: bool = False) -> Iterator[None]:
        saved = self.receiver, self.block_receiver, self.results, self.yields, self.block_parameter
        outer = self.enter(method)
        self.locals = self.locals if keeps_locals else {}
        if method.kind == "method":
            self.receiver = self.class_self if method.flags & STATIC else self.instance_self
        elif method.flags & STATIC or (method.parent and method.parent.id):
            # It is a method of some object or unnamed class, and finds only the methods beside it.
            self.receiver = None
        self.block_receiver, self.results, self.yields, self.block_parameter = None, [], [], ""
        yield
        self.leave(outer)
        self.receiver, self.block_receiver, self.results, self.yields, self.block_parameter = saved

    def describe(self, draft: Draft, node: Node) -> yard.Tags:
        draft.signature = self.header(node)
        start = node.start_byte - node.start_point[1]
        above = self.source[self.source.rfind(b"\n", 0, max(start - 1, 0)) + 1 : start]
        if not above.lstrip().startswith(b"#"):
            return yard.NO_TAGS
        # The grammar puts the comments above a body's first statement outside the body.
        while not node.prev_named_sibling and node.parent and node.parent.start_point[0] == node.start_point[0]:
            node = node.parent
        node = node.parent if node.parent and node.parent.type == "call" else node
        self.document(draft, node)
        if not self._has_tags:
            return yard.NO_TAGS
        for _ in range(node.start_point[0] + 1 - draft.span[2]):
            start = self.source.rfind(b"\n", 0, start - 1) + 1
        comment = self.source[start : node.start_byte].decode(errors="replace")
        own = self.class_self if draft.flags & STATIC else self.instance_self
        return yard.read_tags(comment, {**self._generics, "self": own, "Self": self.instance_self})

    def _parameters(self, method: Draft, nodes: list[Node], tags: yard.Tags) -> None:
        parameters: list[Parameter] = []
        is_private = method.kind == "method" and not method.flags & EXPORTED
        for node in nodes:
            target = node.child_by_field_name("name") or node
            name, default = self.text(target), node.child_by_field_name("value")
            flags = _PARAMETER_FLAGS.get(node.type, 0) | (OPTIONAL if default else 0)
            usual = self.visit(default)
            value = tags.parameters.get(name) or (usual if usual and usual[TAG] == NEW else None)
            if node.type == "block_parameter":
                self.block_parameter = name
            elif node.type != "hash_splat_nil":
                if is_private and not value and not flags & ~KEYWORD_ONLY:
                    value = forms.GIVEN(method.id, len(parameters))
                parameters.append((name, None, flags))
                parameters += [(name, None, KEYWORD_ONLY | VARIADIC)] if node.type == "forward_parameter" else []
            self.assign(target, value, node)
        method.parameters = tuple(parameters)
        if is_private and parameters:
            self._told_by_callers.append(method)

    def _type_from_callers(self, method: Draft) -> None:
        """A private method is called from its own class, so its parameters hold what those calls pass."""
        calls = self.own_calls.get((method.parent.id if method.parent else 0, method.name), [])
        typed: list[Parameter] = []
        for position, (name, _, flags) in enumerate(method.parameters):
            given: list[Expr] = []
            for call in calls:
                keywords = (call[KEYWORDS] or (None,) * len(call[ARGUMENTS])) if call else ()
                if call and flags & KEYWORD_ONLY and name in keywords:
                    given.append(call[ARGUMENTS][keywords.index(name)])
                elif call and not any(own for _, _, own in method.parameters[: position + 1]):
                    given.append(call[ARGUMENTS][position] if keywords[position : position + 1] == (None,) else None)
                else:
                    given.append(None)
            is_known = 0 < len(given) <= _MAX_CALLERS and all(given)
            typed.append((name, bounded(forms.ALL_KNOWN(tuple(given))) if is_known else None, flags))
        method.parameters = tuple(typed)
