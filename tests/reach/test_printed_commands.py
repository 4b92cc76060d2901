"""Each test of these projects that runs leaves a file of its name, so a real runner shows which ones it ran."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

NODE_MODULES = Path(__file__).with_name("runners") / "node_modules"
GO = os.environ.get("SYNAPSES_TEST_GO") or shutil.which("go")


def ran(project, tmp_path, *arguments):
    printed = project.run("tests", *arguments)
    assert printed.returncode == 0, printed.stderr
    (marks := tmp_path / "marks").mkdir()
    programs = [str(Path(program).parent) for program in (sys.executable, GO) if program]
    settings = {"PATH": os.pathsep.join([*programs, os.environ["PATH"]]), "MARKS": str(marks), "GOFLAGS": "-vet=off"}
    done = subprocess.run(
        ["sh", "-ec", printed.stdout], cwd=project.root, env=os.environ | settings, capture_output=True, text=True
    )
    assert done.returncode == 0, printed.stdout + done.stdout + done.stderr
    return sorted(mark.name for mark in marks.iterdir())


@pytest.mark.parametrize("runner", ["pytest", "unittest"])
def test_python(project, tmp_path, runner):
    tests = """
        import os, pathlib, unittest
        import cart
        def mark(name):
            pathlib.Path(os.environ["MARKS"], name).touch()
        class CartTests(unittest.TestCase):
            def test_total(self):
                mark("total"), cart.total()
            def test_total_not(self):
                mark("not")
        """
    settings = f"# run with {runner}\n"
    files = {"cart.py": "def total():\n    return 1\n", "tests/test_cart.py": tests, "pyproject.toml": settings}
    project.write({f"my $(shop)/{path}": text for path, text in files.items()}).commit()
    project.write({"my $(shop)/cart.py": "def total():\n    return 2\n"})
    assert f"python -m {runner} " in project.run("tests").stdout
    assert ran(project, tmp_path, "--diff", "HEAD") == ["total"]


@pytest.mark.skipif(not NODE_MODULES.exists(), reason="needs `npm install` in tests/reach/runners")
@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_javascript(project, tmp_path, runner):
    head = {
        "vitest": 'import fs from "fs"; import { describe, it } from "vitest"; import { total } from "./cart.js";',
        "jest": 'const fs = require("fs"); const { total } = require("./cart.js");',
    }[runner]
    head += "\nconst mark = (name) => fs.writeFileSync(`${process.env.MARKS}/${name}`, '');\n"
    tests = """
