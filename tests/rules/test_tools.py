"""The `validate` and `rules` tools."""

import pytest

from synapses.model.errors import UserError
from synapses.workspace.workspace import Workspace

BAN = {"forbidden_edge": {"from_file_pattern": "app/web/**", "to_file_pattern": "app/db/**"}}
BAD = "import app.db.store\n"


def places(items):
    return [f"{item['file']}:{item['line']}" for item in items]


def test_new_violations_come_before_committed_ones(shop):
    shop.rules(BAN)
    shop.write({"app/web/a_old.py": BAD}).commit()
    shop.write({"app/web/a_old.py": "import os\n" + BAD, "app/web/new.py": BAD})
    markdown, data = shop.tool("validate")
    assert (places(data["new"]), places(data["existing"])) == (["app/web/new.py:1"], ["app/web/a_old.py:2"])
    assert markdown.index("new.py") < markdown.index("a_old.py")


def test_proposed_edits_are_checked_and_not_written(shop):
    shop.rules(BAN)
    edits = [{"file": "app/web/new.py", "content": BAD}, {"file": "synapses.json", "content": "{}"}]
    assert places(shop.tool("validate", edits=edits)[1]["new"]) == ["app/web/new.py:1"]
    assert not (shop.project.root / "app/web/new.py").exists()
    assert shop.sites() == []


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("def keep():\n    pass\n", [1, 4]),
        (None, [1, 4]),
        ("def save():\n    return 1\n", []),
        ("from lib import save\n", []),
    ],
)
def test_references_left_dangling(shop, content, expected):
    shop.project.commit()
    proposed = shop.tool("validate", edits=[{"file": "app/db/store.py", "content": content}])[1]
    shop.write({"app/db/store.py": content})
    for data in (proposed, shop.tool("validate")[1]):
        assert sorted(set(places(data["dangling"]))) == [f"app/services/orders.py:{line}" for line in expected]


def test_a_rename_dangles_only_where_it_was_forgotten(shop):
    shop.write({"m.py": "def old(): pass\ndef a(): old()\ndef b(): old()\n"})
    edits = [{"file": "m.py", "content": "\ndef new(): pass\ndef a(): new()\ndef b(): return old()\n"}]
    assert places(shop.tool("validate", edits=edits)[1]["dangling"]) == ["m.py:4"]


@pytest.mark.parametrize("file", ["../outside.py", "app", "", "a\0.py"])
def test_an_edit_must_name_a_file_of_the_project(shop, file):
    with pytest.raises(UserError, match="not the path of a file"):
        shop.tool("validate", edits=[{"file": file, "content": ""}])


def test_a_dynamic_rule_outlives_the_server_until_it_is_removed(shop):
    shop.write({"app/web/x.py": BAD})
    assert "1 violation" in shop.tool("rules", action="add", rule={"id": "mine"} | BAN)[0]
    other = Workspace(shop.project.root)
    assert [(rule.id, author) for rule, author in other.rules.active()] == [("mine", "agent")]
    other.close()
    assert "added by agent" in shop.tool("rules")[0]
    shop.tool("rules", action="remove", id="mine")
    assert shop.sites() == []


def test_an_agent_cannot_remove_or_weaken_a_rule_of_the_file(shop):
    shop.write({"app/web/x.py": BAD})
    shop.tool("rules", action="add", rule={"id": "r", "severity": "info"} | BAN)
    shop.rules(BAN)
    for arguments in ({"action": "remove", "id": "r"}, {"action": "add", "rule": {"id": "r", "acyclic": "x"}}):
        with pytest.raises(UserError, match="cannot be changed or removed"):
            shop.tool("rules", **arguments)
    assert [violation.severity for violation in shop.report().violations] == ["error"]


def test_a_bad_dynamic_rule_is_refused_with_a_suggestion(shop):
    with pytest.raises(UserError, match='Did you mean "layers"'):
        shop.tool("rules", action="add", rule={"id": "x", "layer": ["a", "b"]})


def test_the_log_follows_saved_files_only(shop):
    shop.rules(BAN)
    shop.write({"app/web/x.py": BAD})
    shop.project.workspace.index.set_buffer("app/web/views.py", BAD)
    (entry,) = shop.tool("rules", action="log")[1]
    assert (entry["file"], entry["fixed_at"]) == ("app/web/x.py", None)
    shop.write({"app/web/x.py": ""})
    (fixed,) = shop.tool("rules", action="log")[1]
    assert fixed["fixed_at"] >= fixed["first_seen"] == entry["first_seen"]


def test_the_last_good_rules_apply_while_the_file_is_broken(shop):
    shop.rules(BAN)
    shop.write({"app/web/x.py": BAD})
    assert shop.sites() == ["app/web/x.py:1"]
    shop.write({"synapses.json": '{"rules": [\n{"id" "r"}]}'})
    assert shop.sites() == ["app/web/x.py:1"]
    assert "synapses.json:2" in shop.tool("validate")[0]


def test_context_lists_the_rules_that_bind_its_target(shop):
    shop.rules({"id": "no-db-in-web"} | BAN, {"id": "elsewhere", "acyclic": "app/db/*"})
    markdown = shop.tool("get_context", target="buy")[0]
    assert "no-db-in-web" in markdown
    assert "elsewhere" not in markdown


def test_a_dropped_re_export_dangles(shop):
    shop.write({"app/db/__init__.py": "from .store import save\n", "m.py": "from app.db import save\n"})
    assert places(shop.tool("validate", edits=[{"file": "app/db/__init__.py", "content": ""}])[1]["dangling"]) == [
        "m.py:1"
    ]
