"""The four tiers, and what their cache may and may not keep."""

import json

import pytest

from support.brain import all_bytes_under, explanation, insight, long_function, nearest, summary
from support.servers import wait_for
from synapses.brain.notes import BrokenRule
from synapses.brain.storage import cache_path
from synapses.workspace.workspace import Workspace


def test_an_edit_outdates_a_summary_and_a_rebuild_does_not(shop, stand_in):
    workspace = shop.workspace
    assert workspace.brain.catch_up().state == "idle"
    assert summary(workspace, "add_tax") == ("It is about add_tax.", ("shop",))
    assert summary(workspace, "add_tax").marked.endswith("(model-written)")
    asked = len(stand_in.questions())

    workspace.index.rebuild()
    shop.write({"shop/tax.py": "# Moved down.\n\ndef add_tax(amount):\n    return amount*1.2\n"})
    assert summary(workspace, "add_tax")
    workspace.brain.catch_up()
    assert len(stand_in.questions()) == asked

    stand_in.gate.clear()
    shop.write({"shop/tax.py": "def add_tax(amount):\n    return amount * 1.25\n"})
    assert summary(workspace, "add_tax") is None
    stand_in.gate.set()
    wait_for(lambda: summary(workspace, "add_tax"))
    (question,) = stand_in.questions()[asked:]
    assert "1.25" in question["source"]
    assert question["used_by"] == ["Cart.total", "quote"]


def test_an_upgrade_keeps_the_notes(shop, stand_in):
    assert shop.run("brain", "run").returncode == 0
    asked, folder = len(stand_in.questions()), cache_path(shop.root).parent
    folder.rename(folder.with_name("earlier-version"))
    assert shop.run("brain", "run").returncode == 0
    assert "summaries 5" in shop.run("brain", "status").stdout
    assert len(stand_in.questions()) == asked


def test_a_damaged_cache_is_rebuilt(shop, stand_in):
    cache_path(shop.root).parent.mkdir(parents=True)
    cache_path(shop.root).write_bytes(b"not a database" * 500)
    wait_for(lambda: summary(shop.workspace, "quote"))


def test_only_complex_symbols_get_an_insight_and_each_kind_has_its_prompt(project, stand_in):
    fields = "".join(f"    field_{number}: int\n" for number in range(30))
    code = [long_function("show", "request"), long_function("tally"), f"class Order:\n{fields}", "def tiny(): pass\n"]
    workspace = project.write({"app.py": "".join(code)}).workspace
    for name, role in [("show", "handles a request"), ("tally", "is a helper"), ("Order", "holds data")]:
        found = wait_for(lambda name=name: insight(workspace, name))
        assert found.text == found.behaviour == found.edge_cases[0] == found.concerns[0] == f"It is about {name}."
        (system,) = [
            b["system"] for _, b in stand_in.requests if "edge_cases" in b.get("system", "") and name in b["prompt"]
        ]
        assert role in system
    assert insight(workspace, "tiny") is None
    workspace.brain.catch_up()
    assert insight(workspace, "tiny") is None


def test_the_architect_on_packages_and_claims(shop, stand_in):
    workspace = shop.workspace

    def ask():
        with workspace.reading() as graph:
            package = workspace.brain.package_insight(graph, "shop")
            return package, workspace.brain.claim_advice(graph, "bob wants shop", ["ann holds shop/tax.py"])

    wait_for(lambda: all(ask()))
    assert ask()[0].text == "It is about shop."
    assert ask()[1] == "It is about bob wants shop. (model-written)"
    stand_in.gate.clear()
    shop.write({"shop/new.py": "x = 1\n"})
    assert ask()[0] is None


@pytest.mark.parametrize(("mode", "unasked"), [("optimal", False), ("full", True)])
def test_the_mode_sets_what_is_done_unasked(shop, stand_in, switch_on, mode, unasked):
    switch_on(stand_in.url, intelligence_mode=mode)
    shop.write({"shop/report.py": long_function("tally")}).workspace.brain.catch_up()
    stand_in.gate.clear()
    with shop.workspace.reading() as graph:
        assert bool(shop.workspace.brain.package_insight(graph, "shop")) is unasked
    assert bool(insight(shop.workspace, "tally")) is unasked


def test_nothing_from_unsaved_text_is_stored(shop, stand_in, synapses_home):
    workspace = shop.workspace
    workspace.index.set_buffer("shop/mail.py", "from shop.tax import add_tax\ndef secretdraft():\n    add_tax(1)\n")
    violation = BrokenRule("no-tax", "", "secretdraft calls add_tax", "shop/mail.py", 3)
    assert "secretdraft" in wait_for(lambda: explanation(workspace, violation)).text
    assert summary(workspace, "secretdraft") is None
    workspace.brain.catch_up()
    assert summary(workspace, "secretdraft") is None
    assert "send_receipt" not in nearest(workspace, "email the receipt")
    assert b"secretdraft" not in all_bytes_under(synapses_home)
    assert ["violation" in q for q in stand_in.questions() if "secretdraft" in json.dumps(q)] == [True]


def test_an_explanation_of_saved_code_is_shared_with_other_processes(shop, stand_in):
    violation = BrokenRule("no-tax", "Tax is private.", "cart imports tax", "shop/cart.py", 1)
    found = wait_for(lambda: explanation(shop.workspace, violation))
    other = Workspace(shop.root)
    assert explanation(other, violation._replace(line=2)) == found
    other.close()


def test_files_that_may_hold_secrets_never_reach_a_model(shop, stand_in, switch_on):
    switch_on(stand_in.url, intelligence_mode="full")
    workspace = shop.write({"shop/vault.yaml": "vault_key: hunter2\n", "shop/.env": "VAULT=hunter2\n"}).workspace
    with workspace.reading() as graph:
        nodes = list(graph.all_nodes())
        workspace.brain.summaries(graph, nodes)
        workspace.brain.explanations(graph, [BrokenRule("rule", "", "broken", "shop/vault.yaml", 1)])
    workspace.brain.catch_up()
    sent = json.dumps(stand_in.requests).lower()
    assert "add_tax" in sent
    assert "hunter2" not in sent
    assert "vault" not in sent
