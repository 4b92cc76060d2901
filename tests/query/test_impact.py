import pytest

from support.project import Project
from synapses.model.errors import UserError
from synapses.query import tests


def names(nodes):
    return [node["qualified_name"] for node in nodes]


def edit(project, path, old, new):
    text = (project.root / path).read_text()
    assert old in text
    project.write({path: text.replace(old, new)})


def changes(project, revision="HEAD"):
    return {
        (change["change"], (change["before"] or change["after"])["qualified_name"]): names(change["left_behind"])
        for change in project.answer("get_impact", diff=revision).data["changes"]
    }


def test_proven_by_distance_then_possible_then_tests(shop):
    answer = shop.answer("get_impact", target="Cart.total")
    distances = {found["qualified_name"]: found["distance"] for found in answer.data["proven"]}
    assert distances == {"Cart.describe": 1, "GiftCart.total": 1, "checkout": 1, "handle_request": 2}
    assert names(answer.data["possible"]) == ["preview"]
    assert names(answer.data["implementations"]) == ["GiftCart.total", "EmptyCart.total"]
    assert names(answer.data["tests"]) == ["test_total", "test_request"]
    assert (
        "## Possible callers (matched by name only): 1 site\n- `shop/web/checkout.py`\n  - `preview`:23"
        in answer.markdown
    )
    assert answer.data["unresolved"] == 0


def test_callers_through_a_base_method_but_not_through_super(shop):
    direct = [
        found for found in shop.answer("get_impact", target="EmptyCart.total").data["proven"] if found["distance"] == 1
    ]
    assert names(direct) == ["Cart.describe", "checkout"]


def test_references_count_and_namesakes_do_not(empty):
    empty.write(
        {
            "db.py": "def open_db(): pass\nclass Query:\n    def filter(self): pass\n",
            "web.py": """
                from db import open_db
                def pay(db=Depends(open_db)): pass
                def evens(xs): return filter(None, xs)
                def stray(): return open_db_later(), missing.open_db()
                """,
        }
    )
    assert "pay" in names(empty.answer("get_impact", target="open_db").data["proven"])
    assert "evens" not in empty.ask("get_impact", target="Query.filter")


def test_tests_reaching(shop):
    with shop.workspace.reading() as graph:
        (node,) = graph.nodes_named("round_price")
        assert [test.name for test in tests.tests_reaching(graph, node)] == ["test_total", "test_request"]


def test_a_file_is_affected_through_its_definitions(shop):
    assert "Cart.total" in names(shop.answer("get_impact", target="shop/money.py").data["proven"])


def test_no_change(shop):
    assert "No indexed code has changed" in shop.ask("get_impact", diff="HEAD")


def test_a_changed_body(own_shop):
    edit(own_shop, "shop/cart.py", "sum(self.prices)", "sum(self.prices, 1)")
    assert changes(own_shop) == {("modified", "Cart.total"): []}
    assert "test_total" in names(own_shop.answer("get_impact", diff="HEAD").data["tests"])


def test_callers_left_behind_by_a_removal(own_shop):
    edit(own_shop, "shop/cart.py", "def log(event):\n    print(event)\n", "")
    assert changes(own_shop) == {("removed", "log"): ["Cart.total"]}
    assert '`Cart.total`:15 `log("cart_totalled")`' in own_shop.ask("get_impact", diff="HEAD")


def test_callers_left_behind_by_a_rename_until_they_follow(own_shop):
    edit(own_shop, "shop/money.py", "round_price", "to_cents")
    assert changes(own_shop)["renamed", "round_price"] == ["shop/cart.py", "GiftCart.total"]
    edit(own_shop, "shop/cart.py", "round_price", "to_cents")
    assert changes(own_shop)["renamed", "round_price"] == []


def test_callers_left_behind_by_other_parameters(own_shop):
    edit(own_shop, "shop/money.py", "def round_price(amount)", "def round_price(amount, digits)")
    edit(own_shop, "shop/money.py", "TAX_RATE))", "TAX_RATE), 2)")
    assert changes(own_shop)["signature", "round_price"] == ["GiftCart.total"]


def test_a_caller_that_was_renamed_too_is_still_left_behind(own_shop):
    edit(own_shop, "shop/money.py", "TAX_RATE = 0.2", "")
    edit(own_shop, "shop/money.py", "def with_tax", "def taxed")
    assert changes(own_shop)["removed", "TAX_RATE"] == ["taxed"]


def test_an_implementation_that_no_longer_matches_its_interface_is_left_behind(empty):
    store = "package s\n\ntype Store interface {\n\tDrop(id int)\n}\n"
    memory = "package s\n\ntype Memory struct{}\n\nfunc helper() {}\n\nfunc (m Memory) Drop(id int) {\n\thelper()\n}\n"
    empty.write({"go.mod": "module s\n", "store.go": store, "memory.go": memory}).commit()
    edit(empty, "store.go", "id int", "id int, force bool")
    edit(empty, "memory.go", "\thelper()\n", "")
    assert changes(empty) == {("signature", "Store.Drop"): ["Memory.Drop"], ("modified", "Memory.Drop"): []}
    assert ":3\n  - `Drop(id int)`:7\n- `helper()`:5" in empty.ask("get_context", mode="outline", target="memory.go")


def test_a_deleted_file(own_shop):
    own_shop.write({"shop/payments/gateway.py": None})
    assert "checkout" in changes(own_shop)["removed", "Gateway.charge_card"]


