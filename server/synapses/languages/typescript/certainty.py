"""What the edit check may take as certain in TypeScript and JavaScript."""

import re

from tree_sitter import Node

from synapses.model.facts import OPTIONAL, OVERLOAD, VARIADIC
from synapses.model.forms import ARGUMENTS, Call
from synapses.model.graph import ABSTRACT, CONSTRUCTOR
from synapses.resolve import certainty
from synapses.resolve.symbols import File, Symbol
from synapses.resolve.values import Variable, alternatives

_TYPED = (".ts", ".tsx", ".mts", ".cts")
# Those that projects define for themselves until their runtime has them.
_GLOBALS = """
    AbortController AbortSignal AggregateError Array ArrayLike AsyncIterable AsyncIterator Awaited BigInt Blob Buffer
    Cache Comment CustomEvent Date Disposable Document Element Error Event EventListener EventTarget Exclude Extract
    File FormData Function Headers Image Iterable Iterator Location Map NoInfer Node NonNullable Notification Number
    Object Omit Parameters Partial Pick Promise Range Readonly ReadableStream Record Request Required Response
    ReturnType Selection Set Storage String Symbol Text TextDecoder TextEncoder URL URLSearchParams WeakMap WeakRef
    WeakSet WebSocket Window Worker afterAll afterEach atob beforeAll beforeEach btoa clearTimeout console crypto
    describe document expect fetch global globalThis it jest module navigator performance process queueMicrotask
    requestAnimationFrame require setImmediate setTimeout structuredClone test vi window __dirname __filename
"""
_VOID_PARAMETER = re.compile(r"(?<!\))[:|]\s*void\s*[,)|]")
_EXPECTS_TO_THROW = re.compile(rb"\.(toThrow|throws?|rejects)")


class Certainty(certainty.Certainty):
    predeclared = frozenset(_GLOBALS.split())
    opens_file = re.compile(r"\bexports\b|\bexport\s*=|\bdeclare (module|global)\b")
    knows_members = True
    is_dynamic = True
    universal_members = re.compile(
        r"^(constructor|prototype|toString|toLocaleString|valueOf|hasOwnProperty|isPrototypeOf|propertyIsEnumerable"
        r"|__proto__|name|length|call|apply|bind|default|then)$"
    )
    opens_type = re.compile(r"\[\s*\w+\s*(:| in )|Object\.(assign|definePropert)|this\[|new Proxy")
    checks_arguments = True
    has_default_constructors = True
    spreads = frozenset({"spread_element"})
    override_marker = re.compile(r"\boverride\b")
    checks_implementations = True
    checks_syntax = True
    excuses = re.compile(r"@ts-(expect-error|ignore)")

    def enforces_types(self, file: File) -> bool:
        return file.path.endswith(_TYPED)

    def is_open(self, type_symbol: Symbol) -> bool:
        # A literal's plain values are not kept, and a `.d.ts` may be one of several that describe a type.
        path = type_symbol.file.path
        return type_symbol.kind not in ("class", "interface") or not path.endswith(_TYPED) or path.endswith(".d.ts")

    def is_guarded(self, site: Node, is_misfit: bool) -> bool:
        node: Node | None = site
        while node and not node.type.endswith("_declaration"):
            if node.type == "expression_statement" and _EXPECTS_TO_THROW.search(node.text or b""):
                return b"expect" in (node.text or b"")[:12] or b"assert" in (node.text or b"")[:12]
            node = node.parent
        return False

    def is_counted(self, call: Call, scope: Symbol, function: Symbol, signature: str) -> bool:
        """JavaScript takes any number. A variable's declared type hides its function's, and `void` can be left out."""
        is_typed = scope.file.path.endswith(_TYPED) and function.file.path.endswith(_TYPED)
        listed = signature.partition(function.name)[2]
        has_declared_type = re.match(r"[?!]?\s*:", listed) and not function.flags & OVERLOAD
        values = zip(function.parameters, self.resolver.parameter_values(function), strict=True)
        required = [value for (_, _, flags), value in values if not flags][len(call[ARGUMENTS]) :]
        may_be_void = required and (
            any(isinstance(one, Variable) for one in alternatives(required[-1])) or _VOID_PARAMETER.search(listed)
        )
        return is_typed and not has_declared_type and not may_be_void

    def is_required(self, method: Symbol, signature: str) -> bool:
        in_interface = method.parent is not None and method.parent.kind == "interface" and method.name.isidentifier()
        is_optional = signature.partition(method.name)[2].startswith("?")
        return bool(method.flags & ABSTRACT or in_interface) and not is_optional and not method.flags & CONSTRUCTOR

    def can_stand_in(self, method: Symbol, overridden: Symbol) -> bool:
        required = sum(not flags & (OPTIONAL | VARIADIC) for _, _, flags in method.parameters)
        is_typed = method.file.path.endswith(_TYPED) and overridden.file.path.endswith(_TYPED)
        return not is_typed or overridden.is_variadic or required <= len(overridden.parameters)
