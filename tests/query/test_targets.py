import pytest

from synapses.model.errors import UserError
from synapses.query.targets import find_target


def found(project, text):
    with project.workspace.reading() as graph:
        return find_target(graph, text).key


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("with_tax", "shop/money.py::with_tax"),
        ("`with_tax()`", "shop/money.py::with_tax"),
        ("Cart.total", "shop/cart.py::Cart.total"),
        ("Cart::total", "shop/cart.py::Cart.total"),
        ("shop.cart.Cart.total", "shop/cart.py::Cart.total"),
        ("shop.Cart", "shop/cart.py::Cart"),
        ("shop/cart.py::GiftCart.total", "shop/cart.py::GiftCart.total"),
        ("shop/cart.py::GiftCart::total", "shop/cart.py::GiftCart.total"),
        ("cart.py::describe", "shop/cart.py::Cart.describe"),
        ("shop/cart.py:15", "shop/cart.py::Cart.total"),
        ("shop/cart.py:15:9", "shop/cart.py::Cart.total"),
        ("shop/cart.py#L15", "shop/cart.py::Cart.total"),
        ("shop\\cart.py:15", "shop/cart.py::Cart.total"),
        ("total:23", "shop/cart.py::GiftCart.total"),
        ("shop/cart.py:1", "shop/cart.py"),
        ("./shop/web/../cart.py", "shop/cart.py"),
        ("money.py", "shop/money.py"),
        ("shop.money", "shop/money.py"),
        ("shop/web/", "shop/web"),
        ("shop.web", "shop/web"),
        ("payments", "shop/payments"),
        (".", "."),
    ],
)
def test_forms_of_a_target(shop, text, key):
    assert found(shop, text) == key


def test_absolute_paths_and_uris(shop):
    file = shop.root / "shop" / "cart.py"
    assert found(shop, f"{file}:15") == found(shop, f"{file.as_uri()}::Cart.total") == "shop/cart.py::Cart.total"
    assert found(shop, str(shop.root)) == "."


@pytest.mark.parametrize("text", ["../other/cart.py", "{outside}/shop/cart.py:3", "shop/../../x.py::f", "Z:\\cart.py"])
def test_nothing_outside_the_project_is_a_target(shop, tmp_path, text):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/cart.py").write_text("another project's\n" * 3)
    with pytest.raises(UserError, match="outside the project"):
        found(shop, text.format(outside=tmp_path))


def test_an_ambiguous_target_lists_candidates_that_are_targets(shop):
    with pytest.raises(UserError, match="ambiguous") as raised:
        found(shop, "total")
    keys = [line.split("`")[1] for line in str(raised.value).splitlines()[1:]]
    assert keys == [f"shop/cart.py::{name}.total" for name in ("Cart", "GiftCart", "EmptyCart")]
    assert [found(shop, key) for key in keys] == keys


@pytest.mark.parametrize(
    ("text", "suggestion"),
    [
        ("charge", "Gateway.charge_card"),
        ("round_prise", "round_price"),
        ("GiftCart.describ", "Cart.describe"),
        ("shop/money.py::Cart", "shop/cart.py::Cart"),
        ("shop/kart.py:3", "shop/cart.py"),
    ],
)
def test_an_absent_target_is_not_swapped_for_a_suggestion(shop, text, suggestion):
    with pytest.raises(UserError, match="not found") as raised:
        found(shop, text)
    assert suggestion in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [(" ", "empty"), ("x" * 5000, "longer"), ("shop/cart.py:900", "no line 900"), ("a\0b\ud800", "not found")],
    ids=["empty", "long", "past the end", "not text"],
)
def test_bad_targets(shop, text, message):
    with pytest.raises(UserError, match=message):
        found(shop, text)


def test_a_skipped_file_says_why(empty):
    empty.write({"blob.py": b"\0\1\2\xff" * 100})
    with pytest.raises(UserError, match="skipped: binary"):
        found(empty, "blob.py")


