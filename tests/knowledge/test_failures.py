"""A failure must not read as "nothing"."""

from contextlib import closing

import apsw
import pytest

from support.knowledge import Client
from synapses.model.errors import UserError


def test_a_briefing_says_that_git_failed_and_does_not_remember_it(shop, ask, monkeypatch):
    ask.context("Cart")
    shop.write({"shop/mail.py": "x = 1\n"}).commit("Second").write({"shop/mail.py": "x = 2\n"})
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert "git is not on PATH" in ask("session_init").markdown
        assert "git is not on PATH" in ask("memory", action="patterns").markdown
    briefing = ask("session_init").markdown
    assert ("Second" in briefing, "Modified: `shop/mail.py`" in briefing, "Problems" in briefing) == (True, True, False)


def test_a_repository_with_no_commit_has_no_problem(project):
    assert "Problems" not in Client(project.write({"a.py": "x = 1\n"}).workspace)("session_init").markdown


def test_damage_to_the_anchors_alone_is_reported(shop, ask):
    ask.save("Members get a rebate", "Cart.total")
    database = shop.workspace.knowledge.database
    database.close()
    with closing(apsw.Connection(str(database.path))) as connection:
        page = connection.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'anchors'").get
        size = connection.pragma("page_size")
    with open(database.path, "rb+") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    assert "is damaged" in ask.context("Cart.total")
    with pytest.raises(UserError, match="is damaged"):
        ask("memory", action="list")
