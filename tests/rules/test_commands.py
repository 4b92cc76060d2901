"""`synapses check` and `synapses rules`, as CI runs them."""

import json

import pytest

from synapses.rules.settings_edit import with_rules
from synapses.settings.document import Document
from synapses.settings.rules import Rule

BAN = {"forbidden_edge": {"from_file_pattern": "app/web/**", "to_file_pattern": "app/db/**"}}
BAD = "import app.db.store\n"


def test_exit_codes_and_json(shop):
    shop.write({"app/web/x.py": BAD})
    shop.rules(BAN)
    done = shop.project.run("check", "--format", "json")
    message = "Must not import app/db/store.py."
    assert json.loads(done.stdout) == [
        {"rule": "r", "severity": "error", "file": "app/web/x.py", "line": 1, "message": message}
    ]
    assert done.returncode == 1
    shop.rules(BAN | {"severity": "warning"})
    assert [shop.project.run("check", *options).returncode for options in ([], ["--strict"])] == [0, 1]
    shop.write({"synapses.json": '{\n"rulez": []}'})
    done = shop.project.run("check")
    assert (done.returncode, done.stderr) == (2, 'synapses.json:2:1: Unknown key "rulez". Did you mean "rules"?\n')


def test_sarif_has_the_chain_and_utf_16_columns(shop):
    line = 's = "🐍🐍"; import app.services.orders'
    shop.write({"app/web/views.py": line})
    shop.rules(BAN | {"transitive": True})
    (result,) = json.loads(shop.project.run("check", "--format", "sarif").stdout)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["region"]["endColumn"] == len(line) + 3
    assert len(result["codeFlows"][0]["threadFlows"][0]["locations"]) == 2


def test_a_baseline_fails_only_new_violations(shop):
    shop.write({"app/web/x.py": BAD, "app/web/y.py": BAD})
    shop.rules(BAN)
    assert shop.project.run("rules", "baseline").returncode == 0
    shop.write({"app/web/x.py": "import os\n" + BAD + BAD, "app/web/y.py": ""})
    assert shop.sites() == ["app/web/x.py:3"]
    assert [file for file, _ in shop.notices()] == ["synapses-baseline.json"]
    shop.project.run("rules", "baseline", "--prune")
    assert json.loads((shop.project.root / "synapses-baseline.json").read_text()) == {
        "version": 1,
        "violations": {"r": {"app/web/x.py": ["app/db/store.py"]}},
    }
    shop.write({"synapses-baseline.json": '{"version": 2}'})
    done = shop.project.run("check")
    assert done.returncode == 2
    assert "Upgrade" in done.stderr


def test_suggested_rules_are_kept_and_catch_a_regression(shop):
    assert shop.tool("rules", action="suggest")[1] == [], "two imports show no intent"
    shop.write({"synapses.json": "// mine\n{}\n", "app/web/cart.py": "import app.services.orders\n"})
    assert shop.project.run("rules", "suggest", "--write").returncode == 0
    assert (shop.project.root / "synapses.json").read_text().startswith("// mine\n")
    (rule,) = shop.project.workspace.settings.rules
    assert rule.layers == ("app/web/**", "app/services/**", "app/db/**")
    assert rule.description == "Imports in app/ point down: web > services > db."
    shop.rules({"layers": ["app/web/", "app/services/", "app/db/"]})
    assert (shop.sites(), shop.notices(), shop.tool("rules", action="suggest")[1]) == ([], [], [])
    shop.write({"app/db/x.py": "import app.web.views\n"})
    assert "app/db/x.py:1" in shop.sites()


def test_a_folder_of_test_helpers_is_not_suggested_as_a_layer(shop):
    uses_web = "import app.web.views\n"
    shop.write({"app/web/cart.py": "import app.services.orders\n"})
    shop.write({"app/testing/fixtures.py": uses_web, "app/testing/test_views.py": uses_web})
    assert shop.project.run("rules", "suggest", "--write").returncode == 0
    layers = shop.project.workspace.settings.rules[0].layers
    assert layers == tuple((f"app/{name}/**", "!testing/") for name in ("web", "services", "db"))


@pytest.mark.parametrize(
    "text",
    [
        "",
        '{"exclude": []}',
        '{"rules": [ // c\n]}',
        '{"rules": [{"id": "a"} // c\n]}',
        '{"rules": [{"id": "a"} /* c */, // c\n],}',
    ],
)
def test_rules_are_appended_to_any_layout(text):
    edited = with_rules(text, [Rule("new", acyclic="a/*")])
    assert Document(edited).parse()["rules"] == [
        *Document(text).parse().get("rules", []),
        {"id": "new", "acyclic": "a/*"},
    ]
    assert edited.count(" c") == text.count(" c")
