import pytest

from support.knowledge import SHOP, Client


@pytest.fixture
def shop(project):
    return project.write(SHOP).commit("Open the shop")


@pytest.fixture
def ask(shop):
    return Client(shop.workspace)
