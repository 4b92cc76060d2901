import pytest

FILES = {
    "shop/__init__.py": "",
    "shop/money.py": """
        def tax(amount, rate=0.2):
            return amount

        def open(name):
            return name
    """,
    "shop/cart.py": """
        from abc import ABC, abstractmethod
        from library import Model, task

        class Store(ABC):
            @abstractmethod
            def keep(self, item): ...

        class Shelf(Store):
            def keep(self, item): ...

        class Cart:
            def __init__(self, owner):
                self.items = []

            def subtotal(self):
                return 1

        class Order(Model):
            def shipping_address(self):
                return self.street

            def save(self):
                super().save()

        @task
        def remind(cart): ...

        class Loose:
            def __getattr__(self, name): ...
    """,
    "shop/items.py": """
        from dataclasses import dataclass, field
        from typing import ClassVar, NamedTuple

        @dataclass(frozen=True)
        class Item:
            count: ClassVar[int]
            name: str
            tags: list[str] = field(
                default_factory=list,
            )

        @dataclass
        class Gift(Item):
            note: str = ""

        class Size(NamedTuple):
            width: int

        gift, size = Gift("pen", note="hi"), Size(1)
    """,
    "app.py": """
        from shop import money
        from shop.cart import Cart, Loose, Order, Shelf, remind
        from shop.money import tax

        def buy(order: Order, numbers):
            cart = Cart("me")
            tax(cart.subtotal())
            money.tax(1, rate=2)
            tax(*numbers)
            order.shipping_address()
            order.save()
            remind(cart)
            Shelf()
            pass
    """,
}
MONEY, CART, ITEMS = "shop/money.py", "shop/cart.py", "shop/items.py"


def written(code):
    return [("app.py", "    pass", f"    {code}")]


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([(MONEY, "amount,", "amount, country,")], ["app.py:7 tax needs country", "app.py:8 tax needs country"]),
        ([(MONEY, "rate=0.2", "rates=0.2")], ["app.py:8 tax has no parameter rate; did you mean rates?"]),
        ([(MONEY, "rate=0.2", "rate=0.2, *, country")], ["app.py:7 tax needs country", "app.py:8 tax needs country"]),
        ([(CART, "self, owner", "self")], ["app.py:6 Cart takes 0 arguments, not 1"]),
        ([(ITEMS, "name: str", "name: str; price: int")], [f"{ITEMS}:19 Gift needs price"]),
        ([(ITEMS, "note: str", "notes: str")], [f"{ITEMS}:19 Gift has no parameter note; did you mean notes?"]),
        ([(ITEMS, "width: int", "width: int; height: int")], [f"{ITEMS}:19 Size needs height"]),
        ([(ITEMS, "Size(1)", "Item('pen').tag")], [f"{ITEMS}:19 Item has no tag; did you mean tags?"]),
        (written("Shelf(1)"), ["app.py:14 Shelf takes 0 arguments, not 1"]),
        (written("tax(1, amount=2)"), ["app.py:14 tax is given amount twice"]),
        (written("tax(*numbers, rat=2)"), ["app.py:14 tax has no parameter rat; did you mean rate?"]),
        (written("cart.sub_total()"), ["app.py:14 Cart has no sub_total; did you mean subtotal?"]),
        (written("cart.empty()"), ["app.py:14 Cart has no empty"]),
        (written("money.taxes(1)"), ["app.py:14 shop/money.py has no taxes; did you mean tax?"]),
        (written("discount(1)"), ["app.py:14 discount is not defined"]),
        (written("from shop.prices import table"), ["app.py:14 shop.prices is not in the project"]),
        (
            written("order.shipping_adress()"),
            ["app.py:14 Order has no shipping_adress; did you mean shipping_address?"],
        ),
        (
            [(CART, "def shipping_address", "def destination")],
            ["app.py:10 Order.shipping_address was renamed to destination"],
        ),
        (
            [(CART, "def subtotal(self):\n        return 1", "")],
            ["app.py:7 Cart.subtotal was removed from shop/cart.py"],
        ),
        (
            [(MONEY, "x = 1\n"), ("shop/tax.py", "def tax(amount, rate=0.2):\n    return amount\n")],
            [f"app.py:{line} tax was moved to shop/tax.py" for line in (3, 7, 8, 9)],
        ),
        (
            [(CART, "keep(self, item)", "keep(self, item, count)")],
            ["shop/cart.py:9 Shelf.keep no longer matches Store.keep(self, item, count)"],
        ),
        (
            [(CART, "class Shelf(Store):\n    def keep", "class Shelf(Store):\n    def hold")],
            ["app.py:13 Shelf does not implement Store.keep"],
        ),
        ([(MONEY, "rate=0.2):", "rate=0.2:")], ["shop/money.py:1 syntax error: invalid syntax"]),
        (written("  tax(1)"), ["app.py:14 syntax error: unexpected indent"]),
    ],
)
def test_what_is_reported(codebase, edits, expected):
    assert codebase.broken_by(*edits) == expected


@pytest.mark.parametrize(
    "edits",
    [
        [(MONEY, "rate=0.2", "rate=0.2, country=None")],
        [(MONEY, "amount, rate=0.2):\n    return amount", "*numbers, **options): ...")],
        [(CART, "remind(cart)", "remind(self, cart)")],
        [(CART, "    def save(self):\n        super().save()", "")],
        [(CART, "def save(self):", "def store(self):")],
        [(MONEY, "from library import tax\n")],
        [(ITEMS, "name: str", "name: str; seen: int = field(init=False)")],
        written("order.refresh_from_db(); Order(1)"),
        [("new.py", 'from typing import Annotated\nsize: Annotated[int, "How many there are."]\n')],
        [(CART, "self.items = []", "pass"), *written("cart.items = []; print(cart.items)")],
        written("Loose().anything()"),
        written("cart.note = 1; print(cart.note)"),
        written("setattr(cart, 'extra', 1); print(cart.extra)"),
        written("cart.missing()  # type: ignore"),
        written("if hasattr(cart, 'empty'): cart.empty()"),
        written("try: from shop import speedups\n    except ImportError: pass"),
        written("with numbers.raises(TypeError): tax()"),
        written("for _ in range(2):\n        if _: print(previous)\n        previous = 1"),
        written("print(__file__, cart.__dict__)"),
        [("mixin.py", "class ViewMixin:\n    def get(self):\n        return self.request\n")],
        [("new.py", "class A:\n    def f(x): ...\n    f = staticmethod(f)\nA().f(1)\n")],
        [("new.py", "def f[T](x: T) -> T:\n    return x\n")],
    ],
)
def test_what_is_not_certain(codebase, edits):
    assert codebase.broken_by(*edits) == []
