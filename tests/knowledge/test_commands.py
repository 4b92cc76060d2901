import json
import re
from contextlib import closing

import pytest

from support.knowledge import SHOP, Client, fill, run
from support.project import Project
from synapses.knowledge.store.transfer import TABLES
from synapses.rules.store.tables import add_dynamic_rule, dynamic_rules


@pytest.fixture
def other(tmp_path):
    with closing(Project(tmp_path / "other").write(SHOP).commit("Another history")) as made:
        yield made


def test_export_then_import_loses_nothing(shop, ask, other, tmp_path):
    fill(ask)
    run(shop, "export", "-o", tmp_path / "backup.jsonl")
    exported = (tmp_path / "backup.jsonl").read_text(encoding="utf-8")
    with shop.workspace.knowledge.database.reading() as connection:
        tables = {name for (name,) in connection.execute("SELECT name FROM pragma_table_list WHERE strict")}
    assert {json.loads(line).get("table") for line in exported.split("\n")[1:-2]} == set(TABLES) == tables
    (tmp_path / "backup.jsonl").write_bytes(exported.replace("\n", "\r\n").encode("utf-16"))
    for added in (7, 0):
        assert f"added {added} records" in run(other, "import", tmp_path / "backup.jsonl")
        assert run(other, "export") == exported
    assert Client(other.workspace).found("rebate") == [1]
    assert str(tmp_path) not in run(shop, "export", "--shareable")


def test_import_merges_without_losing_either_side(shop, ask, other, tmp_path):
    theirs = Client(other.workspace)
    theirs.save("Their own")
    ask.save("Shared")
    run(shop, "export", "-o", tmp_path / "first.jsonl")
    run(other, "import", tmp_path / "first.jsonl")
    theirs("memory", action="edit", id=2, content="Edited there")
    ask("memory", action="edit", id=1, content="Edited here")
    run(shop, "export", "-o", tmp_path / "second.jsonl")
    run(other, "import", tmp_path / "second.jsonl")
    assert theirs.read(1)["content"] == "Their own"
    assert [version["content"] for version in theirs.read(2)["versions"]] == ["Shared", "Edited there", "Edited here"]


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda text: text[: text.rindex("{")], "cut short"),
        (lambda text: text.replace('"schema": 1', '"schema": 99'), "newer Synapses"),
        (lambda text: text.replace('"vouched": 1', '"vouched": "yes"'), "wrong type"),
        (lambda text: text.replace('"tags": ""', '"tags": 3'), "wrong type"),
        (lambda text: text.replace('"title"', '"name"'), "wrong fields"),
        (lambda text: "hello\n" + text, "Line 1"),
    ],
)
def test_a_bad_import_changes_nothing(shop, ask, other, tmp_path, spoil, complaint):
    ask.save("Members get a rebate", "Cart.total")
    (tmp_path / "bad.jsonl").write_text(spoil(run(shop, "export")), encoding="utf-8")
    assert complaint in run(other, "import", tmp_path / "bad.jsonl", status=2)
    assert json.loads(run(other, "list", "--json")) == []


def test_a_shareable_export_holds_records_only_as_they_are_now(shop, ask, other, tmp_path):
    ask.save("The token is CANARY", "send_receipt")
    ask("memory", action="edit", id=1, content="The token is in the vault", anchors=["Cart"])
    ask("memory", action="forget", id=ask.save("CANARY again"))
    ask("tasks", action="create_plan", title="Keys", tasks=[{"title": "Rotate CANARY"}])
    ask("tasks", action="update", id=3, status="in_progress")
    ask("end_session")
    ask("tasks", action="delete", id=4)
    run(shop, "export", "--shareable", "-o", tmp_path / "shared.jsonl")
    assert not re.search("CANARY|send_receipt", (tmp_path / "shared.jsonl").read_text(encoding="utf-8"))
    run(other, "import", tmp_path / "shared.jsonl")
    assert re.search("in the vault.*Cart", run(other, "list"))


def test_an_import_keeps_both_rules_of_one_id_and_erases_nothing(shop, ask, other, tmp_path):
    ask.save("Shared")
    for project, folder in ((shop, "shop/*"), (other, "tests/*")):
        with project.workspace.knowledge.database.writing() as connection:
            add_dynamic_rule(connection, "cycles", json.dumps({"id": "cycles", "acyclic": folder}), "ann", len(folder))
    run(shop, "export", "-o", tmp_path / "first.jsonl")
    assert 'is now "cycles-2"' in run(other, "import", tmp_path / "first.jsonl")
    run(shop, "erase", 1)
    run(shop, "export", "-o", tmp_path / "second.jsonl")
    assert "cycles" not in run(other, "import", tmp_path / "second.jsonl").partition(": ")[2]
    assert [json.loads(rule) for rule, _ in other.workspace.knowledge.database.try_read(dynamic_rules)] == [
        {"id": "cycles-2", "acyclic": "shop/*"},
        {"id": "cycles", "acyclic": "tests/*"},
    ]
    assert "Shared" in run(other, "list")
    assert "Left out 1 erased record" in run(shop, "import", tmp_path / "first.jsonl")


def test_decisions_go_to_markdown_and_back(shop, ask, other, tmp_path):
    number = ask.save(
        "Floats drift.\n\n## Consequences\nRound once.", "round_price", kind="decision", title="Use: cents"
    )
    run(shop, "export", "--decisions", tmp_path / "adr")
    file = tmp_path / "adr/0001-use-cents.md"
    file.write_text(file.read_text().replace("accepted", "superseded"))
    assert "alone" in run(shop, "export", "--decisions", tmp_path / "adr")
    assert "updated 1" in run(shop, "import", tmp_path / "adr")
    run(other, "import", file)
    ours, theirs = ask.read(number), Client(other.workspace).read(1)
    assert ours["status"] == "superseded"
    assert all(ours[field] == theirs[field] for field in ("uid", "title", "content", "status", "anchors"))


def test_exporting_a_decision_keeps_the_front_matter_that_people_added(shop, ask, tmp_path):
    number = ask.save("Floats drift.", kind="decision", title="Cents")
    run(shop, "export", "--decisions", tmp_path / "adr")
    file, added = tmp_path / "adr/0001-cents.md", "teams:\n  - billing\n- web\n"
    file.write_text(file.read_text().replace("date:", f"{added}date:"))
    ask("memory", action="edit", id=number, status="superseded")
    run(shop, "export", "--decisions", tmp_path / "adr")
    assert added in file.read_text()
    assert re.findall("status: (.*)", file.read_text()) == ['"superseded"']


def test_a_person_can_list_show_and_erase_while_a_server_runs(shop, ask, synapses_home):
    ask.save("The password is swordfish", "Cart.total")
    assert "swordfish" in run(shop, "list")
    assert "swordfish" in run(shop, "show", 1)
    assert "no such" in run(shop, "list", "--stale")
    run(shop, "erase", 1)
    files = [*(shop.root / ".git/synapses").iterdir(), *(synapses_home / "data/snapshots").iterdir()]
    assert not any(b"swordfish" in file.read_bytes() for file in files)
