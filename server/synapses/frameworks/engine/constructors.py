"""Follows the arguments of a project's class up through its constructors, to the library's class that it extends."""

from synapses.frameworks.engine.code import Code
from synapses.frameworks.engine.syntax import Form
from synapses.frameworks.engine.values import Expression, Frame
from synapses.model.graph import Node


def call_of_library_constructor(code: Code, owner: Node, maker: Expression) -> Expression | None:
    """`maker` itself if no class of the project has a constructor. None if one of those calls no other."""
    name, call = maker.source.syntax.constructor, maker
    ancestors = [one for one in code.lineage(owner) if isinstance(one, Node)]
    for node in (child for ancestor in ancestors for child in code.children(ancestor) if child.name == name):
        function = code.syntax_of(node)
        if function is None:
            return None
        source, inside = function.source, function.with_frames({function.key: Frame(call, None)})
        words = [one for word in (name, "super") for one in source.occurrences(word, function.node)]
        named = (inside.at(source.syntax.expression_named_by(word)) for word in words)
        following = next((one for one in named if one.form is Form.CALL), None)
        if following is None:
            return None
        call = following
    return call
