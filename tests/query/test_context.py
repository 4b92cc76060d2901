import json

import pytest

from support.project import Project
from synapses.model.errors import UserError
from synapses.query.intents import profile_for


def relations(project, target, intent="modify"):
    related = project.answer("get_context", target=target, intent=intent).data["related"]
    return {found["qualified_name"]: found["relation"] for found in related}


def test_source_and_callers_with_the_code_at_each_call(shop):
    answer = shop.ask("get_context", target="Cart.total", intent="modify")
    assert '        log("cart_totalled")\n        return with_tax(sum(self.prices))\n' in answer
    assert "- `shop/web/checkout.py`\n  - `checkout`:8 `cart.total(),`" in answer
    assert "cart.total()" in answer
    assert "super().total()" in answer
    assert "Left out" not in answer


def test_each_neighbour_is_labelled(shop):
    assert relations(shop, "Cart.total").items() >= {
        ("checkout", "caller"),
        ("Cart.describe", "caller"),
        ("GiftCart.total", "caller"),
        ("preview", "possible_caller"),
        ("EmptyCart.total", "implementation"),
        ("with_tax", "callee"),
        ("test_total", "test"),
        ("Cart.add", "nearby"),
        ("count_events", "similar"),
    }


def test_a_function_of_the_same_name_is_related_however_common_the_word(empty):
    crowd = "".join(f"def other{n}():\n    return 'flush'\n" for n in range(100))
    empty.write({"disk.py": "def flush():\n    1\n", "memory.py": "def flush():\n    2\n", "crowd.py": crowd})
    assert relations(empty, "disk.py::flush") == {"flush": "similar"}


def test_code_in_the_same_folder_ranks_above_its_like_elsewhere(empty):
    caller = "from shop.money import pay\n\n\ndef {}():\n    pay()\n"
    empty.write(
        {
            "shop/money.py": "def pay():\n    pass\n",
            "admin/a.py": caller.format("far"),
            "shop/z.py": caller.format("near"),
        }
    )
    assert list(relations(empty, "pay"))[:2] == ["near", "far"]


def test_a_call_over_several_lines_is_shown_whole(shop):
    assert "gateway.charge_card(cart.total())" in shop.ask("get_context", target="Gateway.charge_card", intent="plan")


def test_an_implementation_has_the_callers_of_its_interface(shop):
    assert relations(shop, "Stripe.charge_card").items() >= {("checkout", "caller"), ("Gateway.charge_card", "base")}


def test_debug_gives_call_chains_and_error_paths(shop):
    answer = shop.ask("get_context", target="with_tax", intent="debug")
    assert "`handle_request`:19 → `checkout`:8 → `shop/cart.py` `Cart.total`:16 → here" in answer
    assert 'at 7: `raise ValueError("a price cannot be negative")`' in answer


def test_review_gives_distant_tests_or_says_there_are_none(shop):
    assert relations(shop, "with_tax", "review").items() >= {("test_total", "test"), ("test_request", "test")}
    assert "No test is known to reach it" in shop.ask("get_context", target="count_events", intent="review")


def test_add_gives_siblings_to_imitate(shop):
    answer = shop.ask("get_context", target="EmptyCart", intent="add")
    assert "class GiftCart(Cart):\n    def total(self):" in answer
    assert "`money.py`" in answer


def test_plan_gives_dependencies_between_packages(shop):
    answer = shop.ask("get_context", target="checkout", intent="plan")
    assert "Its file uses" in answer
    assert "`shop/payments/`" in answer


def test_unknown_intent_lists_the_intents(shop):
    with pytest.raises(UserError, match="modify"):
        shop.ask("get_context", target="checkout", intent="refactor")
    with pytest.raises(UserError, match="modify"):
        profile_for("refactor")


def test_settings_change_depth_weights_and_budget(own_shop):
    assert relations(own_shop, "with_tax", "plan")["checkout"] == "indirect"
    own_shop.write({"synapses.json": json.dumps({"context": {"depth": 1}})})
    assert "checkout" not in relations(own_shop, "with_tax", "plan")
    own_shop.write({"synapses.json": json.dumps({"context": {"weights": {"plan": {"CALLS": 0}}}})})
    assert "caller" not in relations(own_shop, "with_tax", "plan").values()
    own_shop.write({"synapses.json": json.dumps({"context": {"token_budget": 200}})})
    assert len(own_shop.ask("get_context", target="Cart.total")) <= 800


def test_a_hub_ranks_below_a_helper_of_its_own(empty):
    users = "".join(f"def user{number}():\n    log()\n" for number in range(30))
    empty.write(
        {
            "lib.py": "def log():\n    pass\ndef helper():\n    pass\n",
            "users.py": f"from lib import log\n{users}",
            "main.py": "import lib\ndef main():\n    lib.log()\n    lib.helper()\n",
        }
    )
    assert list(relations(empty, "main.py::main"))[:2] == ["helper", "log"]


def test_unsaved_text_is_what_is_shown(own_shop):
    own_shop.workspace.index.set_buffer(
        "shop/web/reports.py", "from shop.money import with_tax\ndef vat():\n    with_tax(7)\n"
    )
    assert "with_tax(7)" in own_shop.ask("get_context", target="with_tax", intent="modify")


def test_the_line_asked_for_is_shown_however_long_the_function(empty):
    empty.write({"a.py": "def long():\n" + "".join(f"    step({number})\n" for number in range(2, 3000))})
    assert "    step(2499)\n    step(2500)\n    step(2501)\n" in empty.ask("get_context", target="a.py:2500")
    assert "def long():\n" in empty.ask("get_context", target="long")


