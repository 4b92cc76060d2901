"""The expressions that facts hold. Values and types share this one grammar.

A form is a plain tuple, because `marshal` moves those between processes and the database faster than anything else.
Its first item is a tag. Once code has tested the tag, mypy knows the form and checks every operand.

To add a form: give it a tag and a type here, add the type to `Form`, and evaluate it in resolve/resolver.py.
A form that only some languages have is a `SpecialForm`, and needs no change here.
"""

from typing import Final, Generic, Literal, TypeAlias, TypeGuard, TypeVarTuple, cast

NAME: Final[Literal[0]] = 0
Name: TypeAlias = tuple[Literal[0], str]
"""name: looked up from the enclosing definition outwards"""

MEMBER: Final[Literal[1]] = 1
Member: TypeAlias = tuple[Literal[1], "Expr", str]
"""receiver, name: `a.b`"""

CALL: Final[Literal[2]] = 2
NEW: Final[Literal[6]] = 6
CallTag: TypeAlias = Literal[2, 6]
Call: TypeAlias = tuple[CallTag, "Expr", "Exprs", "Keywords", "Exprs"]
"""callee, arguments, keywords, type arguments. The callee of NEW is a type."""

SELF: Final[Literal[3]] = 3
SelfValue: TypeAlias = tuple[Literal[3], int]
"""local id of a type or an extension: the receiver of its methods"""

INSTANCE: Final[Literal[4]] = 4
InstanceOf: TypeAlias = tuple[Literal[4], "Expr"]
"""type: some value of it"""

IMPORT: Final[Literal[5]] = 5
Import: TypeAlias = tuple[Literal[5], str]
"""specifier: the module that the dialect finds for it"""

SCOPED: Final[Literal[7]] = 7
Scoped: TypeAlias = tuple[Literal[7], "Expr", str]
"""type or namespace, name: `a::b`"""

DEFINITION: Final[Literal[8]] = 8
OwnDefinition: TypeAlias = tuple[Literal[8], int]
"""local id: a definition of this file"""

SUPER: Final[Literal[9]] = 9
SuperValue: TypeAlias = tuple[Literal[9], int, "Expr"]
"""local id of a type, the ancestor after which look-up starts (None for the type itself)"""

APPLY: Final[Literal[10]] = 10
Applied: TypeAlias = tuple[Literal[10], "Expr", "Exprs"]
"""generic type, type arguments"""

UNION: Final[Literal[11]] = 11
UnionOf: TypeAlias = tuple[Literal[11], "Exprs"]
"""alternatives"""

TUPLE: Final[Literal[12]] = 12
TupleOf: TypeAlias = tuple[Literal[12], "Exprs"]
"""items"""

ITEM: Final[Literal[13]] = 13
Item: TypeAlias = tuple[Literal[13], "Expr", int, "Expr"]
"""tuple, position, what to use instead when it is no tuple"""

FUNCTION: Final[Literal[14]] = 14
Lambda: TypeAlias = tuple[Literal[14], "Exprs", "Expr"]
"""parameter values, result value"""

FUNCTION_TYPE: Final[Literal[15]] = 15
FunctionType: TypeAlias = tuple[Literal[15], "Exprs", "Expr"]
"""parameter types, result type"""

TYPE_PARAMETER: Final[Literal[16]] = 16
TypeParameter: TypeAlias = tuple[Literal[16], str, "Expr"]
"""name, bound"""

PARAMETER: Final[Literal[17]] = 17
CallbackParameter: TypeAlias = tuple[Literal[17], "Expr", int]
"""function value, position: what a callback is given there. Position -1 is its result."""

EXPECTED: Final[Literal[18]] = 18
ExpectedArgument: TypeAlias = tuple[Literal[18], "Call | None", int]
"""call (with None for arguments not yet known), position: what that argument should be"""

LIBRARY: Final[Literal[19]] = 19
LibraryValue: TypeAlias = tuple[Literal[19], str]
"""name of a standard type: a value of it, such as a literal"""

TYPE_OF: Final[Literal[20]] = 20
TypeOf: TypeAlias = tuple[Literal[20], "Expr"]
"""value: its type"""

INTERSECTION: Final[Literal[21]] = 21
CombiningTag: TypeAlias = Literal[11, 21]
IntersectionOf: TypeAlias = tuple[Literal[21], "Exprs"]
"""types: one that has the members of all"""

FIRST: Final[Literal[22]] = 22
FirstKnown: TypeAlias = tuple[Literal[22], "Exprs"]
"""alternatives: the first that is known"""

SPECIAL: Final[Literal[23]] = 23
Special: TypeAlias = tuple[Literal[23], str, *tuple[object, ...]]
"""name, operands: a form that only the language's dialect understands. Make and read it through its `SpecialForm`."""

FROM_IMPORT: Final[Literal[24]] = 24
FromImport: TypeAlias = tuple[Literal[24], Member, int]
"""a module's member, place of the module's name: an import whose edge to the module stands at that place"""

Form: TypeAlias = (
    Name
    | Member
    | Call
    | SelfValue
    | InstanceOf
    | Import
    | Scoped
    | OwnDefinition
    | SuperValue
    | Applied
    | UnionOf
    | TupleOf
    | Item
    | Lambda
    | FunctionType
    | TypeParameter
    | CallbackParameter
    | ExpectedArgument
    | LibraryValue
    | TypeOf
    | IntersectionOf
    | FirstKnown
    | Special
    | FromImport
)
Expr: TypeAlias = Form | None
"""None where nothing is known."""
Exprs: TypeAlias = tuple[Expr, ...]
Keywords: TypeAlias = tuple[str | None, ...] | None
"""A name or None for each argument of a call; None if no argument has a name."""

# Names for positions, where code wants one operand and unpacking all would hide that.
TAG: Final = 0
OPERAND: Final = 1  # of a form that has only one
RECEIVER: Final = 1  # of MEMBER and SCOPED
MEMBER_NAME: Final = 2
CALLED: Final = 1  # of CALL and NEW
ARGUMENTS: Final = 2
KEYWORDS: Final = 3
TYPE_ARGUMENTS: Final = 4
GENERIC: Final = 1  # of APPLY
PARAMETER_NAME: Final = 1  # of TYPE_PARAMETER

Operands = TypeVarTuple("Operands")


def is_form(operand: object) -> TypeGuard[Form]:
    """Tells a form from the other things that an operand can be: a name, a number, or a tuple of names or forms."""
    return type(operand) is tuple and len(operand) > 1 and type(operand[0]) is int


class SpecialForm(Generic[*Operands]):
    """Declares a language's own form, with the types of its operands: `EACH = SpecialForm[Expr]("each")`.

    A lowering writes `EACH(items)`, and the dialect has a method marked `@evaluates(EACH)`.
    If the first operand is an expression, data flows from it to the form's value.
    """

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, *operands: *Operands) -> Special:
        return (SPECIAL, self.name, *operands)

    def if_known(self, *operands: *Operands) -> Special | None:
        """None if the first operand is."""
        given: tuple[object, ...] = operands
        return (SPECIAL, self.name, *given) if given[0] else None

    def matches(self, expr: Expr) -> bool:
        return self.operands(expr) is not None

    def operands(self, expr: Expr) -> tuple[*Operands] | None:
        """None unless the expression is of this form."""
        if expr and expr[TAG] == SPECIAL and expr[1] == self.name:
            # Only this object makes forms of this name, and it checked their operands.
            return cast("tuple[*Operands]", expr[2:])
        return None
