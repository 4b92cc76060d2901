"""What each kind of rule finds, and what it leaves alone."""

import pytest
from pathspec import GitIgnoreSpec

from synapses.rules.selection import Selection

WEB_TO_DB = {"from_file_pattern": "app/web/**", "to_file_pattern": "app/db/**"}
LAYERS = ["app/web/**", "app/services/**", "app/db/**"]


def test_a_forbidden_import_is_one_violation_on_the_import(shop):
    shop.rules({"description": "Go through a service.", "forbidden_edge": WEB_TO_DB | {"edge_type": "IMPORTS"}})
    assert shop.sites() == []
    shop.write({"app/web/cart.py": 's = "🐍🐍"; from app.db.store import save, Session\nsave()\n'})
    (found,) = shop.report().violations
    line = (shop.project.root / found.file).read_bytes()
    assert line[found.column : found.column + found.length] == b"app.db.store"
    assert found.message == "Go through a service. Must not import app/db/store.py."


def test_an_import_over_several_lines_is_one_violation(shop):
    several = "from {} import (\n    save as s,  # why\n\n    Session\n)\n"
    shop.write(
        {"app/web/x.py": several.format("app.db.store") + "from app.db.store import save\n" + several.format("lib")}
    )
    shop.rules({"forbidden_edge": WEB_TO_DB | {"to_external": "lib"}})
    assert shop.sites() == ["app/web/x.py:1", "app/web/x.py:6", "app/web/x.py:8"]


@pytest.mark.parametrize(
    "pattern", ["app/*", "app/*/", "/app", "app/db", "app/db/", "*/db/store.py", "app/db/**", "app/d"]
)
def test_the_quick_ways_to_match_agree_with_pathspec(pattern):
    paths = ["app/a.py", "app/db/store.py", "app/db/x/y.py", "app/dbx/a.py", "apple/a.py", "lib/app/db/a.py"]
    selection = Selection({path: number for number, path in enumerate(paths)}, lambda path: True)
    assert {paths[file] for file in selection.files(pattern)} == set(
        GitIgnoreSpec.from_lines([pattern]).match_files(paths)
    )


def test_a_transitive_import_shows_its_chain(shop):
    shop.rules({"transitive": True, "forbidden_edge": WEB_TO_DB})
    (found,) = shop.report().violations
    assert [step.text for step in found.chain] == [
        "app/web/views.py imports app/services/orders.py",
        "app/services/orders.py imports app/db/store.py",
    ]


def test_an_exemption_in_the_middle_cuts_a_chain(shop):
    shop.rules({"transitive": True, "forbidden_edge": WEB_TO_DB, "exemptions": [{"from_file_pattern": "orders.py"}]})
    assert (shop.sites(), shop.notices()) == ([], [])


def test_calls_are_banned_by_name_directly_or_through_other_functions(shop):
    ban = {"from_file_pattern": "app/web/**", "edge_type": "CALLS", "to_name_pattern": "sav*"}
    shop.rules({"forbidden_edge": ban}, {"transitive": True, "forbidden_edge": ban})
    (found,) = shop.report().violations
    assert (found.rule, found.line, [step.text for step in found.chain]) == (
        "r1",
        4,
        ["buy calls place", "place calls save"],
    )


def test_a_construction_is_a_call_of_its_class(shop):
    shop.write(
        {"app/web/cart.py": "from app.db import store as s\nclass Cart:\n  def f(self): s.Session()\ns.Session()\n"}
    )
    shop.rules(
        {
            "forbidden_edge": {
                "from_kind": "class",
                "from_name_pattern": "Cart",
                "edge_type": "CALLS",
                "to_name_pattern": "Session",
            }
        }
    )
    assert shop.sites() == ["app/web/cart.py:3"]


def test_a_possible_call_breaks_no_rule(shop):
    shop.write(
        {"app/db/row.py": "class Row:\n    def purge(self): pass\n", "app/web/x.py": "def f(x):\n    x.purge()\n"}
    )
    shop.rules({"forbidden_edge": WEB_TO_DB | {"edge_type": "CALLS"}})
    assert shop.sites() == []


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("from os import path\npath.join('a')\n", [1]),
        ("import os.path\n", [1]),
        ("from os.path import join as j\n", [1]),
        ("import os\nos.path.join('a')\n", [2]),
        ("import os\nfrom os import pathsep\nos.getcwd()\n", []),
    ],
)
def test_a_banned_member_of_a_library(shop, source, lines):
    shop.write({"app/x.py": source})
    shop.rules({"forbidden_edge": {"to_external": "os.path"}})
    assert shop.sites() == [f"app/x.py:{line}" for line in lines]


def test_a_missing_module_of_the_project_is_not_external(shop):
    shop.write({"app/x.py": "import app.nope\nimport requests\n"})
    shop.rules({"forbidden_edge": {"to_external": "*"}})
    assert shop.sites() == ["app/x.py:2"]


