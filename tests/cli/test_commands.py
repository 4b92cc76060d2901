import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from support.project import SYNAPSES

FILES = {
    "shop/cart.py": "class Cart:\n    def total(self):\n        return 42\n",
    "shop/pay.py": """
        from shop.cart import Cart

        def pay(cart: Cart, other):
            print(cart.total(), other.total(), undefined())
        """,
}


@pytest.fixture
def shop(project):
    return project.write(FILES)


def test_index_counts_and_lists_what_it_skipped(shop):
    shop.write({"blob.py": b"\0\1\2" * 50}).commit()
    done = shop.run("index")
    assert (done.returncode, done.stderr) == (0, "")
    assert "Files  2 (2 python)" in done.stdout
    assert "1 resolved, 1 possible, 1 external, 1 unknown" in done.stdout
    assert "Skipped 1:\n  blob.py: " in done.stdout
    again = json.loads(shop.run("index", "--json").stdout)
    assert (again["parsed"], list(again["skipped"])) == (0, ["blob.py"])
    assert json.loads(shop.run("index", "--json", "--rebuild").stdout)["parsed"] == 3
    assert shop.git("status", "--porcelain") == ""


def test_index_imports_nothing_slow(shop):
    command = [sys.executable, "-X", "importtime", "-m", "synapses", "index"]
    log = subprocess.run(command, cwd=shop.root, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "apsw" in imported
    assert not imported & {"attrs", "cattrs", "mcp", "pygls", "networkx", "tree_sitter"}


def test_the_project_is_found_from_a_subfolder_unless_git_ignores_it(shop):
    shop.write({".gitignore": "scratch/\n", "scratch/try.py": "def attempt(): pass\n"})

    def run_in(folder, *arguments):
        return subprocess.run([SYNAPSES, *arguments], cwd=shop.root / folder, capture_output=True, text=True).stdout

    assert json.loads(run_in("shop", "index", "--json"))["root"] == str(shop.root)
    assert json.loads(run_in("scratch", "index", "--json"))["root"] == str(shop.root / "scratch")
    assert json.loads(run_in("shop", "context", "./cart.py:3", "--json"))["data"]["target"]["name"] == "total"


def test_the_top_and_home_folders_are_refused(shop, synapses_home):
    at_home = os.environ | {"HOME": str(shop.root), "USERPROFILE": str(shop.root)}
    for done in (shop.run("index", "/"), shop.run("index", env=at_home), shop.run("search", "Cart", env=at_home)):
        assert (done.returncode, "is not a project" in done.stderr) == (2, True)
    assert not list(synapses_home.iterdir())


def test_questions(shop):
    context = shop.run("context", "Cart.total", "--intent", "modify", "--budget", "300").stdout
    assert "return 42" in context and "cart.total()" in context and len(context) <= 1200
    assert "shop/cart.py" in shop.run("search", "cart", "total", "--limit", "1").stdout
    impact = json.loads(shop.run("impact", "Cart.total", "--root", str(shop.root), "--json").stdout)
    assert [caller["name"] for caller in impact["data"]["proven"]] == ["pay"]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["context", "Cart.totl"], "Cart.total"),
        (["context", "Cart", "--intent", "admire"], "'modify'"),
        (["impact"], "either"),
        (["index", "nowhere"], "does not exist"),
        (["export", "--format", "png"], "'jsonl'"),
    ],
)
def test_bad_input_gets_advice_and_no_traceback(shop, arguments, advice):
    done = shop.run(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert advice in done.stderr and "Traceback" not in done.stderr


def test_help_and_languages(shop):
    listed = shop.run("--help").stdout
    promised = ("index", "context", "search", "impact", "check", "export", "lsp", "mcp", "serve", "connect", "doctor")
    assert all(f"\n  {command} " in listed for command in promised)
    tiers = {language["name"]: language["tier"] for language in json.loads(shop.run("languages", "--json").stdout)}
    assert tiers["python"] == 0
    assert ".py" in shop.run("languages").stdout


def test_doctor_names_a_broken_grammar_and_broken_settings(shop, tmp_path):
    # Workers get the parent's import path, so this stands in for a damaged install of one grammar.
    damaged = tmp_path / "damaged"
    real = Path(find_spec("tree_sitter_language_pack").origin).parent
    (damaged / real.name / "bindings").mkdir(parents=True)
    for file in real.rglob("*"):
        if file.is_file() and "__pycache__" not in file.parts and not file.name.startswith("go."):
            (damaged / real.name / file.relative_to(real)).symlink_to(file)
    shop.write({"main.go": "package main\n"})
    environment = os.environ | {"PYTHONPATH": str(damaged), "HOME": str(tmp_path / "home")}
    index = shop.run("index", env=environment).stdout
    assert "2 python" in index and "main.go: the go grammar cannot be loaded" in index

    shop.write({"synapses.json": '{"exclud": []}'})
    done = shop.run("doctor", env=environment)
    failures = [line.split(maxsplit=2)[1:] for line in done.stdout.splitlines() if line.startswith("FAIL")]
    assert (done.returncode, [name for name, _ in failures]) == (1, ["grammars", "settings"]), done.stdout
    assert failures[0][1].startswith("go: ")
    assert "exclud" in failures[1][1]


def test_doctor_names_a_missing_sdk_and_a_clients_unreadable_settings(shop, tmp_path):
    (tmp_path / "mcp.py").write_text("raise ImportError('no module named pywintypes')")
    shop.write({".mcp.json": '{"mcpServers": '})
    done = shop.run("doctor", env=os.environ | {"PYTHONPATH": str(tmp_path), "HOME": str(tmp_path / "home")})
    assert done.returncode == 1
    assert "The MCP server cannot be loaded: no module named pywintypes" in done.stdout
    assert "Whether Claude Code is connected is not known" in done.stdout
