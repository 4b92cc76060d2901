"""Ruby's special forms, flags and keys."""

from synapses.model.facts import DIALECT_FLAG
from synapses.model.forms import Expr, Exprs, SpecialForm

ABOVE = SpecialForm[Expr]("above")
"""self: the receiver of `super`"""
EITHER_SELF = SpecialForm[Expr, Expr]("either_self")
"""likelier, other: `self` in a block of a class's body, which may be run on the class or on an instance"""
INSIDE = SpecialForm[Expr, int]("inside")
"""constant, local id of a class: what the constant means in the body of that class"""
YIELDED = SpecialForm[Expr, int]("yielded")
"""call, position: what its block is given there"""
GIVEN = SpecialForm[int, int]("given")
"""local id of a private method, position: what its callers pass there"""
ALL_KNOWN = SpecialForm[Exprs]("all_known")
"""alternatives: their union, unless one of them is not known"""
MODEL = SpecialForm[str]("model")
"""name of a class, as an association spells it: that class"""
COLUMN = SpecialForm[Expr, str]("column")
"""model, relation or row; name: that column or association, and no other member"""

BOTH_LEVELS = DIALECT_FLAG
"""A method of a module and of its instances, as `module_function` makes."""
PASSED_ON = DIALECT_FLAG << 1
"""A class method that a module gives to the classes which include it."""
MADE_BY_MACRO = DIALECT_FLAG << 2
"""A method that no `def` spells out, so that its parameters are not known."""

ASSOCIATION = DIALECT_FLAG << 3
IN_A_BLOCK = DIALECT_FLAG << 4
"""A method in a block at the top of a file. It belongs to whatever runs the block, as a spec's helper does."""

RELATION = "ActiveRecordRelation"
"""The library type of a query, and of an association to many."""

# Names of members that Ruby code cannot write.
YIELD = "<yield>"
"""Of a method: a tuple of what it yields."""
EXTENDED = "<extend>"
"""Of a class: a module whose methods are its class methods."""
TABLE = "<table>"
"""Of a model: its `namespace` is the name of its table."""


def home_key(path: str) -> str:
    """Finds the declarations of a class or a module in files that are named after it."""
    return f"ruby={path}"


def shaping_key(path: str) -> str:
    """Finds the declarations that give it a base or a constructor. Most others only use it as a namespace."""
    return f"ruby<{path}"


def implied_key(path: str) -> str:
    """Says that some `class A::B` takes this namespace for granted. An autoloader makes it from a folder."""
    return f"ruby?{path}"


def column_key(table: str, column: str) -> str:
    return f"ruby|{table}|{column}"


def path_of(namespace: str | None, name: str) -> str:
    return f"{namespace}.{name}" if namespace else name
