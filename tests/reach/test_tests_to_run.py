import random

import pytest

from synapses.query.members import with_members
from synapses.query.reach.selection import select_tests

SHAPES = {
    "shapes.py": """
        from dataclasses import dataclass

        class Shape:
            def area(self):
                return 0

        class Square(Shape):
            def area(self):
                return 4

        class Dot(Shape):
            pass

        def measure(shape: Shape):
            return shape.area()

        @dataclass
        class Box:
            def __post_init__(self): ...
            def __enter__(self): ...
            def __iter__(self): ...
            def never_called(self): ...
            def __add__(self, other): ...
            @property
            def weight_in_grams(self): ...

        def weigh(thing):
            return thing.weight_in_grams
        """,
    "tests/test_shapes.py": """
        from shapes import Box, Dot, Shape, Square, measure, weigh

        class FakeShape(Shape):
            def area(self):
                return weigh(None)

        def test_square():
            assert measure(Square()) == 4

        def test_dot():
            assert measure(Dot()) == 0

        def test_box():
            with Box() as box:
                list(box + box)

        def test_weight():
            weigh(Box())
        """,
    "tests/helpers.py": "from shapes import measure\ndef measured():\n    return measure(None)\n",
}


def test_a_method_has_only_the_tests_that_make_an_object_with_it(project, listed):
    project.write(SHAPES)
    assert listed("Shape.area") == ["test_dot"]
    assert listed("Square.area") == ["test_square"]


def test_a_fake_and_a_helper_are_not_tests(project, listed):
    project.write(SHAPES)
    assert listed("measure") == ["test_square", "test_dot"]
    assert listed("weigh") == ["test_weight"]


def test_calls_that_syntax_implies(project, listed):
    project.write(SHAPES)
    for method in ("__post_init__", "__enter__", "__iter__", "__add__"):
        assert "test_box" in listed(f"Box.{method}")
        assert "test_dot" not in listed(f"Box.{method}")
    assert listed("Box.weight_in_grams") == ["test_weight"]
    assert listed("Box.never_called") == []


def test_set_up_code_runs_for_the_tests_around_it(project, listed):
    project.write(
        {
            "db.py": "def connect(): ...\ndef seed(): ...\ndef reset(): ...\n",
            "tests/base.py": """
                import unittest
                from db import connect
                class Base(unittest.TestCase):
                    def setUp(self):
                        connect()
                """,
            "tests/test_a.py": """
                from tests.base import Base
                from db import seed
                class Shared:
                    def test_seeded(self):
                        seed()
                class A(Shared, Base):
                    pass
                def test_alone(): ...
                """,
            "tests/api/conftest.py": """
                import pytest
                from db import reset
                @pytest.fixture(autouse=True)
                def clean():
                    reset()
                """,
            "tests/api/test_b.py": "def test_b(): ...\n",
        }
    )
    assert listed("connect") == listed("seed") == ["A.test_seeded"]
    assert listed("reset") == ["test_b"]


def test_commands_by_name_and_the_methods_that_a_library_calls(project, listed):
    project.write(
        {
            "app/management/commands/prune_logs.py": """
                from django.core.management import BaseCommand
                class Command(BaseCommand):
                    def handle(self): ...
                """,
            "app/forms.py": "from django import forms\nclass Signup(forms.Form):\n    def clean_email(self): ...\n",
            "app/tests.py": """
                from django.core.management import call_command
                from app.forms import Signup
                def test_prune():
                    call_command("prune_logs")
                def test_signup():
                    Signup({}).is_valid()
                """,
        }
    )
    assert listed("Command.handle") == ["test_prune"]
    assert listed("clean_email") == ["test_signup"]


def test_a_method_under_another_name_and_a_class_that_only_generated_code_makes(project, listed):
    code = """
        class Printer:
            def _print_all(self): ...
            print_block = _print_all
        class Loop:
            @property
            def next_item(self): ...
        class AsyncLoop(Loop): ...
        SOURCE = ["Loop", "AsyncLoop"]
        """
    tests = "import a\ndef test_print():\n    a.Printer()\ndef test_loop():\n    run('{{ loop.next_item }}')\n"
    project.write({"a.py": code.replace("(Loop): ...", "(Loop):\n            next_item = 1"), "tests/test_a.py": tests})
    assert listed("_print_all") == ["test_print"]
    assert listed("Loop.next_item") == ["test_loop"]


