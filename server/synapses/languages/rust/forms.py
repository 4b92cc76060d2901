"""The special forms of Rust."""

from synapses.model.forms import Call, Expr, Exprs, SpecialForm
from synapses.resolve.symbols import Symbol

NamedExprs = tuple[tuple[str, Expr], ...]

STANDARD = SpecialForm[Expr, str, Exprs]("standard")
"""origin of the data, library type, a value for each of its type arguments"""
DISPATCHED = SpecialForm[Expr, Expr]("dispatched")
"""path of a standard trait's method, first argument: the implementation that the call runs"""
FIELD = SpecialForm[Expr]("field")
"""member: the field, where `(a.b)()` must not find a method"""
VALUE = SpecialForm[Expr]("value")
"""path: its value"""
EITHER = SpecialForm[*Exprs]("either")
"""branches: a function that returns the one type that they all have"""
COMPLETED = SpecialForm[Expr, Expr]("completed")
"""declared value, value: the declared type, with each `_` filled in"""
FILLED = SpecialForm[Expr, Exprs]("filled")
"""collection, arguments of a `push` or an `insert`: the collection, with such items"""
STRUCT = SpecialForm[Expr, NamedExprs]("struct")
"""path, fields: a literal"""
PAYLOAD = SpecialForm[Expr, Expr, int | str]("payload")
"""subject, path of a struct or a variant, field: what a pattern takes out"""
POSITION = SpecialForm[Expr, int]("position")
"""tuple or tuple struct, position: that field"""
UNWRAPPED = SpecialForm[Expr, int]("unwrapped")
"""`Option` or `Result`, position of a type argument: what it holds there"""
POINTEE = SpecialForm[Expr]("pointee")
"""smart pointer: what it points to"""
AWAITED = SpecialForm[Expr]("awaited")
"""future: its output"""
INDEXED = SpecialForm[Expr]("indexed")
"""collection: what `collection[key]` gives"""
SLICED = SpecialForm[Expr]("sliced")
"""collection: what `collection[a..b]` gives"""
OPERATOR = SpecialForm[Expr, str]("operator")
"""left, method: the result"""
BOUND = SpecialForm[Expr, Exprs, NamedExprs, str]("bound")
"""trait, type arguments, associated types, the type parameter that it bounds"""
IMPLEMENTED = SpecialForm[Expr, int]("implemented")
"""trait, local id of the `impl`: the trait, in terms of the type's own parameters"""
PROJECTION = SpecialForm[Expr, str, Expr]("projection")
"""type, name, trait: `<Type as Trait>::Name`"""
MACRO = SpecialForm[Expr, str]("macro")
"""path, name: the macro"""
INVOKER = SpecialForm[str]("invoker")
"""macro: a module that invokes it"""
RULE = SpecialForm[str, int]("rule")
"""pattern, local id of its scope: one rule of a `macro_rules!`, listed among the macro's bases"""
EXPANSION = SpecialForm[int]("expansion")
"""local id of a rule: the value of its body"""
EXPANDED = SpecialForm[Call, Exprs, int]("expanded")
"""invocation, arguments, how many expansions it is inside: its value"""
EXPANDED_TYPE = SpecialForm[Expr, tuple[str, ...]]("expanded_type")
"""macro, tokens: the type that the invocation stands for"""
GENERATED = SpecialForm[Expr, tuple[str, ...], str, str]("generated")
"""macro, tokens, name, the token before it: the type that the invocation defines"""
METAVARIABLE = SpecialForm[str]("metavariable")
"""name: a `$name` in a rule's body. It has no value until an argument takes its place."""
ARGUMENT = SpecialForm[Expr, Symbol]("argument")
"""argument, its scope: made while resolving, to take the place of a metavariable"""
NAMED_ARGUMENT = SpecialForm[Expr, Symbol]("named_argument")
"""the same, where the metavariable is used as a name"""
