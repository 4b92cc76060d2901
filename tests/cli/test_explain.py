import json
import os
import re
import subprocess
import sys

import pytest

from support.altered_build import PACKAGE, with_line_replaced
from synapses.index.cache import GRAPH_MAKING_FOLDERS, GRAPH_MAKING_MODULES

FILES = {
    "shop/cart.py": """
        class Cart:
            def total(self):
                return 42

        def new_cart() -> Cart: ...
        """,
    "shop/pay.py": """
        from shop.cart import new_cart

        def pay(other):
            cart = new_cart()
            print("é", cart.total(), other.total(), undefined())
        """,
}


@pytest.fixture
def shop(project):
    return project.write(FILES)


def sites_in(output):
    """Each site's text, under its heading."""
    return {block.partition("\n")[0]: block for block in output.split("\n\n")[1:]}


def test_explain_follows_each_site_to_its_outcome(shop):
    done = shop.run("explain", "shop/pay.py:5")
    assert (done.returncode, done.stderr) == (0, "")
    sites = sites_in(done.stdout)
    proven = sites["CALLS at `total`, column 21"]
    assert "Expression  new_cart().total()" in proven
    assert "new_cart() → a value of type Cart" in proven
    assert "<instance Cart> (in shop/cart.py) → a value of type Cart" in proven
    assert "resolved: shop/pay.py::pay CALLS shop/cart.py::Cart.total, line 2" in proven
    guessed = sites["CALLS at `total`, column 36"]
    assert "?.total → not known" in guessed
    assert "possible: shop/pay.py::pay CALLS shop/cart.py::Cart.total" in guessed
    assert "external: print" in sites["CALLS at `print`, column 5"]
    assert "unknown: no definition of undefined" in sites["CALLS at `undefined`, column 45"]
    assert "shop/pay.py IMPORTS shop/cart.py" in shop.run("explain", "shop/pay.py:1").stdout
    assert "No site is on this line" in shop.run("explain", "shop/pay.py:2").stdout
    assert "with a greater --depth" in shop.run("explain", "shop/pay.py:5", "--depth", "1").stdout


def test_explain_shows_the_choice_of_an_overload(project):
    java = 'class A {\n void put(int count) {}\n void put(String text) {}\n void run() { put("a"); }\n}\n'
    output = project.write({"A.java": java}).run("explain", "A.java:4").stdout
    assert "which of 2 named put fits the arguments → method A.java::A.put(text)" in output
    assert "CALLS A.java::A.put, line 3" in output


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ("shop/pay.py", "is not a file and a line"),
        ("shop/pay.py:6", "has lines 1 to 5"),
        ("shop/gone.py:1", "is not in the graph"),
        ("blob.py:1", "was skipped: binary"),
    ],
)
def test_explain_names_what_is_wrong_with_a_place(shop, place, cause):
    done = shop.write({"blob.py": b"\0\1\2" * 50}).run("explain", place)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_the_log_level_comes_from_an_option_or_a_variable(shop):
    assert "DEBUG Parsed shop/pay.py" in shop.run("--log-level", "debug", "index").stderr
    shop.write({"blob.py": b"\0\1\2" * 50})
    assert shop.run("index", env=os.environ | {"SYNAPSES_LOG": "INFO"}).stderr == "INFO Skipped blob.py: binary\n"
    refused = shop.run("index", env=os.environ | {"SYNAPSES_LOG": "loud"})
    assert refused.returncode == 2 and "SYNAPSES_LOG" in refused.stderr


def test_syntax_errors_are_counted_until_they_are_mended(shop):
    shop.write({"shop/tax.py": "def rate():\n    return 1\n\nx = = 2\n"})
    assert "in 1 of the files. The code around it is read:\n  shop/tax.py:4" in shop.run("index").stdout
    assert "syntax error at line 4" in shop.run("explain", "shop/tax.py:1").stdout
    shop.write({"shop/tax.py": "x = 2\n"})
    assert json.loads(shop.run("index", "--json").stdout)["syntax_errors"] == {}


