import json
import re
from contextlib import closing

import pytest
from click.testing import CliRunner

from support.knowledge import SHOP, Client, fill
from support.project import Project
from synapses.cli.main import synapses
from synapses.knowledge.store.transfer import TABLES


def run(project, command, *arguments, status=0):
    result = CliRunner().invoke(synapses, ["knowledge", command, "--root", str(project.root), *map(str, arguments)])
    assert result.exit_code == status, result.output
    return result.output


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
