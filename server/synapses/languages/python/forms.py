"""The special forms of Python."""

from synapses.model.forms import Expr, Exprs, SpecialForm

CONTAINER = SpecialForm[str, Exprs]("container")
"""library type, a value for each of its type arguments"""
FIXTURE = SpecialForm[str]("fixture")
"""name: the pytest fixture"""
PROVIDED = SpecialForm[Expr]("provided")
"""result of a fixture: what a test receives"""
DEFAULT = SpecialForm[Expr]("default")
"""default value: what it tells of the parameter"""
INHERITED = SpecialForm[Expr, str, str]("inherited")
"""`super()`, method, parameter: that parameter of the overridden method"""
NARROW = SpecialForm[Expr, Expr, bool]("narrow")
"""value, an instance of the tested type, whether the test held: what is left of the value"""
ASSIGN = SpecialForm[Expr, Expr]("assign")
"""value, declared value: the first, unless the declaration tells more"""
OPERATOR = SpecialForm[Expr, str, Expr]("operator")
"""left, method, right: the result"""
INDEX = SpecialForm[Expr, Exprs]("index")
"""collection, keys: the value of `collection[keys]`"""
DOTTED = SpecialForm[str]("dotted")
"""a path in a string, such as `shop.tasks.train`: the definition"""
MODEL_NAMED = SpecialForm[str]("model_named")
"""`Order` or `shop.Order`: that model"""
ROWS = SpecialForm[Expr, bool]("rows")
"""model or query, whether there are many: a query of its rows, or one row"""
RELATED = SpecialForm[Expr, Expr, str]("related")
"""the call that makes a field, a model, `one`, `many` or `either`: what the field holds in a row"""
MANAGER = SpecialForm[Expr, Expr]("manager")
"""manager, a row of its model: the manager, as a query of such rows too"""
USER = SpecialForm[Expr]("user")
"""a request's user, if there is one: what is known of it, or else a row of Django's user model"""
DECLARED_IN = SpecialForm[Expr, str]("declared_in")
"""serializer or form, name: the field that it declares itself"""
BEHIND_FIELD = SpecialForm[Expr, str, Expr]("behind_field")
"""serializer or form, name, the model's field: that field, unless the one declared has its value from elsewhere"""
FIELD = SpecialForm[Expr, tuple[str, ...]]("field")
"""model, row or query; the steps of a look-up: the field that they lead to"""