def test_a_class_is_not_made_ambiguous_by_a_field(empty):
    empty.write({"a.py": "class Cart: pass\nclass Icons:\n    Cart = 1\n"})
    assert found(empty, "Cart") == "a.py::Cart"


def test_overloads_are_one_target(empty):
    empty.write({"a.ts": "export function f(a: string): void;\nexport function f(a: any) {\n  return a;\n}\n"})
    assert "return a" in empty.ask("get_context", target="f")


def test_names_as_other_languages_and_the_export_spell_them(empty):
    empty.write(
        {
            "src/store.rs": "pub struct Db<T>(T);\nimpl<T> Db<T> { pub fn open() {} }\n",
            "cs/Bill.cs": "namespace Acme.Core;\nclass Bill<T> {\n  void Sum(int a) {}\n  void Sum() {}\n}\n",
            "pump/p.go": "package pump\nfunc Start() {}\n",
            "php/User.php": "<?php\nnamespace App\\Models;\nclass User { function save($now) {} }\n",
        }
    )
    assert found(empty, "crate::store::Db::open") == found(empty, "Db<T>::open") == "src/store.rs::Db.open"
    assert found(empty, "Acme.Core.Bill.Sum") == found(empty, "Bill<T>.Sum") == "cs/Bill.cs::Bill.Sum"
    assert found(empty, "Bill.Sum(int)") == found(empty, "cs/Bill.cs::Bill.Sum(int a)") == "cs/Bill.cs::Bill.Sum"
    for spelling in (r"App\Models\User::save", r"\App\Models\User::save($now)"):
        assert found(empty, spelling) == "php/User.php::User.save"
    assert found(empty, "Bill<T>") == "cs/Bill.cs::Bill"
    assert empty.answer("get_context", target="cs/Bill.cs::Bill.Sum#2").data["target"]["line"] == 4
    for absent in ("Other.Core.Bill.Sum", r"Other\User::save", "Bill.Add(int)", "cs/Bill.cs::Bill.Sum#3"):
        with pytest.raises(UserError, match="not found"):
            found(empty, absent)
    with pytest.raises(UserError, match=r"Did you mean:\n- `pump/p.go::Start`"):
        found(empty, "example.com/plant/pump.Start")


def test_a_path_from_a_target_to_itself_says_so(shop):
    assert "are both" in shop.ask("get_context", target="with_tax", to="shop.money.with_tax")


def test_parameters_pick_an_overload(empty):
    code = """
        class Bill {
            void add(int cents) {}
            void add(Map<String, Integer> prices) {}
            void add(String name, int cents) {}
            void a() { add(1); }
            void b(Map<String, Integer> prices) { add(prices); }
            void c() { add("tea", 1); }
        }
        """
    empty.write({"Bill.java": code})

    def callers(parameters):
        answer = empty.ask("get_impact", target=f"Bill.add({parameters})")
        return [name for name in "abc" if f"`Bill.{name}`" in answer], "A line picks one" in answer

    assert callers("int") == callers("int cents") == (["a"], False)
    assert callers("Map<String,Integer>") == callers("Map") == (["b"], False)
    assert callers("String,int") == callers("x, y") == (["c"], False)
    assert callers("") == callers("long") == (["a", "b", "c"], True)


def test_a_route_of_an_unknown_framework_is_looked_for_as_text(empty):
    empty.write({"README.md": "/sends/<id>/open\n", "src/main.rs": '#[post("/sends/<id>/open")]\nfn open() {}\n'})
    with pytest.raises(UserError, match=r"`/sends/<id>/open` is written at `src/main.rs:1`, `README.md:1`"):
        empty.ask("get_context", target="POST /api/sends/<id>/open")
    with pytest.raises(UserError, match=r"that were found.$"):
        empty.ask("get_context", target="POST /api/doors/open")
