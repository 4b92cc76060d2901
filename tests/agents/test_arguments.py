"""What models really send, and what they are told when it cannot be used."""

import pytest

from synapses.model.errors import UserError
from synapses.workspace.catalog import tool_named
from synapses.workspace.conversion import structure


def test_quoted_values_nulls_and_lone_items_are_understood():
    context = structure(tool_named("get_context"), {"target": "Cart", "token_budget": "500", "intent": None})
    assert (context.token_budget, context.intent) == (500, "understand")
    for anchors in ("Cart", '["Cart"]', ["Cart"]):
        assert list(structure(tool_named("memory"), {"action": "save", "anchors": anchors}).anchors) == ["Cart"]


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("search", {"q": "cart"}, 'Unknown key "q". The choices are query, '),
        ("search", {"query": ["cart"]}, "`query`: Expected a string, not a list"),
        ("search", {"query": "cart", "limit": True}, "`limit`: Expected a whole number"),
        ("search", {"query": "cart", "limit": 2.5}, "`limit`: Expected a whole number"),
        ("search", {"query": "cart", "limit": 10**400}, "… is out of range"),
        ("search", {"query": "cart", "limit": "NaN"}, "`limit`: Expected a whole number, not NaN"),
        ("search", {"query": "cart", "mode": {}}, "`mode`: an object is not allowed here. The choices are hybrid, "),
        ("validate", {"edits": [{"content": ""}]}, '`edits[0]`: "file" is missing'),
        ("validate", {"edits": [{"file": [], "content": ""}]}, "`edits[0].file`: Expected a string"),
    ],
)
def test_refusals_name_the_argument(tool, arguments, advice):
    with pytest.raises(UserError) as refusal:
        structure(tool_named(tool), arguments)
    assert advice in str(refusal.value)
