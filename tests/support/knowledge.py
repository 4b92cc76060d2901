"""Calls the tools as an adapter does, and a small project for them to know about."""

from synapses.workspace import context, coordination, memory, search, sessions, tasks
from synapses.workspace.conversion import structure, unstructure
from synapses.workspace.operation import Answer, Caller

_OPERATIONS = {
    operation.name: operation
    for module in (context, coordination, memory, search, sessions, tasks)
    for operation in module.OPERATIONS
}

CART = """\
from shop.prices import round_price


class Cart:
    def total(self, items):
        gross = sum(item.price * item.count for item in items)
        discount = gross * self.rebate if self.member else 0
        return round_price(gross - discount)

    def is_empty(self):
        return not self.items
"""
PRICES = "def round_price(amount):\n    return round(amount + 0.001, 2)\n"
SHOP = {
    "shop/__init__.py": "",
    "shop/cart.py": CART,
    "shop/prices.py": PRICES,
    "shop/mail.py": "def send_receipt(address):\n    print(address)\n",
    "tests/test_cart.py": "from shop.cart import Cart\n\n\ndef test_total():\n    assert Cart().total([]) == 0\n",
}


class Client:
    def __init__(self, workspace, name="cline"):
        self.workspace = workspace
        self.caller = Caller(name)

    def __call__(self, tool, **arguments):
        operation = _OPERATIONS[tool]
        answer = operation.run(self.workspace, self.caller, structure(operation, arguments))
        self.workspace.knowledge.record_request(self.caller, tool, arguments)
        return Answer(answer.markdown, unstructure(answer.data))

    def save(self, content, *anchors, **more):
        return self("memory", action="save", content=content, anchors=list(anchors), **more).data["id"]

    def read(self, number):
        return self("memory", action="read", id=number).data

    def found(self, query, **more):
        return [record["id"] for record in self("memory", action="search", query=query, **more).data["records"]]

    def context(self, target, intent="modify"):
        return self("get_context", target=target, intent=intent).markdown

    def claim(self, agent, scope, **more):
        return self("coordinate", action="claim", agent_id=agent, scope=scope, **more).data