def test_layers_may_only_import_downwards(shop):
    shop.rules({"layers": LAYERS})
    shop.write(
        {
            "app/db/a.py": "import app.web.views\n",
            "app/db/b.py": "import app.glue\n",
            "app/glue.py": "import app.web.views\n",
        }
    )
    assert shop.sites() == ["app/db/a.py:1"]
    shop.rules({"layers": LAYERS, "transitive": True})
    assert shop.sites() == ["app/db/a.py:1", "app/db/b.py:1"]


def test_a_file_belongs_to_the_narrowest_layer(shop):
    shop.rules({"layers": ["app/**", "app/db/**"]})
    shop.write({"app/db/a.py": "import app.web.views\n"})
    assert shop.sites() == ["app/db/a.py:1"]


def test_independent_modules(shop):
    shop.rules({"independent": ["app/web/**", "app/db/**"]}, {"independent": ["app/web", "app/db"], "transitive": True})
    assert [violation.rule for violation in shop.report().violations] == ["r1"]
    shop.rules({"independent": "app/*/"})
    assert shop.sites() == ["app/services/orders.py:1", "app/web/views.py:1"]


def test_a_public_interface(shop):
    shop.write({"app/db/api.py": "from app.db.store import save\n", "app/x.py": "from app.db.api import save\n"})
    shop.rules({"public_interface": {"module": "app/db/**", "through": "api.py"}})
    (found,) = shop.report().violations
    assert found.file == "app/services/orders.py"
    assert "go through app/db/api.py" in found.message


def test_a_cycle_of_folders_is_reported_at_its_weakest_link(shop):
    shop.write({"app/web/more.py": "import app.services.orders\n", "app/services/mail.py": "import app.web.views\n"})
    shop.rules({"acyclic": "app/*"}, {"acyclic": "app/**"})
    (found,) = shop.report().violations
    assert (found.file, found.message) == (
        "app/services/mail.py",
        "Import cycle: app/services → app/web → app/services.",
    )


@pytest.mark.parametrize(
    "files",
    [
        {
            "p/a.py": "import p.b\nclass A: pass\n",
            "p/b.py": "import p.c\n",
            "p/c.py": "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from p.a import A\n",
        },
        {
            "p/a.ts": "import './b';\nexport class A {}\n",
            "p/b.ts": "import './c';\n",
            "p/c.ts": "import type { A } from './a';\n",
        },
    ],
    ids=["python", "typescript"],
)
def test_a_type_only_import_closes_a_cycle_only_when_asked(shop, files):
    shop.write(files)
    shop.rules({"acyclic": "p/*"}, {"acyclic": "p/*", "include_type_only": True})
    assert [violation.rule for violation in shop.report().violations] == ["r1"] * 3


@pytest.mark.parametrize("pattern", ["/*", "/*/", "*/"])
def test_the_top_folders_can_be_modules(shop, pattern):
    shop.write({"app/db/more.py": "import app.db.store\n", "app/db/store.py": "import app.db.more\n"})
    shop.write({"tools/run.py": "import app.web.views\n"})
    shop.rules({"acyclic": pattern}, {"independent": pattern})
    assert [(found.rule, found.file) for found in shop.report().violations] == [("r1", "tools/run.py")]


def test_imports_inside_functions_can_be_left_out(shop):
    shop.write({"app/web/x.py": "def f():\n    import app.db.store\n"})
    shop.rules({"forbidden_edge": WEB_TO_DB}, {"forbidden_edge": WEB_TO_DB, "include_deferred": False})
    assert [violation.rule for violation in shop.report().violations] == ["r"]


def test_a_cycle_through_a_barrel_says_so(shop):
    shop.write(
        {
            "ui/index.ts": "export * from './axis';\nexport { Chart } from './chart';\n",
            "ui/axis.ts": "export class Axis {}\n",
            "ui/chart.ts": "import { Axis } from './index';\nexport class Chart { axis = new Axis(); }\n",
        }
    )
    shop.rules({"acyclic": "ui/**"})
    assert shop.sites() == ["ui/chart.ts:1", "ui/index.ts:2"]
    assert (
        "ui/chart.ts → ui/index.ts → ui/chart.ts. It passes through the barrel" in shop.report().violations[0].message
    )


def test_a_use_that_needs_no_import_counts_as_one(shop):
    shop.write(
        {
            "db/Row.java": "package db;\npublic class Row {\n  web.Page a;\n  web.Page b;\n}\n",
            "web/Page.java": "package web;\npublic class Page {}\n",
        }
    )
    shop.rules({"layers": ["/web/**", "/db/**"]})
    assert shop.sites() == ["db/Row.java:3"]


