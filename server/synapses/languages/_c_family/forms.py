"""The special forms, flags and file data of C and C++."""

from typing import NamedTuple

from synapses.languages._c_family.preprocessing import Conditions
from synapses.languages._nominal.flags import OVERRIDING
from synapses.model.forms import Call, Expr, SpecialForm

CALLED_UNDER = SpecialForm[str, Conditions]("called_under")
"""name, conditions: a callee that is written inside an `#if`"""
IMPLIED_CALL = SpecialForm[Call]("implied_call")
"""call: the function that it runs, if the project has one. No call is written, as in `Timer t;`"""
PROTOTYPES = SpecialForm[int]("prototypes")
"""local id of a function: the prototypes that announce it"""
MADE_BY = SpecialForm[str]("made_by")
"""name of a macro: the result of a function that the macro defines"""
NUMBER = SpecialForm[int]("number")
"""number: the value of a macro, which an `#if` may test"""
EXPANSION = SpecialForm[Expr]("expansion")
"""name: the value of a macro that stands for that name"""
POINTER = SpecialForm[Expr]("pointer")
"""value: its address. Only C++ tells the two apart, as overloads and `operator->` depend on it"""
TARGET = SpecialForm[Expr]("target")
"""pointer: `*pointer`"""
ARROW = SpecialForm[Expr]("arrow")
"""pointer: the object whose member `pointer->member` is"""
CONSTANT = SpecialForm[Expr]("constant")
"""value: the same, declared `const`"""
MOVABLE = SpecialForm[Expr]("movable")
"""value: the same, declared `&&`"""
OPERATION = SpecialForm[str, Expr, Expr]("operation")
"""operator, left, right: the function that overloads it, if the project has one"""
INITIALISED = SpecialForm[Expr]("initialised")
"""name of a base or a field: its type"""
BOUND_PART = SpecialForm[Expr, int]("bound_part")
"""whole, position: one name of `auto [a, b] = whole`"""

VIRTUAL = OVERRIDING
CONDITIONAL = VIRTUAL << 1
"""It stands inside an `#if`."""
MACRO = VIRTUAL << 2
NAMES_FUNCTION = VIRTUAL << 3
"""A macro that makes the head of a function which is named by its first argument."""
CONST_METHOD = VIRTUAL << 4
EXPLICIT_CONVERSION = VIRTUAL << 5
SPECIALISATION = VIRTUAL << 6

POINTER_TYPE = "*"
"""The name of the External whose one argument is what it points to."""
SOURCE_EXTENSIONS = (".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".m", ".mm", ".C")


class SourceData(NamedTuple):
    includes: tuple[str, ...]
    conditions: dict[int, Conditions]
    """Those of each CONDITIONAL definition, by its local id."""


def is_header(path: str) -> bool:
    return not path.endswith(SOURCE_EXTENSIONS)


def opened_namespace_key(namespace: str) -> str:
    """Finds a block of that namespace."""
    return f"c{{{namespace}"


def directive_key(namespace: str) -> str:
    """Finds the `using namespace` directives that headers have in that namespace."""
    return f"c>{namespace}"


def namespaced_function_key(name: str) -> str:
    """Finds the functions of that name in any namespace, and the operators in any class."""
    return f"c*{name}"