def test_a_move_with_a_re_export_leaves_nobody_behind(own_shop):
    money = (own_shop.root / "shop/money.py").read_text()
    own_shop.write({"shop/tax.py": money, "shop/money.py": "from shop.tax import round_price, with_tax\n"})
    found = changes(own_shop)
    assert ("moved", "with_tax") in found
    assert not any(found.values())


def test_unsaved_edits_and_earlier_revisions(own_shop):
    edit(own_shop, "shop/web/checkout.py", '"sorry"', '"so sorry"')
    own_shop.commit()
    own_shop.workspace.index.set_buffer("shop/web/reports.py", "def count_events(events):\n    return 0\n")
    assert set(changes(own_shop)) == {("modified", "count_events")}
    both = {("modified", "count_events"), ("modified", "apologise")}
    assert set(changes(own_shop, "HEAD~1")) == set(changes(own_shop, "HEAD~1...HEAD")) == both


def test_a_project_in_a_subfolder_of_its_repository(own_shop):
    from synapses.project.caller import Caller
    from synapses.workspace.impact import ImpactArguments, get_impact

    edit(own_shop, "shop/web/checkout.py", '"sorry"', '"so sorry"')
    inner = Project(own_shop.root / "shop" / "web", git=False)
    answer = get_impact(inner.workspace, Caller("test"), ImpactArguments(diff="HEAD")).markdown
    inner.close()
    assert "`checkout.py` `apologise`:14 was modified" in answer


@pytest.mark.parametrize("revision", ["nope", "--output=written", "HEAD:shop", "HEAD\0"])
def test_bad_revisions(shop, revision):
    with pytest.raises(UserError, match="not a commit"):
        shop.ask("get_impact", diff=revision)
    assert shop.git("status", "--porcelain") == ""


def test_needs_exactly_one_of_target_and_diff(shop):
    with pytest.raises(UserError, match="either"):
        shop.ask("get_impact")


def test_a_link_made_with_annotate_is_followed(own_shop):
    own_shop.ask("annotate", target="handle_request", link_to="count_events")
    answer = own_shop.answer("get_impact", target="count_events")
    assert names(answer.data["proven"]) == ["handle_request"]
    assert names(answer.data["tests"]) == ["test_request"]
    assert "`handle_request`:18 (linked with annotate)" in answer.markdown
    edit(own_shop, "shop/web/reports.py", "events.count", "events.index")
    assert names(own_shop.answer("get_impact", diff="HEAD").data["proven"]) == ["handle_request"]


def test_a_proven_caller_stays_proven_when_it_may_also_call_directly(empty):
    code = "class Cart:\n    def total(self): pass\ndef charge(c: Cart): c.total()\ndef pay(x): charge(x.total())\n"
    data = empty.write({"cart.py": code}).answer("get_impact", target="Cart.total").data
    assert (names(data["proven"]), names(data["possible"])) == (["charge", "pay"], ["pay"])


def test_a_decorator_of_tests_is_not_a_test_to_run(empty):
    tests = "from a import reset\ndef cleanly(f):\n    reset()\n    return f\n@cleanly\ndef test_one(): ...\n"
    empty.write({"a.py": "def reset(): ...\n", "tests/test_a.py": tests})
    assert [test["name"] for test in empty.answer("get_impact", target="reset").data["tests"]] == ["test_one"]


def test_tests_are_reached_through_their_fixtures(empty):
    conftest = "import pytest\nfrom a import connect\n@pytest.fixture\ndef db():\n    return connect()\n"
    tests = "import pytest\ndef test_rows(db): ...\n@pytest.mark.parametrize('db', [1])\ndef test_other(db): ...\n"
    empty.write({"a.py": "def connect(): ...\n", "tests/conftest.py": conftest, "tests/test_a.py": tests})
    assert [test["name"] for test in empty.answer("get_impact", target="connect").data["tests"]] == ["test_rows"]


def test_a_site_that_was_left_behind_is_not_listed_again_as_a_caller(empty):
    empty.write(
        {"a.py": "def pay(sum, note=0): ...\n", "b.py": "from a import pay\ndef one():\n    pay(1)\n    pay(2, 3)\n"}
    )
    empty.commit().write({"a.py": "def pay(sum, note): ...\n"})
    answer = empty.ask("get_impact", diff="HEAD")
    left_behind, callers = answer.split("## Callers: 1 site besides those left behind")
    assert "`pay(1)`" in left_behind and "`pay(1)`" not in callers
    assert "`pay(2, 3)`" in callers and "`pay(2, 3)`" not in left_behind


def test_no_budget_makes_a_line_count_its_files_twice(empty):
    user = "from a import pay\ndef test_it():\n    pay()\n"
    empty.write({"a.py": "def pay(): ...\n"} | {f"tests/of/some/depth/test_{n}.py": user for n in range(5)})
    answers = [empty.ask("get_impact", target="pay", token_budget=budget) for budget in range(60, 300, 10)]
    lines = {line for answer in answers for line in answer.splitlines()}
    assert "- Imported by 5 files" in lines
    assert not [line for line in lines if line.count("5 files") > 1]


def test_imports_do_not_make_a_function_heavily_used(empty):
    user = "from a import pay\ndef use():\n    pay()\n"
    empty.write({"a.py": "def pay(): ...\n"} | {f"user{n}.py": user for n in range(3)})
    assert "heavily used" not in empty.ask("get_context", target="pay", intent="modify")
    empty.write({f"user{n}.py": user for n in range(3, 5)})
    assert "heavily used" in empty.ask("get_context", target="pay", intent="modify")
