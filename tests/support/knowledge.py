"""Calls the tools as an adapter does, and a small project for them to know about."""

from click.testing import CliRunner

from synapses.cli.main import synapses
from synapses.knowledge.operations import coordination, memory, sessions, tasks
from synapses.project.caller import Caller
from synapses.workspace import context, search
from synapses.workspace.conversion import structure, unstructure
from synapses.workspace.operation import Answer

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


def run(project, command, *arguments, status=0):
    result = CliRunner().invoke(synapses, ["knowledge", command, "--root", str(project.root), *map(str, arguments)])
    assert result.exit_code == status, result.output
    return result.output


def fill(ask):
    """Puts something into every table of SHOP's knowledge. The stored fixtures are made with it."""
    ask("session_init")
    number = ask.save("Members get a discount", "Cart.total", tags=["pricing"])
    ask("memory", action="edit", id=number, content="Members get a rebate 🐍\nof a tenth")
    ask("tasks", action="create_plan", title="Tax", tasks=[{"title": "Add"}, {"title": "Show", "depends_on": [1]}])
    ask("annotate", target="Cart.total", link_to="send_receipt")
    ask("memory", action="forget", id=ask.save("Wrong", kind="gap"))
    ask("memory", action="reset_patterns")
    ask("search", query="kubernetes")
    ask("end_session")
    ask.claim("ann", "shop/mail.py")
    with ask.workspace.knowledge.database.writing() as connection:
        connection.execute("""
            INSERT INTO edge_evidence VALUES ('modify', 'CALLS', 4, 1, 1);
            INSERT INTO dynamic_rules VALUES ('no-cycles', '{"id": "no-cycles", "acyclic": "shop/*"}', 'ann', 1);
            INSERT INTO violation_log VALUES (1, '.', 'no-cycles', 'shop/cart.py', 'shop', 'A cycle', 1, 2)""")