def test_after_a_rename_the_tests_of_the_old_name_come_first(project, listed):
    code = "def old_total():\n    return 1 + 2\ndef other():\n    return 1\n"
    tests = "import a\ndef test_a_other():\n    a.other()\ndef test_total():\n    a.old_total()\ndef test_no(): ...\n"
    project.write({"a.py": code, "tests/test_a.py": tests}).commit()
    project.write({"a.py": code.replace("old_total", "new_total").replace("return 1\n", "return 5\n")})
    assert listed(diff="HEAD") == ["test_total", "test_a_other"]


@pytest.mark.parametrize("seed", range(3))
def test_every_test_with_a_chain_of_calls_is_listed_however_long(project, listed, seed):
    chance, size = random.Random(seed), 30
    calls = {at: {at + 1, chance.randrange(size)} - {size} if at % 12 else set() for at in range(size)}
    code = "".join(f"def f{at}():\n    pass\n" + "".join(f"    f{to}()\n" for to in calls[at]) for at in calls)
    tests = "import a\n" + "".join(f"def test_{at}():\n    a.f{at}()\n" for at in calls)
    project.write({"a.py": code, "tests/test_a.py": tests})
    reaching = [target := chance.randrange(size)]
    for reached in reaching:
        reaching += [at for at in calls if reached in calls[at] and at not in reaching]
    assert sorted(listed(f"f{target}")) == sorted(f"test_{at}" for at in reaching)


def test_behind_a_hub_the_unlikely_tests_are_counted_and_a_limit_is_stated(project, impact):
    code = """
        def shorten_title(): ...
        def other():
            shorten_title()
        def render(kind):
            if kind:
                if kind == "shorten":
                    shorten_title()
        """
    tests = "".join(f"def test_{at}():\n    render({at})\n" for at in range(80))
    project.write(
        {"a.py": code, "tests/test_a.py": f"from a import render\n{tests}def test_z():\n    render('shorten')\n"}
    )
    answer = impact("shorten_title")
    assert answer.data["tests"][0]["name"] == "test_z"
    assert len({test["name"] for test in answer.data["tests"] + answer.data["unlikely_tests"]}) == 81
    assert f"(not {len(answer.data['unlikely_tests'])} unlikely ones)" in answer.markdown
    assert project.run("tests", "shorten_title", "--all").stdout == "python -m pytest tests/test_a.py\n"
    with project.workspace.reading() as graph:
        assert select_tests(graph, with_members(graph, graph.nodes_named("render")[0]), limit=5).stopped_early


def test_where_tests_are_rare_impact_gives_up_guesses_and_says_so_but_follows_any_chain_of_calls(project, impact):
    def chain(name, start):
        return f"def {name}0(job):\n    {start}\n" + "".join(
            f"def {name}{at + 1}(job):\n    {name}{at}(job)\n" for at in range(400)
        )

    code = "class Job:\n    def wind_down(self): ...\n"
    code += chain("sure", "Job().wind_down()") + chain("guessed", "job.wind_down()")
    tests = "import a\ndef test_sure():\n    a.sure400(1)\ndef test_guessed():\n    a.guessed400(a.Job())\n"
    project.write({"a.py": code, "tests/test_a.py": tests})
    answer = impact("Job.wind_down")
    assert [test["name"] for test in answer.data["tests"]] == ["test_sure"]
    assert answer.data["stopped_early"]
    assert answer.markdown.endswith("To search all the way for tests: `synapses tests a.py::Job.wind_down`")
    assert project.run("tests", "a.py::Job.wind_down").stdout == "python -m pytest tests/test_a.py\n"


def test_titled_tests_are_nodes_and_hide_no_name(project, impact, listed):
    project.write(
        {
            "cart.ts": "export function total() {}\nexport function fill() {}\n",
            "cart.test.ts": """
                import { fill, total } from "./cart";
                describe("total", () => {
                  beforeEach(() => fill());
                  it("is zero", () => total());
                  it.each([1])("takes %i", (n) => {});
                });
                test("is apart", () => {});
                """,
            "lib/cart.rb": "class Basket\n  def sum; end\nend\n",
            "spec/cart_spec.rb": """
                RSpec.describe Basket do
                  it "sums" do
                    Basket.new.sum
                  end
                  it "does nothing" do
                  end
                end
                """,
        }
    )
    assert [(test["name"], test["line"]) for test in impact("cart.ts::total").data["tests"]] == [("is zero", 4)]
    assert listed("fill") == ["total.is zero", "total.takes %i"]
    assert impact("Basket.sum").markdown.endswith("Run: `rspec spec/cart_spec.rb:2`")


