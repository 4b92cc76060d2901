"""A check that could not look must say so."""

import json
import os
import subprocess

import pytest

from support.project import SYNAPSES, Project
from synapses.editor.views import violation_items
from synapses.model.limits import MAX_FILE_BYTES
from synapses.project.caller import Caller
from synapses.workspace.catalog import tool_named
from synapses.workspace.projects import Projects

NO_DB = {"forbidden_edge": {"from_file_pattern": "app/web/**", "to_file_pattern": "app/db/**"}}
TOO_LARGE = "#" * (MAX_FILE_BYTES + 1)


@pytest.mark.parametrize(
    ("variables", "reason"),
    [({"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}, "safe.directory"), ({"PATH": ""}, "git is not on PATH")],
)
def test_gits_reason_is_shown(shop, tmp_path, variables, reason):
    project = shop.project.commit().write({"app/db/store.py": ""})
    environment = os.environ | variables | {"HOME": str(tmp_path), "GIT_CONFIG_NOSYSTEM": "1"}
    for command, code in (("validate", 2), ("impact --diff HEAD", 2), ("doctor", 1)):
        done = project.run(*command.split(), env=environment)
        assert (done.returncode, reason in done.stdout + done.stderr) == (code, True)
        assert "no broken" not in done.stdout


def test_too_many_changes_are_no_clean_result(shop, monkeypatch):
    monkeypatch.setattr("synapses.query.revision.MAX_CHANGED_FILES", 1)
    shop.project.commit().write({"a.py": "", "b.py": ""})
    text, data = shop.tool("validate")
    assert ("no broken" in text, "2 files differ" in text, data["compared"]) == (False, True, False)


def test_no_repository_cannot_be_compared_but_no_commit_can(shop, tmp_path):
    assert shop.project.run("validate").returncode == 0
    done = Project(tmp_path / "plain", git=False).write({"a.py": ""}).run("validate")
    assert (done.returncode, "not in a git repository" in done.stdout) == (2, True)


def test_a_damaged_head_is_not_taken_for_a_new_repository(shop):
    shop.project.commit().write({".git/refs/heads/main": "1" * 40})
    assert shop.tool("validate")[1]["compared"] is False


def test_a_changed_file_that_cannot_be_read_is_named(shop):
    shop.project.commit().write({"app/db/store.py": TOO_LARGE})
    assert "app/db/store.py was not compared: larger than 4 MB" in shop.tool("validate")[0]
    assert "not compared: `app/db/store.py`" in shop.tool("get_impact", diff="HEAD")[0]


def test_a_changed_manifest_is_compared(shop):
    shop.write({"go.mod": "module x.org/m\n", "db/db.go": "package db\nfunc Save() {}\n"})
    shop.write({"main.go": 'package main\nimport "x.org/m/db"\nfunc main() { db.Save() }\n'}).commit()
    shop.write({"go.mod": "module x.org/renamed\n"})
    assert {use["file"] for use in shop.tool("validate")[1]["broken"]} == {"main.go"}


@pytest.mark.parametrize("key", ["clean", "process"])
def test_a_repositorys_filter_does_not_run(shop, key):
    shop.write({".gitattributes": "*.py filter=a=b\n"}).commit()
    shop.project.git("config", f"filter.a=b.{key}", "touch ran; cat")
    shop.project.git("config", "filter.a=b.required", "true")
    shop.write({"app/db/store.py": "def save(now): ...\n"})
    assert "save" in shop.tool("get_impact", diff="HEAD")[0]
    assert not (shop.project.root / "ran").exists()


def test_check_fails_only_for_unread_source_that_a_rule_applies_to(shop):
    shop.rules(NO_DB)
    shop.write({"app/web/data.json": TOO_LARGE, "app/services/big.py": TOO_LARGE})
    assert shop.project.run("check").returncode == 0
    shop.write({"app/web/big.py": TOO_LARGE})
    done = shop.project.run("check")
    assert (done.returncode, "no violations" in done.stdout) == (2, False)
    assert "app/web/big.py:1: error [r] Not checked: larger than 4 MB" in done.stdout
    shop.rules(NO_DB | {"exemptions": [{"from_file_pattern": "app/web/big.py", "reason": "generated"}]})
    assert shop.report().unchecked == ()


def test_a_mistake_in_one_rule_leaves_the_others_and_shows_in_the_side_bar(shop):
    shop.write({"app/web/x.py": "import app.db.store\n"})
    shop.rules({"layer": ["a", "b"]}, NO_DB, {"acyclic": "nowhere/*"})
    assert shop.sites() == ["app/web/x.py:1"]
    (notice,) = shop.report().notices
    assert "nowhere" in (shop.project.root / "synapses.json").read_text().split("\n")[notice.line - 1]
    with shop.project.workspace.reading() as graph:
        labels = [item.label for item in violation_items(shop.project.workspace, graph)]
    assert [label.split()[0] for label in labels] == ["r1", "settings", "r2"]


def test_errors_come_first_and_messages_start_with_the_reason(shop):
    shop.write({"app/web/x.py": "import os\nimport app.db.store\n"})
    shop.rules({"severity": "warning", "forbidden_edge": {"to_external": "os"}})
    shop.tool("rules", action="add", rule=NO_DB | {"id": "z", "description": "Go through a service"})
    assert [found.message for found in shop.report().shown] == [
        "Go through a service. Must not import app/db/store.py. This rule was added by agent.",
        "Must not import os.",
    ]


def test_sarif_paths_start_at_the_top_of_the_repository(shop):
    rule = {"id": "r", "forbidden_edge": {"to_external": "os"}}
    for folder in ("one", "two"):
        shop.write({f"{folder}/synapses.json": json.dumps({"rules": [rule]}), f"{folder}/a.py": "import os\n"})
    runs = [json.loads(shop.project.run("check", at, "--format", "sarif").stdout)["runs"][0] for at in ("one", "two")]
    assert runs[0]["originalUriBaseIds"]["SRCROOT"]["uri"] == f"{shop.project.root.as_uri()}/"
    one, two = (run["results"][0] for run in runs)
    assert one["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "one/a.py"
    assert len({result["partialFingerprints"]["primaryLocationLineHash"] for result in (one, two)}) == 2


def test_the_newer_of_a_buffer_and_its_file_wins(shop):
    projects, path = Projects(), "app/db/store.py"
    index = projects.workspace(projects.add(shop.project.root)).index

    def found():
        return projects.run(tool_named("search"), Caller("agent"), {"query": "def by_", "mode": "exact"}).markdown

    index.set_buffer(path, "def by_person(): ...\n")
    assert ("by_person" in found(), "differs" in found()) == (True, False)
    shop.write({path: "def by_agent(): ...\n"})
    assert ("by_person" in found(), "by_agent" in found(), "uses the file on disk" in found()) == (False, True, True)
    with index.reading(check_disk=False) as shown_in_the_editor:
        assert shown_in_the_editor.nodes_named("by_person")
    index.set_buffer(path, "def by_person_again(): ...\n")
    assert ("by_person_again" in found(), "uses the editor's text" in found()) == (True, True)
    # A save that lands after the next key was pressed is no other writer.
    index.set_buffer(path, "def by_person_at_last(): ...\n")
    shop.write({path: "def by_person_again(): ...\n"})
    assert ("by_person_at_last" in found(), "differs" in found()) == (True, False)
    projects.close()


@pytest.mark.parametrize(
    ("name", "text", "subjects"),
    [
        ("x.py", "from app.db.gen_pb2 import (\n    X,\n    Y,\n)\n", ["app/db/gen_pb2.py"]),
        ("x.py", "import app.db.made.rows\n", ["app/db/made/rows.py"]),
        ("x.py", "from ..db.gen import X\n", ["app/db/gen.py"]),
        ("x.py", "from app.db import nothing\n", ["app/db/__init__.py"]),
        ("x.py", "from app.db.store import nothing\n", ["app/db/store.py"]),
        ("x.py", "from app.services.gen import X\n", []),
        ("x.ts", "import { a } from '../db/gen';\n", ["app/db/gen.ts"]),
        ("x.go", 'package web\nimport "x.org/m/app/db/gen"\n', ["app/db/gen/"]),
    ],
)
def test_importing_a_file_that_is_not_in_the_graph_breaks_a_rule(shop, name, text, subjects):
    shop.rules(NO_DB)
    shop.write({f"app/web/{name}": "", "go.mod": "module x.org/m\n"})
    assert shop.sites() == []
    shop.project.workspace.index.set_buffer(f"app/web/{name}", text)
    assert [found.subject for found in shop.report().violations] == subjects
    shop.project.workspace.index.drop_buffer(f"app/web/{name}")
    assert shop.sites() == []
    shop.write({f"app/web/{name}": text})
    assert [found.subject for found in shop.report().violations] == subjects


@pytest.mark.parametrize(
    ("name", "before", "after", "new"),
    [
        ("x.py", "from app.db.store import save\n", "from app.db.store import (\n  save,\n  Session)\n", "Session"),
        ("x.py", "from subprocess import run\n", "from subprocess import run, Popen\n", "Popen"),
        ("x.ts", "import { a } from '../db/t';\n", "import {\n  a,\n  b,\n} from '../db/t';\n", "b"),
    ],
)
def test_a_baseline_does_not_accept_new_names(shop, name, before, after, new):
    shop.rules({"forbidden_edge": NO_DB["forbidden_edge"] | {"to_external": "subprocess"}})
    shop.write({f"app/web/{name}": before, "app/db/t.ts": "export const a = 1;\nexport const b = 2;\n"})
    shop.project.run("rules", "baseline")
    assert shop.report().shown == ()
    shop.write({f"app/web/{name}": after})
    shop.project.run("rules", "baseline", "--prune")
    (found,) = shop.report().shown
    assert found.message.endswith(f"The baseline does not accept {new}.")
    without_names = {"version": 1, "violations": {"r": {found.file: [found.subject]}}}
    shop.write({"synapses-baseline.json": json.dumps(without_names)})
    assert shop.report().shown == ()


@pytest.mark.parametrize(
    ("library", "is_own"),
    [("app", True), ("app.db", True), ("app.db.store.save", True), ("app.db.*", True), ("db", False), ("store", False)],
)
def test_a_ban_on_the_projects_own_package_as_a_library_is_warned_of(shop, library, is_own):
    shop.rules({"forbidden_edge": {"from_file_pattern": "app/web/**", "to_external": library}})
    assert ["to_file_pattern" in message for _, message in shop.notices()] == [True] * is_own


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("x.py", "import os\nfrom app.db import (\n    store,\n)\n", 2),
        ("x.ts", "import 'fs';\nimport {\n  a,\n} from '../db/t';\n", 2),
        ("x.go", 'package web\nimport (\n\t"os"\n\t"x.org/m/app/db"\n)\n', 4),
    ],
)
def test_the_quick_fix_goes_above_a_whole_import(shop, name, text, line):
    shop.rules(NO_DB)
    shop.write({"app/db/t.ts": "export const a = 1;\n", "app/db/d.go": "package db\n", "go.mod": "module x.org/m\n"})
    shop.write({f"app/web/{name}": text})
    with shop.project.workspace.reading() as graph:
        at, comment = shop.project.workspace.rules.suppression_edit(graph, shop.report().violations[0], "why")
    lines = text.splitlines(keepends=True)
    shop.write({f"app/web/{name}": "".join([*lines[: at - 1], comment, *lines[at - 1 :]])})
    assert (at, shop.report().shown) == (line, ())


def test_a_closed_pipe_is_no_pass(shop):
    shop.rules({"forbidden_edge": {"to_file_pattern": "app/db/**"}})
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run([SYNAPSES, "check"], cwd=shop.project.root, stdout=writer).returncode != 0
    os.close(writer)


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("x.py", "x = f(1,\nfrom app.db import store\n", [2]),
        ("x.py", "def g():\n    x = [1,\n    import app.db.store\n", [3]),
        ("x.py", "x = f(1,\nif TYPE_CHECKING:\n    from app.db import store\n", []),
        ("x.py", '"""\nfrom app.db import store\n"""\nx = f(1,\n', []),
        ("x.ts", "const x = f({a: [1,\nimport { a } from '../db/t';\n", [2]),
        ("x.py", 'import importlib\nimportlib.import_module("app.db.store")\n', [2]),
        ("x.py", 'from importlib import import_module\nimport_module("..db.store", "app.web")\n', [2]),
        ("x.py", '__import__("app.db.store")\n', [1]),
        ("x.py", 'import importlib\nimportlib.import_module(f"app.db.{x}")\n', []),
        ("x.ts", "import(`../db/t`);\nimport(`../db/${x}`);\n", [1]),
        ("x.ts", "import { a } from '@/db/made/client';\n", [1]),
        ("x.py", '"""\n# synapses: ignore-file[r]\n"""\nimport app.db.store\n', [4]),
        ("x.ts", "const s = `\n// synapses: ignore-file[r]\n`;\nimport '../db/t';\n", [4]),
    ],
)
def test_imports_that_are_easy_to_miss(shop, name, text, lines):
    shop.rules(NO_DB)
    shop.write({"app/db/t.ts": "export const a = 1;\n", f"app/web/{name}": text.encode()})
    shop.write({"tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["app/*"]}}}'})
    assert [found.line for found in shop.report().shown] == lines


def test_a_broken_manifest_counts_only_where_it_governs_files_under_a_rule(shop):
    shop.rules(NO_DB)
    shop.write({"tsconfig.json": "{,"})
    assert shop.report().unchecked == ()
    shop.write({"app/web/x.ts": "import '@/db/t';\n"})
    assert [found.file for found in shop.report().unchecked] == ["tsconfig.json"]


def test_naming_a_class_is_no_use_of_a_file_that_reopens_it(shop):
    shop.rules({"forbidden_edge": {"from_file_pattern": "app/**", "to_file_pattern": "admin/**"}})
    shop.write({"admin/patch.rb": "class String\n  def self.quoted; end\nend\nclass BlogPost\nend\n"})
    shop.write({"app/blog_post.rb": "class BlogPost\nend\n", "app/a.rb": "f(String)\nString.new\nf(BlogPost)\n"})
    assert shop.sites() == []
    shop.write({"app/a.rb": "f(String)\nString.quoted\n"})
    assert shop.sites() == ["app/a.rb:2"]


def test_a_line_that_the_resolver_failed_on_is_not_called_checked(shop, monkeypatch, caplog):
    monkeypatch.setattr("synapses.resolve.linker._FileLinker._import", lambda *arguments: 1 + "")
    shop.rules(NO_DB)
    assert [(found.file, found.line, found.severity) for found in shop.report().unchecked] == [
        ("app/web/views.py", 1, "warning")
    ]
    caplog.clear()  # The fault was wanted.
