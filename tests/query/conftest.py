import pytest

from support.project import Project
from synapses.project.caller import Caller
from synapses.workspace.catalog import tool_named
from synapses.workspace.conversion import structure

SHOP = {
    "shop/__init__.py": "from shop.cart import Cart\n",
    "shop/money.py": '''
        TAX_RATE = 0.2


        def round_price(amount):
            """Rounds to whole cents."""
            if amount < 0:
                raise ValueError("a price cannot be negative")
            return round(amount, 2)


        def with_tax(amount):
            return round_price(amount * (1 + TAX_RATE))
        ''',
    "shop/cart.py": '''
        from shop.money import round_price, with_tax


        class Cart:
            """What a customer has chosen."""

            def __init__(self):
                self.prices = []

            def add(self, price):
                self.prices.append(price)

            def total(self):
                """The sum to pay."""
                log("cart_totalled")
                return with_tax(sum(self.prices))

            def describe(self):
                return f"{self.total()} to pay"


        class GiftCart(Cart):
            def total(self):
                return round_price(super().total() / 2)


        class EmptyCart(Cart):
            def total(self):
                return 0


        def log(event):
            print(event)
        ''',
    "shop/payments/gateway.py": """
        class Gateway:
            def charge_card(self, amount):
                raise NotImplementedError


        class Stripe(Gateway):
            def charge_card(self, amount):
                return sendHTTPRequest(amount)


        def sendHTTPRequest(payload):
            return payload
        """,
    "shop/web/checkout.py": """
        from shop.cart import Cart
        from shop.payments.gateway import Gateway


        def checkout(cart: Cart, gateway: Gateway):
            try:
                return gateway.charge_card(
                    cart.total(),
                )
            except ValueError:
                return apologise()


        def apologise():
            return "sorry"


        def handle_request(gateway: Gateway):
            return checkout(Cart(), gateway)


        def preview(anything):
            return anything.total()
        """,
    "shop/web/reports.py": """
        def count_events(events):
            return events.count("cart_totalled")
        """,
    "tests/test_cart.py": """
        from shop.cart import Cart
        from shop.web.checkout import handle_request


        def test_total():
            assert Cart().total() == 0


        def test_request():
            assert handle_request(None)
        """,
    "settings.yaml": "database:\n  password: hunter2\n",
}


def asker(project):
    def ask(tool, **arguments):
        return tool_named(tool).run(project.workspace, Caller("test"), structure(tool_named(tool), arguments))

    project.answer = ask
    project.ask = lambda tool, **arguments: ask(tool, **arguments).markdown
    return project


@pytest.fixture
def empty(project):
    return asker(project)


@pytest.fixture
def own_shop(empty):
    """For tests that change the code."""
    return empty.write(SHOP).commit()


@pytest.fixture(scope="module")
def shared_shop(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SYNAPSES_HOME", str(tmp_path_factory.mktemp("home")))
        made = asker(Project(tmp_path_factory.mktemp("shared") / "shop")).write(SHOP).commit()
        made.ask("search", query="cart")
    yield made
    made.close()


@pytest.fixture
def shop(shared_shop):
    return shared_shop
