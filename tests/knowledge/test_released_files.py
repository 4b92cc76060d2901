"""Version 0.1.0 made the fixtures: `fill`, then notes on NOTED, a decision, and an episode that quotes a task."""

import json
import shutil
from pathlib import Path

import pytest

from support.knowledge import SHOP, Client, run

RELEASED = Path(__file__).parent / "fixtures/release-0.1.0"
TEXT = """\
GREETING = "Dear  customer"


def greet(name):
    return greet(name[1:]) if name.startswith(" ") else f"{GREETING} {name}, welcome"
"""
NOTED = ("greet", "GREETING", "shop/text.py", "Cart")


def _as_database(shop, home):
    (shop.root / ".git/synapses").mkdir()
    shutil.copy(RELEASED / "knowledge.sqlite", shop.root / ".git/synapses")


def _as_snapshot(shop, home):
    shop.git("remote", "add", "origin", "git@example.com:acme/shop.git")
    (home / "data/snapshots").mkdir(parents=True)
    for name in ("snapshot.sqlite", "snapshot.json"):
        shutil.copy(RELEASED / name, home / "data/snapshots")


def _as_export(shop, home):
    run(shop, "import", RELEASED / "export.jsonl")


@pytest.fixture(params=[_as_database, _as_snapshot, _as_export])
def upgraded(request, project, synapses_home):
    request.param(project.write(SHOP | {"shop/text.py": TEXT}).commit(), synapses_home)
    return project


def test_every_row_is_there_and_no_record_has_gone_stale(upgraded):
    def rows(text):
        # The last request was logged after the last snapshot.
        return sorted(
            line for line in text.split("\n") if not line.startswith(('{"table": "agents"', '{"table": "req'))
        )

    assert rows(run(upgraded, "export")) == rows((RELEASED / "export.jsonl").read_text("utf-8"))
    listed = json.loads(run(upgraded, "list", "--json"))
    assert len(listed) == 12
    assert [record["content"] for record in listed if record["stale"]] == []
    assert Client(upgraded.workspace).save("Still writable") == 14


def test_anchors_follow_a_rename_and_notice_an_edit(upgraded):
    upgraded.write(
        {"shop/cart.py": SHOP["shop/cart.py"].replace("Cart", "Basket"), "shop/text.py": TEXT.replace("welcome", "hi")}
    )
    notes = {each["content"]: each for each in json.loads(run(upgraded, "list", "--json", "--kind", "note"))}
    assert [notes[f"About {target}"]["stale"] for target in NOTED] == [True, False, True, False]
    assert notes["About Cart"]["anchors"][0]["target"] == "shop/cart.py::Basket"


def test_erasing_a_task_takes_its_title_out_of_episodes(upgraded, synapses_home):
    run(upgraded, "erase", 2)
    run(upgraded, "import", RELEASED / "export.jsonl")
    assert "Left unfinished: #2 (in_progress)." in run(upgraded, "export")
    files = [*(upgraded.root / ".git/synapses").iterdir(), *(synapses_home / "data/snapshots").iterdir()]
    assert [file for file in files if b"swordfish" in file.read_bytes()] == []