def test_an_import_of_a_go_package_is_one_violation(shop):
    shop.write(
        {
            "go.mod": "module example.com/shop\n",
            "db/a.go": "package db\nfunc A() {}\n",
            "db/b.go": "package db\nfunc B() {}\n",
            "web/web.go": 'package web\nimport "example.com/shop/db"\nfunc F() { db.A(); db.B() }\n',
        }
    )
    shop.rules({"layers": ["db/**", "web/**"]})
    assert shop.sites() == ["web/web.go:2"]


def test_what_matches_nothing_is_reported_on_its_line(shop):
    shop.write({"app/web/x.py": "import os  # synapses: ignore[r] old\nimport re  # synapses: ignore[nope]\n"})
    shop.rules(
        {"forbidden_edge": WEB_TO_DB, "exemptions": [{"from_file_pattern": "views.py"}]},
        {"layers": ["app/web/**", "app/dbb/**"]},
        {"forbidden_edge": {"to_name_pattern": "absent"}},
    )
    notices = shop.report().notices
    assert [notice.message.split(". ")[0] for notice in notices] == [
        'This comment suppresses no violation of "r".',
        'There is no rule "nope"',
        "This exemption matches no violation.",
        'The pattern "app/dbb/**" matches no file.',
        '"absent" matches no definition',
    ]
    assert "app/dbb" in (shop.project.root / "synapses.json").read_text().splitlines()[notices[3].line - 1]


CRATE = {
    "Cargo.toml": '[package]\nname = "shop"\n',
    "src/lib.rs": "/* é */ pub mod db; mod web;\npub struct Config;\n",
    "src/db.rs": "mod pool;\nuse super::Config;\npub fn open(config: Config) {}\npub struct Handle;\n",
    "src/db/pool.rs": "use super::Handle;\npub fn take(handle: Handle) {}\n",
    "src/web/mod.rs": "use crate::Config;\npub fn serve(config: Config) {}\n",
}


@pytest.mark.parametrize("use", ["pub use web::serve;", "fn run() { web::serve(Config) }"])
def test_declaring_a_rust_module_is_no_dependency_but_using_it_is(shop, use):
    shop.write(CRATE)
    shop.rules({"acyclic": "src/**"}, {"forbidden_edge": {"to_file_pattern": "src/web/**"}})
    assert shop.sites() == []
    shop.write({"src/lib.rs": CRATE["src/lib.rs"] + use})
    assert sorted(shop.sites()) == ["src/lib.rs:3", "src/lib.rs:3", "src/web/mod.rs:1"]


@pytest.mark.parametrize("banned", ["std::fs", "std.fs"])
def test_a_library_is_banned_in_its_own_spelling(shop, banned):
    shop.write(CRATE | {"src/db/pool.rs": 'use std::fs;\nfn a() { fs::read("a"); }\n'})
    shop.rules({"forbidden_edge": {"to_external": banned}})
    assert shop.sites() == ["src/db/pool.rs:1"]


def test_a_go_import_is_the_same_violation_when_code_moves_inside_its_package(shop):
    save = "package db\nfunc Save() {}\n"
    view = 'package web\nimport "shop/app/db"\nfunc Buy() { db.Save() }\n'
    shop.write({"go.mod": "module shop\n", "app/db/store.go": save, "app/web/view.go": view})
    shop.rules({"forbidden_edge": WEB_TO_DB})
    _, data = shop.tool("validate", edits=[{"file": "app/db/store.go"}, {"file": "app/db/a.go", "content": save}])
    assert (data["new"], data["fixed"]) == ([], [])
    assert [each["file"] for each in data["existing"]] == ["app/web/view.go"]


@pytest.mark.parametrize(
    "files",
    [
        {
            "go.mod": "module shop\n",
            "src/web/a.go": "package web\ntype Store interface { Save() }\n",
            "src/db/a.go": "package db\ntype Row struct{}\nfunc (Row) Save() {}\n",
        },
        {
            "Cargo.toml": '[package]\nname = "shop"\n',
            "src/lib.rs": "mod db;\nmod web;\n",
            "src/web/mod.rs": "pub trait Store {}\nimpl Store for crate::db::Row {}\n",
            "src/db/mod.rs": "pub struct Row;\n",
        },
    ],
)
def test_a_type_does_not_depend_on_an_interface_that_its_file_never_names(shop, files):
    db_to_web = {"from_file_pattern": "src/db/**", "to_file_pattern": "src/web/**"}
    shop.write(files)
    shop.rules(
        {"forbidden_edge": db_to_web | {"edge_type": "IMPLEMENTS"}},
        {"forbidden_edge": db_to_web},
        {"forbidden_edge": db_to_web | {"to_name_pattern": "Store"}},
    )
    assert [violation.rule for violation in shop.report().violations] == ["r"]
    with shop.project.workspace.reading() as graph:
        assert not [pair for pair in graph.file_dependencies if pair[0].startswith("src/db/")]
