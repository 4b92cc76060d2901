import json
import random
from unittest.mock import Mock

import pytest

from synapses.breaks import check
from synapses.project.caller import Caller
from synapses.rules.operations import broken_uses
from synapses.rules.operations.broken_uses import broken_in_working_tree
from synapses.workspace.catalog import tool_named
from synapses.workspace.conversion import structure
from synapses.workspace.workspace import Workspace

MONEY = "def tax(amount):\n    return amount\n"
APP = "from money import tax\n\ndef buy():\n    tax(1)\n"


def broken(workspace):
    with workspace.reading() as graph:
        return [f"{use.file}:{use.line} {use.message}" for use in broken_in_working_tree(workspace, graph)]


def ask(project, tool, **given):
    operation = tool_named(tool)
    return operation.run(project.workspace, Caller("agent"), structure(operation, given))


def test_the_command_leads_with_broken_uses_and_fails(project):
    project.write({"money.py": MONEY, "app.py": APP}).commit()
    project.write({"money.py": MONEY.replace("amount)", "amount, rate)")})
    done = project.run("validate", "--json")
    data = json.loads(done.stdout)
    assert (done.returncode, data["dangling"]) == (1, [])
    assert [(use["file"], use["line"], use["name"], use["code"]) for use in data["broken"]] == [
        ("app.py", 4, "tax", "tax(1)")
    ]
    assert "has 1 broken use." in (text := ask(project, "validate").markdown)
    assert "- `app.py:4` `tax needs rate`: `tax(1)`" in text


def test_what_was_broken_before_is_not_reported_even_when_it_moves(project):
    old = "from money import tax\n\ndef buy():\n    tax()\n    gone()\n"
    project.write({"money.py": MONEY, "app.py": old}).commit()
    project.write({"app.py": f"\n{old}    print()\n"})
    assert broken(project.workspace) == []
    project.write({"app.py": None, "shop.py": old})
    assert broken(project.workspace) == []


def test_a_definition_that_was_never_committed(project):
    project.write({"money.py": MONEY, "app.py": APP})
    assert broken(project.workspace) == []
    project.write({"money.py": MONEY.replace("amount)", "amount, rate)")})
    assert broken(project.workspace) == ["app.py:4 tax needs rate"]
    project.write({"other.py": ""}).git("add", "other.py")
    project.git("commit", "-qm", "first")
    assert broken(project.workspace) == ["app.py:4 tax needs rate"]
    project.commit()
    assert broken(project.workspace) == []


def test_too_many_files_before_the_first_commit_is_no_all_clear(project, monkeypatch):
    monkeypatch.setattr(broken_uses, "MAX_CHANGED_FILES", 1)
    result = ask(project.write({"money.py": MONEY, "app.py": APP}), "validate").data
    assert (result.compared, "at most 1 files" in result.problems[0]) == (False, True)


def test_unsaved_text(project):
    project.write({"money.py": MONEY, "app.py": APP}).commit()
    index = project.workspace.index
    assert broken(project.workspace) == []
    index.set_buffer("money.py", MONEY.replace("amount)", "amount, rate)"))
    assert broken(project.workspace) == ["app.py:4 tax needs rate"]
    index.set_buffer("money.py", "x = (\n" + MONEY)
    assert [report.split()[0] for report in broken(project.workspace)] == ["money.py:1"]
    index.drop_buffer("money.py")
    assert broken(project.workspace) == []


def test_a_module_that_git_ignores_is_not_missing(project):
    project.write({"p/__init__.py": "", ".gitignore": "_version.py\n*_pb2.py\n", "p/api_pb2.py": ""}).commit()
    project.write({"p/a.py": "from ._version import number\nfrom . import api_pb2\nfrom . import nothing\n"})
    assert broken(project.workspace) == ["p/a.py:3 p/__init__.py has no nothing"]


@pytest.mark.parametrize("error", [IndexError, RecursionError])
def test_a_failure_of_the_check_is_no_all_clear(project, monkeypatch, caplog, error):
    project.write({"money.py": MONEY, "app.py": APP}).commit().write({"app.py": APP + "    tax(2)\n"})
    monkeypatch.setattr(check, "misfit", Mock(side_effect=error))
    answer = ask(project, "validate")
    assert "The check is incomplete" in answer.markdown
    assert answer.data.problems[0].startswith(f"app.py:4 was not checked: {error.__name__}")
    caplog.clear()


def test_left_behind_has_only_the_calls_that_may_not_fit(project):
    calls = "from money import tax\n\ndef short():\n    tax(1)\n\ndef long():\n    tax(1, 2)\n"
    project.write({"money.py": "def tax(amount, rate=1): ...\n", "app.py": calls}).commit()

    def left_behind(parameters):
        project.write({"money.py": f"def tax({parameters}): ...\n"})
        (change,) = ask(project, "get_impact", diff="HEAD").data["changes"]
        return [site["name"] for site in change["left_behind"]]

    assert left_behind("amount, rate=1, country=None") == []
    assert left_behind("amount, country=None, rate=1") == ["long"]
    assert left_behind("amount") == ["long"]
    assert "these no longer fit" in ask(project, "get_impact", diff="HEAD").markdown


def test_a_run_of_edits_gives_what_a_fresh_check_does(project):
    versions = {
        "money.py": [MONEY, "def tax(amount, rate): ...\n", "def levy(amount):\n    return amount\n", None],
        "cart.py": [
            "class Cart:\n    def total(self): ...\nclass Bag: ...\ndef make() -> Cart: ...\n",
            "class Cart:\n    def total(self): ...\nclass Bag: ...\ndef make() -> Bag: ...\n",
            "class Cart:\n    def total(self, x): ...\ndef make() -> Cart: ...\n",
        ],
        "app.py": [APP + "    make().total()\nfrom cart import make\n", APP.replace("(1)", "(1, 2)")],
        "other.py": [None, "import cart, money\nmoney.tax(1)\ncart.Bag()\n"],
    }
    project.write({path: texts[0] for path, texts in versions.items() if texts[0]}).commit()
    rng, seen = random.Random(3), set()
    for step in range(24):
        path = rng.choice(list(versions))
        if (text := rng.choice(versions[path])) or (project.root / path).exists():
            project.write({path: text})
        if step == 15:
            project.commit()
        fresh = Workspace(project.root)
        found = broken(project.workspace)
        assert found == broken(fresh)
        fresh.close()
        seen.update(found)
    assert len(seen) > 5


def test_a_lost_entry_point_is_found_among_any_number_of_lost_names(project):
    steps = "".join(f"def step_{number}(): ...\n" for number in range(300))
    project.write({"cli.py": steps, "pyproject.toml": '[project.scripts]\nrun = "cli:step_299"\n'}).commit()
    assert broken(project.write({"cli.py": ""}).workspace) == ["pyproject.toml:2 step_299 was removed from cli.py"]


def test_a_new_method_of_an_interface_is_asked_of_any_number_of_classes(project):
    classes = "".join(f"class Shape{number} extends Base {{}}\n" for number in range(301))
    shapes = {"Shape.java": "interface Shape {}\n", "Base.java": "abstract class Base implements Shape {}\n"}
    project.write(shapes | {"All.java": classes}).commit()
    assert len(broken(project.write({"Shape.java": "interface Shape { int area(); }\n"}).workspace)) == 301