def test_a_fault_in_the_resolver_stays_visible(shop, tmp_path):
    line = "        if type(found) is Named or not extended or isinstance(value, Module):"
    environment = with_line_replaced(tmp_path, "resolve/members.py", line, f"        assert name != 'lost'\n{line}")
    # Enough files for workers to resolve them.
    shop.write({f"use{number}.py": "from shop.cart import Cart\nCart().lost()\n" for number in range(70)})
    first = shop.run("index", env=environment)
    assert first.stderr.count("Traceback") == 1 and "assert name != 'lost'" in first.stderr
    assert "Synapses failed on 70 of the lines" in first.stdout
    cached = json.loads(shop.run("index", "--json", env=environment).stdout)
    assert (cached["parsed"], len(cached["faults"]), cached["calls"]["resolved"]) == (0, 70, 72)
    doctor = shop.run("doctor", env=environment)
    assert doctor.returncode == 1 and re.search(r"FAIL +project +Synapses failed on 70", doctor.stdout)
    assert "assert name != 'lost'" in shop.run("explain", "use3.py:2", env=environment).stdout
    shop.write({"use3.py": "", "use4.py": None})
    assert len(json.loads(shop.run("index", "--json", env=environment).stdout)["faults"]) == 68


def test_a_fault_in_a_frameworks_rule_stays_visible_until_its_cause_goes(shop, tmp_path):
    line = "    path = _PARAMETER.sub(_parameter, written"
    environment = with_line_replaced(
        tmp_path, "frameworks/route_paths.py", line, f"    assert written != '/lost'\n{line}"
    )
    views = "from flask import Flask\nfrom paths import CART\napp = Flask('')\n@app.get(CART)\ndef cart(): ...\n"
    shop.write({"views.py": views, "paths.py": "CART = '/lost'\n"})
    assert "Synapses failed on 1 of the lines" in shop.run("index", env=environment).stdout
    assert "views.py:4: AssertionError" in shop.run("routes", env=environment).stderr
    doctor = shop.run("doctor", env=environment)
    assert doctor.returncode == 1 and "views.py:4: AssertionError" in doctor.stdout
    assert "AssertionError in route_paths.py" in shop.run("explain", "views.py:4", env=environment).stdout
    mended = shop.write({"paths.py": "CART = '/cart'\n"}).run("routes", env=environment)
    assert "/cart" in mended.stdout and not mended.stderr


def test_a_fault_in_a_lowering_leaves_its_traceback_in_the_log(shop, tmp_path):
    line = "        interface, nodes = builder.finish()"
    environment = with_line_replaced(
        tmp_path, "extract/extractor.py", line, f"        assert 'pay' not in path\n{line}"
    )
    done = shop.run("index", env=environment)
    assert "shop/pay.py: Synapses failed on it: AssertionError" in done.stdout
    assert "Synapses failed on shop/pay.py\nTraceback" in done.stderr and "assert 'pay' not in path" in done.stderr


def test_files_are_read_once_their_grammar_is_repaired(shop, tmp_path):

    (tmp_path / "tree_sitter_language_pack.py").write_text("raise ImportError('damaged')")
    broken = shop.run("index", "--json", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert "grammar cannot be loaded" in json.loads(broken.stdout)["skipped"]["shop/pay.py"]
    repaired = json.loads(shop.run("index", "--json").stdout)
    assert (repaired["skipped"], repaired["calls"]["resolved"]) == ({}, 2)


def test_the_cache_version_covers_all_that_a_worker_loads():
    modules = [
        ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)
        for folder in GRAPH_MAKING_FOLDERS
        for file in (PACKAGE / folder).rglob("[!_]*.py")
    ]
    modules += ["synapses.index.worker", "synapses.index.linking", "synapses.store.graph_writer"]
    program = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    paths = [name.split(".")[1:] for name in loaded if name.startswith("synapses.") and name.count(".") > 1]
    outside = [path for path in paths if path[0] not in GRAPH_MAKING_FOLDERS]
    assert outside
    assert [path for path in outside if path[1] not in GRAPH_MAKING_MODULES.get(path[0], ())] == []
