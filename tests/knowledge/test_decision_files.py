import json

import pytest

from support.knowledge import run
from synapses.knowledge.decision_markdown import parse_decision


def decisions(project):
    found = reversed(json.loads(run(project, "list", "--json")))
    return sorted((each["title"], each["content"], each["status"]) for each in found)


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.fixture
def exported(shop, ask):
    ask.save("Because.", "Cart", kind="decision", title="Postgres", status="proposed")
    run(shop, "export", "--decisions", shop.root / "adr")
    return shop.root / "adr/0001-postgres.md"


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("# Queue\n\n## Status\n\nRejected\n", "rejected"),
        ("# Queue\n\nDate: 2020-01-02\n\n## Status\n\nSuperseded by [5](5.md)\n", "superseded"),
        ("Queue\n=====\n\nStatus\n------\n\n**Deprecated**\n", "superseded"),
        ("# Queue\n\n* Status: rejected\n* Deciders: all\n", "rejected"),
        ("# Queue\n\n**Status:** ❌ Declined\n", "rejected"),
        ("# Queue\n\n| Status | Draft |\n", "proposed"),
        ("# Queue\n\n## Status: Not accepted\n", "proposed"),
        ("#\xa0Queue\n\n##\xa0Status\xa0: accepted\n", "accepted"),
        ("---\ntitle: Queue\nstatus: superseded by ADR-5\n---\nText", "superseded"),
        ("# Queue\n\nStatus codes are rejected.\n", ""),
    ],
)
def test_the_usual_ways_to_give_a_title_and_a_status(text, status):
    assert (parse_decision(text).title, parse_decision(text).status) == ("Queue", status)


def test_an_edit_back_counts_and_an_outdated_file_does_not(shop, ask, exported):
    for old, new in (("proposed", "accepted"), ("accepted", "proposed")):
        edit(exported, old, new)
        assert "alone" in run(shop, "export", "--decisions", exported.parent)
        run(shop, "import", exported)
        assert decisions(shop) == [("Postgres", "Because.", new)]
    ask("memory", action="edit", id=1, status="rejected")
    assert "updated 0" in run(shop, "import", exported)
    edit(exported, "Because.", "It has JSON.")
    edit(exported, 'anchors: ["shop/cart.py::Cart"]', "tags:\n  - storage\n  - sql")
    run(shop, "import", exported)
    assert decisions(shop) == [("Postgres", "It has JSON.", "rejected")]
    assert (ask.read(1)["tags"], ask.read(1)["anchors"]) == (["storage", "sql"], [])


def test_a_copied_file_is_a_new_decision_and_an_erased_one_stays_out(shop, exported):
    copy = exported.with_name("0002-redis.md")
    copy.write_text(exported.read_text().replace("Postgres", "Redis").replace("Because.", "Speed."))
    run(shop, "import", exported.parent)
    run(shop, "export", "--decisions", exported.parent)
    assert len(list(exported.parent.iterdir())) == len(decisions(shop)) == 2
    run(shop, "erase", 1)
    run(shop, "import", exported.parent)
    assert decisions(shop) == [("Redis", "Speed.", "proposed")]


def test_files_with_one_title_stay_apart_through_edits_and_renames(shop):
    files = {"adr/1.md": "# Record\n\nUse gRPC.\n", "adr/2.md": "# Record\n\nUse Redis.\n", "adr/README.md": "# All\n"}
    folder = shop.write(files).root / "adr"
    run(shop, "import", folder)
    edit(folder / "1.md", "Use gRPC.", "Plain HTTP.")
    (folder / "2.md").rename(folder / "3.md")
    run(shop, "import", folder)
    assert decisions(shop) == [("Record", "Plain HTTP.", "accepted"), ("Record", "Use Redis.", "accepted")]
    run(shop, "export", "--decisions", folder)
    assert sorted(file.name for file in folder.iterdir()) == ["1.md", "3.md", "README.md"]
    assert (folder / "3.md").read_text() == files["adr/2.md"]
