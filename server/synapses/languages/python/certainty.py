"""What the edit check may take as certain in Python."""

import re
import warnings
from ast import PyCF_ONLY_AST
from collections.abc import Callable
from os.path import commonprefix

from tree_sitter import Node

from synapses.extract.expressions import last_name
from synapses.languages.python.generated_constructors import generated_parameters
from synapses.model.facts import KEYWORD_ONLY, OPTIONAL, VARIADIC, Parameter
from synapses.model.forms import CALLED, Call
from synapses.resolve import certainty
from synapses.resolve.symbols import Symbol
from synapses.resolve.values import External, Instance, is_own

_EXPECTS_AN_ABSENCE = re.compile(rb"\b(Import|ModuleNotFound|Attribute|Name)Error\b|[rR]aises\w*\(Exception")
_EXPECTS_A_MISFIT = re.compile(rb"\bTypeError\b|[rR]aises\w*\(Exception")
_VERSION_TEST = re.compile(rb"\b(version_info|VERSION|PY\d+)\b")
_DEFINITION = re.compile(r"(    )?(def |class |async def |@)")
_MODEL_ROOTS = frozenset({"Model", "BaseModel", "SQLModel", "DeclarativeBase", "object"})
_MODEL_MEMBER = re.compile(r"^(id|pk|objects|query|metadata|registry)$|^(_|model_)")
_CONDITIONS = ("if_statement", "elif_clause", "conditional_expression", "boolean_operator")


class Certainty(certainty.Certainty):
    knows_all_names = True
    predeclared = frozenset(
        """__annotations__ __builtins__ __cached__ __class__ __file__ __module__ __path__ __qualname__ __version__ _
        WindowsError copyright credits display exit get_ipython help license quit reveal_type""".split()  # noqa: SIM905
    )
    opens_file = re.compile(
        r"^def __getattr__|\b(globals|locals|vars)\(\)\s*[.\[]|\bexec\(|sys\.modules\[", re.MULTILINE
    )
    knows_members = True
    is_dynamic = True
    universal_members = re.compile(r"^__\w+__$|^mro$|^_[^\W_]\w*__\w+$|^register$")
    empty_bases = frozenset({"ABC", "Generic", "Protocol"})
    opens_type = re.compile(r"metaclass\s*=(?!\s*(abc\.)?ABCMeta)|def __getattr(ibute)?__|setattr|__dict__|\bvars\(")
    harmless_decorators = re.compile(
        r"^@([\w.]+\.)?(staticmethod|classmethod|abstractmethod|overload|override|final|(async)?contextmanager"
        r"|dataclass|total_ordering|runtime_checkable|lru_cache|cache)\b"
    )
    checks_arguments = True
    has_default_constructors = True
    spreads = frozenset({"list_splat", "dictionary_splat"})
    argument_lists = frozenset({"argument_list", "generator_expression"})
    override_marker = re.compile(r"@([\w.]+\.)?override\b")
    checks_syntax = True
    has_own_parser = True
    excuses = re.compile(r"# *(type|pyright|ty): *ignore[^\n]*\Z|# *noqa: *F821[^\n]*\Z")

    def is_built_in(self, name: str, type_symbol: Symbol) -> bool:
        is_unhashable = name == "__hash__" and "__eq__" in type_symbol.members
        return (hasattr(type, name) or name.endswith(("slots__", "class__", "weakref__"))) and not is_unhashable

    def is_guarded(self, site: Node, is_misfit: bool) -> bool:
        errors = _EXPECTS_A_MISFIT if is_misfit else _EXPECTS_AN_ABSENCE
        quoted = re.compile(b"['\"]" + re.escape(site.text or b"") + b"['\"]")
        inner, node = site, site.parent
        while node and node.type != "function_definition":
            if node.type == "try_statement" and inner.type == "block":
                if any(errors.search(_head(clause)) for clause in node.children if clause.type == "except_clause"):
                    return True
            elif node.type == "with_statement" or inner.type == "lambda":
                if errors.search(_head(node)):
                    return True
            elif node.type in _CONDITIONS and (_VERSION_TEST.search(head := _head(node)) or quoted.search(head)):
                return True
            inner, node = node, node.parent
        return False

    def is_counted(self, call: Call, scope: Symbol, function: Symbol, signature: str) -> bool:
        """Called by its name, `__new__` takes the class too."""
        return last_name(call[CALLED]) != "__new__"

    def implied_constructor(self, made: Symbol, text_of: Callable[[Symbol], str]) -> tuple[Parameter, ...] | None:
        return generated_parameters(self.resolver.types.ancestry(made), text_of)

    def refuses_abstract_instances(self, type_symbol: Symbol) -> bool:
        ancestry = self.resolver.types.ancestry(type_symbol)
        return any(isinstance(ancestor, External) and ancestor.name == "abc.ABC" for ancestor in ancestry)

    def is_surely_its_own(self, member: Symbol) -> bool:
        """The root class of a library's data models has no fields of its own, apart from a few."""
        if member.kind != "field" or member.parent is None or _MODEL_MEMBER.search(member.name):
            return False
        ancestry = self.resolver.types.ancestry(member.parent)
        bases = [one.symbol if isinstance(one, Instance) else one for one in ancestry if not is_own(one)]
        return {getattr(base, "name", "").rpartition(".")[2] for base in bases} <= _MODEL_ROOTS

    def can_stand_in(self, method: Symbol, overridden: Symbol) -> bool:
        own, theirs = ([flags for _, _, flags in one.parameters] for one in (method, overridden))
        if any(flags & VARIADIC for flags in (*own, *theirs)):
            return True
        required, their_required = (sum(not flags & OPTIONAL for flags in one) for one in (own, theirs))
        positional = sum(not flags & KEYWORD_ONLY for flags in own)
        return required <= len(theirs) and their_required <= len(own) and theirs.count(0) <= positional

    def syntax_error(self, text: str, earlier_text: str, has_parse_error: bool) -> tuple[int, str] | None:
        """The project's Python may be newer than this one, so the grammar must agree, except about indentation."""
        is_suspect = has_parse_error or _refusal(_edited_part(text, earlier_text))
        error = _refusal(text) if is_suspect else None
        if error and (has_parse_error or isinstance(error, IndentationError)):
            return error.lineno or 1, re.sub(r" (on|\(detected at) line \d+\)?", "", error.msg)
        return None


def _refusal(text: str) -> SyntaxError | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text, "", "exec", PyCF_ONLY_AST, dont_inherit=True)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError):
        pass
    return None


def _edited_part(text: str, earlier_text: str) -> str:
    """The definitions that differ, with one on each side. Parsing all of a long file takes longer than the check."""
    lines, earlier = text.split("\n"), earlier_text.split("\n")
    first = len(commonprefix([lines, earlier]))
    last = len(lines) - len(commonprefix([lines[first:][::-1], earlier[first:][::-1]]))
    start = next((row for row in range(first - 1, 0, -1) if _DEFINITION.match(lines[row])), 0)
    later = [row for row in range(last, len(lines)) if _DEFINITION.match(lines[row]) and not lines[row - 1].strip()]
    part = "\n".join(lines[start : later[1] if later[1:] else None])
    return f"if 1:\n{part}" if part.startswith(" ") else part


def _head(node: Node) -> bytes:
    """The text before the node's block."""
    block = next((child for child in node.children if child.type == "block"), None)
    return (node.text or b"")[: block.start_byte - node.start_byte if block else None]
