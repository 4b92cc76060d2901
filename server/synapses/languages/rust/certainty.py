"""What the edit check may take as certain in Rust."""

import re

from tree_sitter import Node

from synapses.model.facts import EXTENSION
from synapses.resolve import certainty
from synapses.resolve.symbols import Symbol


class Certainty(certainty.Certainty):
    knows_all_names = True
    opens_file = re.compile(r"\binclude!|\bpaste(::\w+)?!|#\[macro_use\]\s*extern")
    binding_contexts = frozenset({"token_tree"})
    knows_members = True
    libraries_extend_types = True
    universal_members = re.compile(r"^(\d+|clone|default|eq|ne|cmp|partial_cmp|hash|fmt|from|into|to_string|to_owned)$")
    # An attribute from a library is a macro, which can rewrite its item.
    harmless_decorators = re.compile(
        r"^#\[(allow|cfg|cfg_attr|cold|deny|deprecated|derive|doc|expect|forbid|inline|must_use|no_mangle"
        r"|non_exhaustive|repr|rustfmt|serde|test|track_caller|warn|(tracing::)?instrument)\b"
    )
    checks_arguments = True
    spreads = frozenset({"token_repetition"})
    argument_lists = frozenset({"arguments", "token_tree"})
    checks_implementations = True
    checks_syntax = True
    required_tokens = frozenset(";")

    def is_guarded(self, site: Node, is_misfit: bool) -> bool:
        """A macro may supply the methods that a block lacks."""
        block = site.parent
        while block and block.type in ("generic_type", "scoped_type_identifier"):
            block = block.parent
        body = block.child_by_field_name("body") if block and block.type == "impl_item" else None
        return body is not None and any(item.type == "macro_invocation" for item in body.children)

    def must_override(self, method: Symbol, head: str) -> bool:
        """All methods of a trait's implementation are the trait's."""
        return method.parent is not None and method.parent.kind == EXTENSION and bool(method.parent.bases)
