"""PHP's special forms."""

from synapses.model.facts import DIALECT_FLAG
from synapses.model.forms import Expr, SpecialForm

INHERITED = SpecialForm[int]("inherited")
"""local id of a method: the result that the method which it overrides is documented to have"""
CLASS_IN = SpecialForm[Expr]("class_in")
"""class name or object: the class that `new $x` makes"""
DOCUMENTED = SpecialForm[Expr, Expr]("documented")
"""documented, declared: the first, unless it names no class of the project, and may be an alias that a checker knows"""
METHODS = SpecialForm[Expr]("methods")
"""object or class: the same, where a member's name can only mean a method, as in `[$this, 'name']`"""
PROPERTY = SpecialForm[Expr]("property")
"""member: its value, or the result of the method that Eloquent reads in its place"""
COLUMN = SpecialForm[Expr, str]("column")
"""model, query or row; name: that column or relation of Eloquent's, and no other member"""

IN_NAMESPACE = "\\"
"""Starts the specifier of an IMPORT that is a dotted namespace, and no file."""
ARRAY = "ArrayOf"
"""The library type of an array."""
MIXIN = "<mixin>"
"""A member that holds a value to which the class forwards unknown calls."""
TABLE = "<table>"
"""A member of a model whose `namespace` is the name of its table."""
MAGIC = DIALECT_FLAG
"""A member that only a doc comment declares."""
STATES_RESULT = DIALECT_FLAG << 1
"""A method whose result is declared or documented, and so holds for its overrides too."""
RELATIONS = frozenset(
    """BelongsTo BelongsToMany HasMany HasManyThrough HasOne HasOneThrough MorphMany MorphOne MorphToMany""".split()  # noqa: SIM905
)


def column_key(table: str, column: str) -> str:
    return f"php|{table}|{column}"