def test_linked_projects_give_hits_and_targets(empty, tmp_path):
    billing = Project(tmp_path / "billing").write({"api.py": "def refund_order():\n    return 'money back'\n"})
    empty.workspace.linked_folders = [billing.root]
    assert "`@billing/api.py` `refund_order()`:1" in empty.ask("search", query="refund", path="@billing")
    for target in ("refund_order", "@billing/api.py::refund_order", "@billing/api.py:2", f"{billing.root}/api.py:2"):
        assert "money back" in empty.ask("get_context", target=target)
    assert "refund_order" in empty.ask("get_context", target="@billing", mode="outline")


def test_code_cannot_close_its_fence(empty):
    empty.write({"a.py": 'def f():\n    """<b>bold</b>"""\n    return """\n```\n# heading\n"""\ndef g():\n    f()\n'})
    assert "````python\ndef f()" in empty.ask("get_context", target="f")
    assert "\\<b\\>bold" in empty.ask("get_context", target="a.py", mode="outline")


def test_values_of_configuration_are_never_shown(shop):
    answers = [
        shop.ask("search", query="password"),
        shop.ask("search", query="hunter", mode="exact").replace("`hunter`", ""),
        shop.ask("get_context", target="."),
    ]
    assert not any("hunter" in answer for answer in answers)


def test_path_shows_each_hop_and_dispatch(shop):
    answer = shop.answer("get_context", mode="path", target="handle_request", to="sendHTTPRequest")
    names = ["handle_request", "checkout", "Gateway.charge_card", "Stripe.charge_card", "sendHTTPRequest"]
    assert [hop["qualified_name"] for hop in answer.data["hops"]] == names
    assert "at 19: `return checkout(Cart(), gateway)`" in answer.markdown
    assert "dispatches to" in answer.markdown


def test_path_says_when_it_is_reversed_guessed_or_absent(shop):
    assert "the other way" in shop.ask("get_context", mode="path", target="round_price", to="checkout")
    assert "matched by name only" in shop.ask("get_context", mode="path", target="preview", to="with_tax")
    assert "No path was found" in shop.ask("get_context", mode="path", target="apologise", to="with_tax")
    with pytest.raises(UserError, match="needs `to`"):
        shop.ask("get_context", mode="path", target="preview")


def test_outline_of_a_file_and_of_a_folder(shop):
    answer = shop.ask("get_context", mode="outline", target="shop/cart.py")
    assert "- class `Cart`:4 What a customer has chosen.\n" in answer
    assert "  - `total(self)`:13 The sum to pay.\n" in answer
    assert "- `shop/web/reports.py`: `count_events`:1" in shop.ask("get_context", mode="outline", target="shop/web")


def test_map_has_packages_dependencies_and_key_symbols(shop):
    answer = shop.answer("get_context", mode="map", token_budget=400)
    packages = {package["name"]: package for package in answer.data["packages"]}
    assert next(iter(packages)) == "shop/*"
    assert set(packages["shop/web/"]["uses"]) == {"shop/*", "shop/payments/"}
    assert "`Cart`:4" in answer.markdown


def test_an_empty_project_has_answers(empty):
    assert "0 files" in empty.ask("get_context", mode="map")
    assert "Nothing matches" in empty.ask("search", query="anything")


def test_overloads_are_one_target_unless_a_line_picks_one(empty):
    empty.write(
        {
            "Log.java": "class Log {\n  void put(int number) {}\n  void put(String text) {}\n}\n",
            "App.java": 'class App {\n  void count(Log l) { l.put(1); }\n  void say(Log l) { l.put("a"); }\n}\n',
        }
    )

    def callers(answer):
        return {found["name"] for found in answer.data["related"] if found["relation"] == "caller"}

    both = empty.answer("get_context", target="Log.put")
    assert callers(both) == {"count", "say"}
    assert "void put(int number) {}" in both.markdown
    assert "void put(String text) {}" in both.markdown
    assert callers(empty.answer("get_context", target="Log.java:2")) == {"count"}


def test_a_long_docstring_gives_way_to_the_code(empty):
    prose = "".join(f"    Paragraph {n} explains one more option at some length.\n" for n in range(80))
    empty.write({"a.py": f'def merge(x):\n    """Merges.\n{prose}    """\n    y = x + 1\n    return y * 2\n'})
    for target in ("merge", "a.py:1"):
        answer = empty.ask("get_context", target=target, token_budget=400)
        assert 'def merge(x):\n    """Merges.\n    Paragraph 0' in answer
        assert '…\n    """\n    y = x + 1\n    return y * 2\n' in answer
        assert " and 83-85; " in answer


def test_small_folders_beside_the_code_do_not_keep_the_map_from_splitting_it(empty):
    empty.write({f"notes{n}/a.md": "# Notes\n" for n in range(10)})
    empty.write({f"src/app/web/view{n}.py": "from app.db.rows import load\n" for n in range(8)})
    empty.write({"src/app/db/rows.py": "def load(): ...\n", "src/app/__init__.py": ""})
    assert "## `src/app/db/`" in empty.ask("get_context", mode="map", token_budget=400)


def test_tests_that_are_left_out_are_not_counted_as_callers(empty):
    tests = "from a import run\n" + "".join(f"def test_{n}(): run()\n" for n in range(200))
    empty.write({"a.py": "def run(): ...\ndef main(): run()\n", "tests/test_a.py": tests})
    totals = empty.answer("get_context", target="run", intent="modify").data["totals"]
    assert (totals["caller"], totals["test"]) == (1, 200)
