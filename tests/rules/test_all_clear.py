"""A check that could not look must say so."""

import json
import os

import pytest

from support.project import Project
from synapses.editor.views import PROJECT_VIEWS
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
        assert "no dangling" not in done.stdout


def test_too_many_changes_are_no_clean_result(shop, monkeypatch):
    monkeypatch.setattr("synapses.query.revision.MAX_CHANGED_FILES", 1)
    shop.project.commit().write({"a.py": "", "b.py": ""})
    text, data = shop.tool("validate")
    assert ("no dangling" in text, "2 files differ" in text, data["compared"]) == (False, True, False)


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
        labels = [item.label for item in PROJECT_VIEWS["violations"](shop.project.workspace, graph)]
    assert [label.split()[0] for label in labels] == ["settings", "r1", "r2"]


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
