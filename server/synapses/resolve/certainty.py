"""What the edit check may take as certain in a language. A language's `certainty.py` subclasses this as `Certainty`.

With the defaults, only uses of what a change took away are reported. Each switch that is set allows more.
"""

import re
from collections.abc import Callable, Sequence

from tree_sitter import Node

from synapses.model.facts import Parameter
from synapses.model.forms import Call
from synapses.model.graph import ABSTRACT
from synapses.resolve.resolver import Resolver
from synapses.resolve.symbols import File, Symbol
from synapses.resolve.values import Foreign

NEVER = re.compile(r"(?!)")
ALWAYS = re.compile("")


class Certainty:
    # Names
    knows_all_names = False
    """Whether a bare name that resolves to nothing is an error."""
    predeclared: frozenset[str] = frozenset()
    """Names that code can use without declaring them, beyond those that the dialect knows."""
    opens_file = NEVER
    """Text by which a file gets names, or gives them to importers, that no definition shows."""
    binding_contexts: frozenset[str] = frozenset()
    """Types of syntax node in which what reads as a use of a name may declare it, as in a macro's arguments."""

    # Members
    knows_members = False
    """Whether the definitions of a module, or of a type and its bases, list all of its members."""
    is_dynamic = False
    """Whether code can add members to a value, and use those that only a subtype has."""
    libraries_extend_types = False
    """Whether a library can give any value more methods."""
    universal_members = NEVER
    """Matches the names of members that a type can have without declaring them."""
    empty_bases: frozenset[str] = frozenset()
    """Library types that add no members."""
    opens_type = NEVER
    """Text in a type's definition by which it gets members that no definition shows."""
    harmless_decorators = ALWAYS
    """Matches the decorators that neither add members nor change parameters."""

    # Calls
    checks_arguments = False
    has_default_constructors = False
    """Whether a class with no constructor takes no arguments."""
    omits_empty_lists = False
    """Whether a name alone is a call with no arguments."""
    spreads: frozenset[str] = frozenset()
    """Types of syntax node that stand for any number of arguments."""
    argument_lists: frozenset[str] = frozenset({"arguments", "argument_list"})

    # Inheritance
    override_marker = NEVER
    """Text before a method's name which says that it overrides another."""
    marks_all_overrides = False
    """Whether a method with no such marker can be taken to override nothing."""
    checks_implementations = False
    """Whether a type that is not abstract must implement all that it inherits."""
    checks_passed_interfaces = False
    """Whether an argument must have the methods of its parameter's interface, which its type does not name."""

    # Syntax
    checks_syntax = False
    has_own_parser = False
    """Whether `syntax_error` is the only judge."""
    required_tokens: frozenset[str] = frozenset()
    """Tokens that are really missing when the grammar says so."""
    excuses = NEVER
    """A comment, on a line or just above it, by which its author expects an error there."""

    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver

    def enforces_types(self, file: File) -> bool:
        """Whether code in the file can use only what the declared type of a value has."""
        return not self.is_dynamic

    def is_own_namespace(self, namespace: Foreign) -> bool:
        """Whether the project defines all that the namespace holds."""
        return False

    def dependency_declarations(self, namespace: Foreign) -> list[str]:
        """Texts of which a manifest has one if a dependency provides the namespace."""
        return []

    def is_open(self, type_symbol: Symbol) -> bool:
        """Whether the type may have members that are not in the project, whatever its bases."""
        return False

    def is_built_in(self, name: str, type_symbol: Symbol) -> bool:
        """Whether the type has a working member of that name even if it declares none."""
        return bool(self.universal_members.search(name))

    def is_guarded(self, site: Node, is_misfit: bool) -> bool:
        """Whether the code around the site expects it to fail so, or may never run it."""
        return False

    def is_counted(self, call: Call, scope: Symbol, function: Symbol, signature: str) -> bool:
        """Whether it is an error if the call's arguments do not match the function's parameters."""
        return True

    def implied_constructor(self, made: Symbol, text_of: Callable[[Symbol], str]) -> tuple[Parameter, ...] | None:
        """The parameters of a constructor that the language makes of the type's other members."""
        return None

    def may_spread(self, listed: Node, call: Call, scope: Symbol) -> bool:
        """Whether the list of arguments may stand for more, or fewer, than it shows."""
        return any(part.type in self.spreads for one in listed.children for part in (one, *one.children[:1]))

    def parameters(self, function: Symbol, namesakes: Sequence[Symbol]) -> Sequence[Parameter]:
        """The function's parameters as callers see them."""
        return function.parameters

    def is_required(self, method: Symbol, signature: str) -> bool:
        """Whether a type that inherits the method must implement it."""
        return bool(method.flags & ABSTRACT)

    def refuses_abstract_instances(self, type_symbol: Symbol) -> bool:
        """Whether making one fails while it has an abstract method, where its definition does not."""
        return False

    def must_override(self, method: Symbol, head: str) -> bool:
        """`head` is the method's text before its name."""
        return bool(self.override_marker.search(head))

    def is_surely_its_own(self, member: Symbol) -> bool:
        """Whether no library's base has a member of that name, where overrides are not marked."""
        return False

    def can_stand_in(self, method: Symbol, overridden: Symbol) -> bool:
        """Whether it takes the arguments that callers of the overridden method give."""
        return len(method.parameters) == len(overridden.parameters)

    def syntax_error(self, text: str, earlier_text: str, has_parse_error: bool) -> tuple[int, str] | None:
        """The line and the reason, where the language has a better judge than its grammar."""
        return None