describe("a cart (new)", () => {
  it("costs $5 * [2], doesn't it? `touch x`", () => { total(); mark("odd"); });
  it("sums", () => { total(); mark("sums"); });
  it("sums not", () => { mark("not"); });
  it.each([1, 2])("takes %i", (n) => { total(); mark(`each${n}`); });
});
describe("other", () => { it("sums", () => { mark("other"); }); });
"""
    code = "function total() {}\n" + ("export { total };" if runner == "vitest" else "module.exports = { total };")
    project.write(
        {
            ".gitignore": "node_modules\n",
            "package.json": json.dumps({"devDependencies": {runner: "*"}}),
            "cart.js": code,
            "cart.test.js": head + tests,
            "whole.test.js": head + 'it("all", () => { total(); mark("whole"); });',
        }
    )
    (project.root / "node_modules").symlink_to(NODE_MODULES)
    assert ran(project, tmp_path, "total") == ["each1", "each2", "odd", "sums", "whole"]


@pytest.mark.skipif(not GO, reason="needs Go")
def test_go(project, tmp_path):
    tests = """
        package cart
        import ("os"; "testing")
        func mark(name string) { os.WriteFile(os.Getenv("MARKS")+"/"+name, nil, 0o600) }
        func TestTotal(t *testing.T) { Total(); mark("total") }
        func TestTotalNot(t *testing.T) { mark("not") }
        func TestMany(t *testing.T) {
            t.Run("sums (a+b)", func(t *testing.T) { Total(); mark("sub") })
            t.Run("other", func(t *testing.T) { mark("other") })
        }
        """
    code = "package cart\nfunc Total() {}\n"
    project.write({"go.mod": "module shop\ngo 1.21\n", "cart/cart.go": code, "cart/cart_test.go": tests})
    assert ran(project, tmp_path, "Total") == ["sub", "total"]


GINKGO = {
    "go.mod": "module shop\ngo 1.21\n",
    "cart/cart.go": "package cart\nfunc Total() int { return 1 }\n",
    "cart/cart_suite_test.go": """
        package cart
        import ("testing"; . "github.com/onsi/ginkgo/v2")
        func TestCart(t *testing.T) { RunSpecs(t, "Cart") }
        func TestOther(t *testing.T) {}
        """,
    "cart/cart_test.go": """\
        package cart
        import . "github.com/onsi/ginkgo/v2"
        var _ = Describe("Cart", func() {
            It("sums", func() { Total() })
            It("is empty", func() {})
            When("filled", func() {
                BeforeEach(func() { Total() })
                It("has items", func() {})
            })
            DescribeTable("counts", func(n int) { Total() },
                Entry("one", 1),
            )
            Context("in steps", Ordered, func() {
                It("opens", func() {})
                It("closes", func() { Total() })
            })
        })
        """,
}


def test_ginkgo(project, listed):
    project.write(GINKGO)
    assert listed("Total") == ["Cart.sums", "Cart.in steps.closes", "Cart.filled.has items", "Cart.counts.one"]
    focus = r"'-ginkgo.focus-file=/cart_test\.go:4,8,11,13'"
    assert project.run("tests", "Total").stdout == f"go test ./cart -run '^(TestCart)$' {focus}\n"
    project.write({path: text.replace("/v2", "") for path, text in GINKGO.items()})
    assert project.run("tests", "Total").stdout == "go test ./cart -run '^(TestCart)$'\n"


JAVA = {
    "src/main/java/shop/Cart.java": "package shop;\npublic class Cart { public static void total() {} }\n",
    "src/test/java/shop/CartTest.java": """
        package shop;
        class CartTest {
            @Test void sums() { Cart.total(); }
            @Test void other() {}
        }
        """,
}
OTHER_RUNNERS = {
    "mvn test '-Dtest=shop.CartTest#sums'": JAVA | {"pom.xml": "<project/>"},
    "./gradlew test --tests=shop.CartTest.sums": JAVA | {"build.gradle": "", "gradlew": "#!/bin/sh\n"},
    "cargo test -- cart::tests::sums": {
        "Cargo.toml": '[package]\nname = "shop"\n',
        "src/lib.rs": "mod cart;\n",
        "src/cart.rs": """
            pub fn total() {}
            #[cfg(test)]
            mod tests {
                #[test]
                fn sums() { super::total() }
                #[test]
                fn other() {}
            }
            """,
    },
    "dotnet test Shop.csproj --filter 'FullyQualifiedName~CartTests.Sums'": {
        "Shop.csproj": "<Project/>",
        "Cart.cs": "class Cart { public static void total() {} }\n",
        "CartTests.cs": "class CartTests {\n[Fact] void Sums() { Cart.total(); }\n[Fact] void Other() {}\n}\n",
    },
    r"vendor/bin/phpunit --filter '/\b(CartTest::testSums)\b/'": {
        "phpunit.xml": "<phpunit/>",
        "src/cart.php": "<?php\nfunction total() {}\n",
        "tests/CartTest.php": "<?php\nclass CartTest {\nfunction testSums() { total(); }\nfunction testOther() {}\n}\n",
    },
    "python manage.py test shop.tests.CartTests.test_sums": {
        "manage.py": "",
        "shop/cart.py": "def total(): ...\n",
        "shop/tests.py": """
            from django.test import TestCase
            from shop.cart import total
            class CartTests(TestCase):
                def test_sums(self): total()
                def test_other(self): ...
            """,
    },
}


@pytest.mark.parametrize("command", OTHER_RUNNERS)
def test_other_runners(project, impact, command):
    project.write(OTHER_RUNNERS[command])
    assert impact("total").markdown.endswith(f"Run: `{command}`")


def test_what_cannot_be_run_is_said(project):
    project.write({"a.js": "export function f() {}\nexport function g() {}\n"})
    project.write({"a.test.js": 'import { f } from "./a.js";\nit("works", () => f());\n'})
    done = project.run("tests", "f")
    assert (done.returncode, done.stdout) == (2, "")
    assert "No command is known for 1 test in a.test.js." in done.stderr
    assert "No test was found to reach it" in project.run("tests", "g").stderr
    assert "either" in project.run("tests", "f", "--diff", "HEAD").stderr
