import json

import pytest

from support.ollama_stand_in import StandIn

SHOP = {
    "shop/cart.py": '''
        from shop.tax import add_tax


        class Cart:
            def total(self, prices):
                """Sum the prices of the items, with tax."""
                return add_tax(sum(prices))


        def quote(price):
            return add_tax(price)
    ''',
    "shop/tax.py": """
        def add_tax(amount):
            return amount * 1.2
    """,
    "shop/mail.py": '''
        def send_receipt(address, order):
            """Email the receipt to the customer."""
            print(address, order)
    ''',
}


@pytest.fixture
def shop(project):
    return project.write(SHOP)


@pytest.fixture
def switch_on(synapses_home):
    """It takes the address, so that no test can reach an Ollama that it did not start."""

    def write(url, docs=None, **settings):
        brain = {"enabled": True, "ollama_url": url, "model": "writer", "embedding_model": "embedder"} | settings
        draft = synapses_home / "draft.json"
        draft.write_text(json.dumps({"brain": brain, "docs": docs or {}}))
        draft.replace(synapses_home / "settings.json")

    return write


@pytest.fixture
def stand_in(request, switch_on, monkeypatch):
    monkeypatch.setattr("synapses.brain.worker.SETTLE_SECONDS", 0.01)
    # A loaded machine must not make a healthy stand-in look slow, or pause the work.
    monkeypatch.setattr("synapses.brain.query_embedder.QUICK_SECONDS", 5)
    monkeypatch.setattr("synapses.brain.health.MIN_FREE_BYTES", 0)
    server = StandIn(getattr(request, "param", None))
    switch_on(server.url)
    yield server
    server.close()
