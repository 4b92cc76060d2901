import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.knowledge import CART, PRICES
from synapses.knowledge.learning import HALF_LIFE_SECONDS, weights_from
from synapses.knowledge.operations.packet import build_packet
from synapses.knowledge.store.model import EdgeEvidence
from synapses.model.graph import EdgeKind
from synapses.query.targets import find_target


def packet(ask, target, intent="modify"):
    with ask.workspace.reading() as graph:
        return dict(build_packet(ask.workspace, graph, find_target(graph, target), intent, ask.caller).sections)


def focus(ask, target):
    with ask.workspace.reading() as graph:
        return build_packet(ask.workspace, graph, find_target(graph, target), "modify", ask.caller)[1:]


def test_empty_sections_are_left_out(ask):
    assert packet(ask, "send_receipt") == {
        "Quality gate": ["No test is known to reach it within 3 calls"],
    }
    assert focus(ask, "send_receipt") == ("development", 0, 0.25)
    assert packet(ask, "round_price")["Quality gate"] == ["Tests reach it from `tests/test_cart.py`"]
    assert focus(ask, "test_total")[0] == "testing"


def test_sections_come_from_data_and_staleness_lowers_the_quality(shop, ask):
    edge = {"from_file_pattern": "shop/cart.py", "to_file_pattern": "shop/prices.py", "edge_type": "CALLS"}
    shop.write({"synapses.json": json.dumps({"rules": [{"id": "no-prices", "forbidden_edge": edge}]})})
    ask.save("Members get a rebate", "Cart.total")
    ask.claim("bob", "round_price", message="Use decimals")
    ask("tasks", action="create_plan", title="Tax", tasks=[{"title": "Add the rate", "symbols": ["Cart"]}])
    shop.workspace.knowledge.set_lint({"shop/cart.py": [(6, "warning", "ruff", "Slow"), (11, "error", "ruff", "Far")]})
    found = packet(ask, "Cart.total")
    assert "no-prices" in found["Constraints"][0]
    assert "Use decimals" in found["Team status"][0]
    assert "Add the rate" in found["Team status"][1]
    assert found["Quality gate"][:-1] == ["Breaks `no-prices` at line 8", "ruff warning at line 6: Slow"]
    assert focus(ask, "Cart.total") == ("development", 2.2, 0.62)
    shop.write({"shop/cart.py": CART.replace("else 0", "else 1")})
    assert focus(ask, "Cart.total")[2] == 0.56


REPORTS = {
    "coverage.xml": """<coverage><sources><source>/ci/shop</source></sources><packages><package><classes>
        <class filename="cart.py"><lines><line number="6" hits="2"/><line number="7" hits="0"/></lines></class>
        </classes></package></packages></coverage>""",
    "coverage.json": '{"files": {"shop\\\\cart.py": {"executed_lines": [5, 6], "missing_lines": [7, 11]}}}',
    "coverage/lcov.info": "SF:other/cart.py\r\nDA:8,1\r\nSF:shop/cart.py\r\nDA:6,1\r\nDA:7,0\r\n".encode("utf-16"),
    "cover.out": "mode: set\nexample/shop/cart.py:6.1,6.9 1 1\nexample/shop/cart.py:7.1,7.9 1 0\n",
    "target/site/jacoco/jacoco.xml": """<report><package name="shop"><sourcefile name="cart.py">
        <line nr="6" ci="3"/><line nr="7" ci="0"/></sourcefile></package></report>""",
}


@pytest.mark.parametrize("report", REPORTS)
def test_coverage_is_read_from_a_report(shop, ask, report):
    shop.write({report: REPORTS[report]})
    assert packet(ask, "Cart.total")["Quality gate"][-1] == f"Coverage: 1 of 2 lines ({report})"
    os.utime(shop.root / report, (1, 1))
    assert packet(ask, "Cart.total")["Quality gate"][-1].endswith("older than this file)")


def test_a_broken_report_is_named(shop, ask):
    shop.write({"coverage.xml": "<coverage"})
    assert packet(ask, "Cart.total")["Quality gate"][-1] == "coverage.xml was not read: its format is not recognised"


def test_files_that_change_together_are_learned_and_reset(shop, ask):
    shop.write({"other.py": ""}).commit()
    for n in range(3):
        shop.write({"shop/prices.py": f"{PRICES}# {n}\n", "shop/mail.py": f"x = {n}\n"}).commit()
    assert packet(ask, "round_price")["Learned patterns"] == ["Its file changes with `shop/mail.py` (100% of commits)"]
    assert "`shop/mail.py` and `shop/prices.py`: 4 commits" in ask("memory", action="patterns").markdown
    ask("memory", action="reset_patterns")
    assert "Learned patterns" not in packet(ask, "round_price")


def test_weights_follow_what_was_edited_but_not_a_checkout(shop, ask):
    shop.git("checkout", "-q", "-b", "other")
    shop.write({"shop/prices.py": PRICES.replace("0.001", "0")}).commit()
    ask.context("Cart.total")
    shop.git("checkout", "-q", "main")
    assert ask("memory", action="patterns").data["weights"] == {}
    shop.write({"shop/cart.py": CART.replace("self.rebate", "RATE") + "\n\nRATE = 1\n"})
    for n in range(6):
        ask.context("Cart.total")
        shop.write({"shop/prices.py": PRICES.replace("0.001", f"0.00{n + 2}")})
    assert ask("memory", action="patterns").data["weights"].keys() == {"modify"}
    assert 1 < shop.workspace.knowledge.learned_weights("modify")[EdgeKind.CALLS] <= 1.5
    ask("memory", action="reset_patterns")
    assert shop.workspace.knowledge.learned_weights("modify") == {}


@settings(derandomize=True, deadline=None, max_examples=50, database=None)
@given(st.dictionaries(st.sampled_from(EdgeKind), st.tuples(st.integers(1, 10_000), st.floats(0, 1))))
def test_weights_are_bounded_and_decay_to_nothing(counts):
    evidence = [EdgeEvidence("modify", kind.name, shown, shown * share, 0) for kind, (shown, share) in counts.items()]
    assert all(0.5 <= weight <= 1.5 for weight in weights_from(evidence, 0).get("modify", {}).values())
    assert weights_from(evidence, 30 * HALF_LIFE_SECONDS) == {}
