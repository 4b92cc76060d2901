"""Lowers Ruby. This part knows the calls by which the language itself imports, defines and mixes in."""

from collections.abc import Callable

from tree_sitter import Node

from synapses.extract.builder import CALLS, REFERENCES
from synapses.languages.ruby import forms
from synapses.languages.ruby.expressions import CallSyntax
from synapses.languages.ruby.spec_macros import SpecMacros
from synapses.model.forms import CALL, MEMBER, Expr
from synapses.model.graph import EXPORTED, STATIC


class Lowering(SpecMacros):
    def bare_call(self, call: CallSyntax) -> bool:
        if call.name in ("require", "require_relative", "autoload", "load"):
            return self._import(call)
        if (macro := _MACROS.get(call.name)) and (self.scope is self.owner or call.name.startswith("attr_")):
            return macro(self, call)
        return super().bare_call(call)

    def on_alias(self, node: Node) -> Expr:
        new, old = node.child_by_field_name("name"), node.child_by_field_name("alias")
        if new and old and self.scope is self.owner and new.type != "global_variable":
            self._define_alias(new, old, node)
        return None

    def on_undef(self, node: Node) -> Expr:
        return None

    def _import(self, call: CallSyntax) -> bool:
        written = call.arguments[-1] if call.arguments and call.arguments[-1].type == "string" else None
        if not (path := self.literal_name(written)) or written is None:
            return False
        self.import_file(f"./{path}" if call.name == "require_relative" else path, written.named_children[0])
        return True

    def _mix_in(self, call: CallSyntax) -> bool:
        """Only modules that are named. RSpec has a matcher of the same name, which is passed to something."""
        is_named = all(one.type in ("constant", "scope_resolution", "self") for one in call.arguments)
        if not is_named or (call.node.parent and call.node.parent.type == "argument_list"):
            return False
        for module in reversed(call.arguments):
            if not self.owner.id or (call.name != "extend" and not self.method_flags & STATIC):
                self.add_base(self.owner, module, is_mixin=True)
            else:
                base = self.receiver if module.type == "self" else self.base_named(self.owner, module)
                self.declare("variable", forms.EXTENDED).value = base
        return True

    def _accessors(self, call: CallSyntax) -> bool:
        is_static = call.name.startswith(("cattr", "mattr", "class_"))
        with self.methods_flagged(self.method_flags | (forms.BOTH_LEVELS if is_static else 0)):
            for symbol in call.arguments:
                if (name := self.literal_name(symbol)) and call.name == "attr_writer":
                    self.define_made_method(f"{name}=", symbol, symbol, None)
                elif name:
                    self.define_accessor(symbol, can_write=not call.name.endswith("reader"))
                else:
                    self.visit(symbol)
        return True

    def _visibility(self, call: CallSyntax) -> bool:
        def changed(flags: int) -> int:
            if call.name == "module_function":
                return flags | forms.BOTH_LEVELS
            return flags & ~EXPORTED if call.name.startswith("private") else flags | EXPORTED

        if not call.arguments:
            self.method_flags = changed(self.method_flags)
        for argument in call.arguments:
            if method := self.methods.get((self.owner.id, self.literal_name(argument))):
                method.flags = changed(method.flags)
                own = self.class_self if method.flags & STATIC else self.instance_self
                self.site_in_literal(REFERENCES, (MEMBER, own, method.name), argument)
            else:
                with self.methods_flagged(changed(self.method_flags)):
                    self.visit(argument)
        return True

    def _alias_method(self, call: CallSyntax) -> bool:
        is_plain = len(call.arguments) == 2 and all(map(self.literal_name, call.arguments))
        if is_plain:
            self._define_alias(call.arguments[0], call.arguments[1], call.node)
        return is_plain

    def _define_alias(self, new: Node, old: Node, node: Node) -> None:
        target: Expr = (MEMBER, self.method_self, self.literal_name(old) or self.text(old))
        name = self.literal_name(new) or self.text(new)
        with self.inside_method(self.define_made_method(name, new, node, (CALL, target, (), None, ()))):
            self.site_in_literal(CALLS, target, old)

    def _define_method(self, call: CallSyntax) -> bool:
        name = self.literal_name(call.arguments[0]) if call.arguments and call.block else ""
        if name and call.block:
            flags = STATIC if call.name == "define_singleton_method" else 0
            self.define_from_block(name, call.arguments[0], call.node, call.block, flags)
        else:
            self.ordinary_call(call, self.method_self if call.name == "define_method" else None)
        return True

    def _forward(self, call: CallSyntax) -> bool:
        """Forwardable's `def_delegators :target, :a, :b` and `def_delegator :target, :a, :new_name`."""
        if len(call.arguments) < 2 or not all(map(self.literal_name, call.arguments)):
            return False
        target, *names = call.arguments
        for name in names if call.name.endswith("s") else names[:1]:
            new = name if call.name.endswith("s") else names[-1]
            self.define_delegation(self.literal_name(new), name, target, call.node)
        return True


_MACROS: dict[str, Callable[[Lowering, CallSyntax], bool]] = {
    name: method
    for names, method in (
        ("include prepend extend", Lowering._mix_in),
        ("attr_reader attr_writer attr_accessor cattr_accessor cattr_reader", Lowering._accessors),
        ("mattr_accessor mattr_reader class_attribute", Lowering._accessors),
        ("private protected public module_function private_class_method", Lowering._visibility),
        ("alias_method", Lowering._alias_method),
        ("define_method define_singleton_method", Lowering._define_method),
        ("def_delegator def_delegators", Lowering._forward),
    )
    for name in names.split()
}
