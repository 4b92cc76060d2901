"""The values of variables, parameters and fields, from the places that set them."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from tree_sitter import Node as SyntaxNode

from synapses.frameworks.engine.callers import callers_of
from synapses.frameworks.engine.rulebook import FUNCTION
from synapses.frameworks.engine.source import Binding
from synapses.frameworks.engine.syntax import Form, contains, syntax_of, text_of
from synapses.frameworks.engine.values import (
    NOTHING,
    Definition,
    Entries,
    Expression,
    Frame,
    Instance,
    Items,
    Library,
    Operand,
    Parameter,
    Text,
    Value,
    distinct,
    hole,
)
from synapses.model.graph import CALLABLE_KINDS, DATA_KINDS, TYPE_KINDS, Node

if TYPE_CHECKING:
    from synapses.frameworks.engine.evaluator import Evaluator


class Variables:
    def __init__(self, evaluator: "Evaluator") -> None:
        self._evaluator = evaluator
        self._code = evaluator.code
        self._defined: dict[int, list[Value]] = {}

    def local(self, name: Expression, word: str = "") -> list[Value] | None:
        """None if no function around the name, nor its file, declares it. A `word` is read as if it stood there."""
        source, word = name.source, word or text_of(name.node)
        for scope in (*source.syntax.around(name.node, Form.FUNCTION), source.root):
            if bindings := source.variable(word, scope):
                return self._after(bindings, name, word, name.node)
        for owner in source.syntax.around(name.node, Form.CLASS):
            # The parameters of a primary constructor hold throughout the class.
            for parameter in source.syntax.parameters(owner):
                if text_of(source.syntax.part(parameter, "target")) == word:
                    return self._argument(name.at(parameter), name.at(owner), word)
        return None

    def is_set_again(self, name: Expression, meant: Value) -> bool:
        """Whether its module reads the variable here, on the way to giving it another value."""
        source = name.source
        if not isinstance(meant, Definition) or meant.node.kind not in DATA_KINDS or meant.node.file != source.path:
            return False
        if any(source.syntax.around(name.node, Form.FUNCTION, Form.CLASS)):
            return False
        bindings = source.variable(meant.node.name, source.root)
        later = [one for one in bindings if one.node.end_byte >= name.node.end_byte]
        return any(one.form in (Form.DECLARATION, Form.ASSIGNMENT) and not one.function for one in later)

    def is_given(self, name: Expression) -> bool:
        """Whether it is an optional parameter for which the chosen caller passes something that is not plainly null."""
        function = next(name.source.syntax.around(name.node, Form.FUNCTION), None)
        frame = name.frames.get(name.at(function).key) if function and name.form is Form.NAME else None
        bindings = name.source.variable(text_of(name.node), function) if function and frame and frame.call else []
        is_optional = len(bindings) == 1 and bindings[0].form is Form.PARAMETER and bindings[0].default is not None
        return is_optional and not any(value in (NOTHING, Text("")) for value in self._evaluator.values(name))

    def defined(self, variable: Node) -> list[Value]:
        """What a variable or a field of the graph holds when its module has run."""
        if variable.id not in self._defined:
            self._defined[variable.id] = []
            self._defined[variable.id] = self._find_defined(variable)
        return self._defined[variable.id]

    def member(self, owner: Instance | Definition, name: str) -> list[Value]:
        evaluator, node = self._evaluator, owner.of if isinstance(owner, Instance) else owner.node
        if node.kind in CALLABLE_KINDS:
            return [Library(evaluator.rulebook.usual_name(f"{FUNCTION}.{name}"), None, owner)]
        meant = self._code.member(node, name)
        first = next(iter(meant), None)
        if node.kind not in TYPE_KINDS:
            exported = self.exported(owner) if not meant else []
            return evaluator.followed(meant) or [one for held in exported for one in evaluator.member(held, name)]
        if isinstance(first, Definition) and first.node.kind not in DATA_KINDS:
            is_getter = first.node.kind == "method" and self._code.is_property(first.node)
            method = Definition(first.node, owner)
            return evaluator.calls.returned(method, None) if is_getter else [method]
        lineage = self._code.lineage(node)
        for ancestor in lineage if isinstance(first, Definition) else ():
            if isinstance(ancestor, Node) and (found := self._field(owner, ancestor, name)):
                # What a constructor is given is best known by its type.
                is_given = all(isinstance(value, Parameter) for value in found)
                typed = (
                    evaluator.followed(self._code.type_of(first.node))
                    if is_given and isinstance(first, Definition)
                    else []
                )
                return [value for value in typed if isinstance(value, Instance) or self._is_known(value)] or found
        if isinstance(first, Definition):
            typed = evaluator.followed(self._code.type_of(first.node))
            is_set_outside = any(map(self._is_known, typed)) and syntax_of(node.language).sets_fields_outside
            made = self._made(self._code.assigned_to(first.node)) if is_set_outside else []
            return made or typed
        inherited = evaluator.libraries([Library(f"{base}.{name}") for base in lineage if isinstance(base, str)])
        return [Library(one.name, None, owner) for one in inherited[:1]]

    def exported(self, module: Value) -> list[Value]:
        """The value that a module as a whole stands for."""
        is_file = isinstance(module, Definition) and module.node.kind == "file"
        source = self._code.source(module.node.file) if is_file and isinstance(module, Definition) else None
        value = source and source.exported_value
        return self._evaluator.values(Expression(source, value, {})) if source and value else []

    def receiver_around(self, expression: Expression) -> list[Value]:
        """`self` or `this`."""
        for node in expression.source.syntax.around(expression.node, Form.FUNCTION, Form.CLASS, Form.MAPPING):
            holder = expression.at(node)
            frame = expression.frames.get(holder.key) if holder.form is Form.FUNCTION else None
            given = self._evaluator.values(frame.receiver) if frame else []
            if objects := [value for value in given if isinstance(value, Instance | Definition | Entries)]:
                return [*objects]
            if holder.form is Form.CLASS:
                owner = self._code.definition_of(holder)
                return [Instance(owner)] if owner else []
        return []

    def _made(self, expressions: Iterable[Expression], passes: int = 3) -> list[Value]:
        """The objects of a library among their values, also those that a constructor is given."""
        found: list[Value] = []
        for expression in expressions:
            for value in self._evaluator.values(expression):
                if isinstance(value, Parameter) and passes:
                    callers = callers_of(self._evaluator, value, expression)
                    found += self._made([expression.with_frames(frames) for _, frames in callers], passes - 1)
                elif isinstance(value, Library) and value.maker and self._is_known(value):
                    found.append(value)
        return distinct(found)

    def _is_known(self, value: Value) -> bool:
        return isinstance(value, Library) and self._evaluator.rulebook.knows(value.name)

    def _find_defined(self, variable: Node) -> list[Value]:
        parent = self._code.graph.node(variable.parent)
        if parent.kind in TYPE_KINDS:
            return self.member(Instance(parent), variable.name)
        source = self._code.source(variable.file)
        bindings = source.variable(variable.name, source.root) if source else []
        found = self._after(bindings, Expression(source, source.root, {}), variable.name) if source else []
        if not bindings and (declaration := self._code.syntax_of(variable)):
            found = self._evaluator.values(declaration.part("value"))
        return found or self._evaluator.followed(self._code.type_of(variable))

    def _field(self, owner: Instance | Definition, ancestor: Node, name: str) -> list[Value]:
        body = self._code.syntax_of(ancestor)
        if body is None:
            return []
        bindings = body.source.field(name, body.node)
        maker = owner.maker if isinstance(owner, Instance) else None
        is_made_as_this = isinstance(owner, Instance) and owner.of.id == ancestor.id
        frames = {}
        for function in filter(None, (binding.function for binding in bindings)):
            is_constructor = text_of(body.source.syntax.name_of_definition(function)) == body.source.syntax.constructor
            if maker or not is_made_as_this:
                frames[body.at(function).key] = Frame(maker if is_constructor and is_made_as_this else None, owner)
        return self._after(bindings, Expression(body.source, body.node, frames), name)

    def _after(
        self, bindings: Sequence[Binding], context: Expression, name: str, use: SyntaxNode | None = None
    ) -> list[Value]:
        """What the variable holds at `use`, or at the end. A binding that may not run adds an alternative."""
        evaluator, syntax = self._evaluator, context.source.syntax
        function = use and next(syntax.around(use, Form.FUNCTION), None)
        held: list[Value] = []
        is_unknown = False
        for binding in bindings:
            statement = context.at(binding.node)
            value = statement.part("value")
            end = value.node.end_byte if value and binding.form is Form.EACH else binding.node.end_byte
            if use and binding.function == function and end > use.start_byte and not self._is_early(binding):
                continue
            runs = self._runs(binding, context, use)
            if runs is False or (value is None and binding.form is Form.DECLARATION):
                continue
            if binding.form is Form.CALL:
                added = evaluator.items(statement.arguments()[0][-1:], 1)
                held = [Items((*(item for one in held if isinstance(one, Items) for item in one.items), *added))]
                continue
            new = evaluator.added(held, value, name) if value and binding.form is Form.ADDITION else None
            new = self._given(binding, statement, name) if new is None else new
            grows = bool(new) and isinstance(new[0], Items) and binding.form is Form.ADDITION
            held, is_unknown = (new, not new) if runs or grows else (distinct([*held, *new]), is_unknown or not new)
        return [*held, Text(hole(name))] if is_unknown and any(isinstance(one, Text) for one in held) else held

    def _is_early(self, binding: Binding) -> bool:
        """Whether it holds above the place where it is written, as in a comprehension."""
        return binding.form in (Form.PARAMETER, Form.IMPORT, Form.FUNCTION) or (
            binding.form is Form.EACH and binding.node.child_by_field_name("body") is None
        )

    def _runs(self, binding: Binding, context: Expression, use: SyntaxNode | None) -> bool | None:
        """Whether a binding runs on the way to the use. None if it may."""
        runs: bool | None = True
        syntax = context.source.syntax
        for node in syntax.around(binding.node, Form.IF, Form.BRANCH, Form.EACH, Form.FUNCTION):
            if use and contains(node, use):
                break
            around = context.at(node)
            if around.form is Form.FUNCTION:
                is_constructor = text_of(syntax.name_of_definition(node)) == syntax.constructor
                return runs if is_constructor or binding.form is Form.PARAMETER else None
            truth = self._evaluator.truth(around.part("condition"))
            then = around.part("then")
            if truth is None or then is None:
                runs = None
            elif truth != contains(then.node, binding.node):
                return False
        return runs

    def _given(self, binding: Binding, statement: Expression, name: str) -> list[Value]:
        evaluator = self._evaluator
        if binding.form is Form.IMPORT:
            return self._imported(statement)
        if binding.form is Form.PARAMETER:
            assert binding.function
            found = self._argument(statement, statement.at(binding.function), name)
            if found and isinstance(found[0], Parameter) and found[0].name == name:
                return found
        elif binding.form is Form.EACH:
            found = self._elements(statement.part("value"))
            if statement.source.syntax.counts_in_loops and binding.keys == (1,):
                return found
        else:
            found = evaluator.values(statement if binding.form is Form.FUNCTION else statement.part("value"))
        for key in binding.keys:
            found = distinct(member for value in found for member in evaluator.member(value, str(key)))
        if binding.default and NOTHING in found:
            return [*(value for value in found if value != NOTHING), *evaluator.values(statement.at(binding.default))]
        return found

    def _imported(self, name: Expression) -> list[Value]:
        """For the imports that the resolver does not lead a use to: one in a function, or of a module's own value."""
        source, original = name.source, name.node.prev_named_sibling or name.node
        if meant := self._code.meaning_at(source, name.node) or self._code.meaning_at(source, original):
            return self._evaluator.followed(meant)
        specifier = source.syntax.part(next(source.syntax.around(name.node, Form.IMPORT)), "source")
        modules = self._code.meaning_at(source, specifier) if specifier else None
        return [value for module in modules or () for value in self.exported(module)]

    def _elements(self, iterable: Operand | None) -> list[Value]:
        values = self._evaluator.values(iterable)
        items = [item for one in values if isinstance(one, Items) for item in one.items]
        return self._evaluator.each([*items, *(one for one in values if isinstance(one, Parameter))])

    def _argument(self, parameter: Expression, function: Expression, name: str) -> list[Value]:
        frame = parameter.frames.get(function.key)
        listed = parameter.source.syntax.parameters(function.node)
        position = listed.index(parameter.node) if parameter.node in listed else -1
        if frame is None or frame.call is None:
            unbound = Parameter(function.with_frames({}), name, parameter.with_frames({}).part("type"))
            return self._injected(parameter) or self._from_library(function, position) or [unbound]
        if parameter.source.syntax.is_extended(parameter.node):
            return self._evaluator.values(frame.call.receiver())
        positional, keywords = frame.call.arguments()
        target = parameter.part("target") or parameter
        if target.form is Form.SPREAD or parameter.node.type in parameter.source.syntax.rest_parameters:
            is_by_keyword = text_of(target.node).startswith("**")
            return [Entries(dict(keywords)) if is_by_keyword else Items(tuple(positional[position:]))]
        if name in keywords:
            return self._evaluator.values(keywords[name])
        if any(argument.form is Form.SPREAD for argument in positional[: position + 1]):
            return []
        if not 0 <= position < len(positional):
            return [NOTHING]
        # An argument of which nothing is known is still something, unlike one that was left out.
        return self._evaluator.values(positional[position])

    def _injected(self, parameter: Expression) -> list[Value]:
        """What a decorator of the parameter asks a container for, or what the test fixture of its name gives."""
        if parameter.form is Form.NAME:
            named = self._code.meaning_at(parameter.source, parameter.node) or ()
            fixtures = [one for one in named if isinstance(one, Definition) and one.node.kind in CALLABLE_KINDS]
            return [value for fixture in fixtures for value in self._evaluator.calls.returned(fixture, None)]
        decorators = (
            map(parameter.at, parameter.source.syntax.decorators(parameter.node))
            if parameter.form is Form.PARAMETER
            else ()
        )
        uses = [use for decorator in decorators for use in self._evaluator.calls.uses(decorator) if use.has("injects")]
        return [Library(use.rule.fields["injects"], use.expression) for use in uses]

    def _from_library(self, function: Expression, position: int) -> list[Value]:
        """What a callback is given: each item of a list, or the router of a group."""
        call = next(function.source.syntax.around(function.node, Form.CALL, Form.FUNCTION), None)
        if position or call is None or function.source.syntax.form(call) is not Form.CALL:
            return []
        caller = function.at(call)
        if function not in caller.arguments()[0]:
            return []
        if function.source.syntax.methods.get(caller.last_name) == "each":
            return self._elements(caller.receiver())
        return self._evaluator.calls.passed_to_callback(caller)
