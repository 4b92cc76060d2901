import pytest

from support.project import Project

SHOP = {
    "shop/__init__.py": "",
    "shop/cart.py": '''
        class Cart:
            def total(self):
                """The price of everything in it."""
                return 42
        ''',
    "shop/checkout.py": """
        from shop.cart import Cart

        def pay(cart: Cart):
            return cart.total()
        """,
}


@pytest.fixture
def shop(project):
    return project.write(SHOP)


@pytest.fixture
def library(tmp_path):
    return Project(tmp_path / "library").write({"shelf.py": "def lend_book():\n    pass\n"})


@pytest.fixture
def start():
    """Starts a server from support/servers.py, and kills it after the test."""
    started = []

    def start(kind, *arguments, **options):
        started.append(kind(*arguments, **options))
        return started[-1]

    yield start
    for server in started:
        server.kill()