def test_product_code_with_a_name_like_a_test(project):
    paths = ["src/main/kotlin/TypeSpec.kt", "src/main/java/spec/A.java", "lib/KeySpec.cs", "src/test/kotlin/ASpec.kt"]
    project.write(dict.fromkeys(paths, "class A {}\n"))
    with project.workspace.reading() as graph:
        assert [graph.file_node(path).is_test for path in paths] == [False, False, False, True]


OF_UNKNOWN_FRAMEWORKS = {
    "cart_test.go": {
        "cart.go": "package shop\nfunc total() {}\n",
        "cart_test.go": 'package shop\nimport "x.io/spec"\nvar sums = spec.Case("sums", func() { total() })\n',
    },
    "tests/cart_spec.py": {
        "cart.py": "def total(): ...\n",
        "tests/cart_spec.py": "from cart import total\ndef describe_cart():\n    def it_sums(): total()\n",
    },
    "tests/test_cart.py": {
        "cart.py": "def total(): ...\n",
        "tests/test_cart.py": "import cart\ndef test_other(): ...\ndef should_sum(): cart.total()\n",
    },
    "__tests__/cart.js": {
        "cart.js": "export function total() {}\n",
        "__tests__/cart.js": 'import { total } from "../cart.js";\nexport const cases = { sums() { total(); } };\n',
    },
    "src/test/kotlin/CartSpec.kt": {
        "src/main/kotlin/Cart.kt": "fun total() {}\n",
        "src/test/kotlin/CartSpec.kt": 'class CartSpec : StringSpec({\n    "sums" { total() }\n})\n',
    },
    "src/test/java/CartIT.java": {
        "src/main/java/Cart.java": "class Cart { static void total() {} }\n",
        "src/test/java/CartIT.java": "class CartIT {\n@Property void sums() { Cart.total(); }\n}\n",
    },
    "Shop.Tests/CartSpecs.cs": {
        "Cart.cs": "class Cart { public static void total() {} }\n",
        "Shop.Tests/CartSpecs.cs": "class When_summing { Because of = () => Cart.total(); }\n",
    },
    "test/cart_test.rb": {
        "cart.rb": "class Cart\n  def self.total; end\nend\n",
        "test/cart_test.rb": 'class CartTest < Minitest::Test\n  should "sum" do\n    Cart.total\n  end\nend\n',
    },
    "tests/CartCest.php": {
        "cart.php": "<?php\nfunction total() {}\n",
        "tests/CartCest.php": "<?php\nclass CartCest {\nfunction sums() { total(); }\n}\n",
    },
    "tests/cart.rs": {
        "Cargo.toml": '[package]\nname = "shop"\n',
        "src/lib.rs": "pub fn total() {}\n",
        "tests/cart.rs": "#[quickcheck]\nfn sums() { shop::total() }\n",
    },
    "test/cart_test.dart": {
        "lib/cart.dart": "void total() {}\n",
        "test/cart_test.dart": "import '../lib/cart.dart';\nvoid main() { test('sums', () { total(); }); }\n",
    },
}


@pytest.mark.parametrize("path", OF_UNKNOWN_FRAMEWORKS)
def test_a_file_of_tests_is_listed_whole_where_no_known_test_makes_the_call(project, impact, path):
    project.write(OF_UNKNOWN_FRAMEWORKS[path])
    assert [test["file"] for test in impact("total").data["tests"]] == [path]


def test_a_special_method_s_name_in_a_test_does_not_mean_every_class_that_has_one(project, listed):
    test = "<?php\nclass MockTest { function testMock() { mock(Other::class)->shouldReceive('__invoke'); } }\n"
    project.write({"Pay.php": "<?php\nclass Pay { function __invoke() {} }\n", "tests/MockTest.php": test})
    assert not listed("Pay.__invoke")
