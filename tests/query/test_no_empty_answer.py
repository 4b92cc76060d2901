"""What must not come out as "nothing"."""

import json
import os

import pytest

from synapses.editor.changes import change_items
from synapses.model.limits import MAX_FILE_BYTES

SETTINGS = "src/main/resources/application.yml"
SAVED = "shop:\n  limits:\n    size: 3\n    tags:\n    - a\n  name: x\n"
SHOP = {
    "src/main/java/Shop.java": """
        import org.springframework.beans.factory.annotation.Value;
        class Shop {
            @Value("${shop.limits.size}") int size;
            @Value("${shop.limits.tags}") String tags;
            @Value("${shop.name}") String name;
        }
        """,
    "src/test/java/ShopTest.java": """
        class ShopTest {
            @Test void sized() { int size = new Shop().size; }
        }
        """,
    SETTINGS: SAVED,
}


def changed(project):
    done = project.run("impact", "--diff", "HEAD", "--json")
    assert "hunter2" not in done.stdout
    data = json.loads(done.stdout)["data"]
    return [node["name"] for node in data["proven"] if node["kind"] == "field"]


@pytest.mark.parametrize(
    ("old", "new", "reader"),
    [("3", "hunter2", "size"), ("- a", "- hunter2", "tags"), ("    size: 3\n", "", "size"), (": x", ": y", "name")],
)
def test_a_changed_value_leads_to_the_code_that_reads_it(project, old, new, reader):
    project.write(SHOP).commit().write({SETTINGS: SAVED.replace(old, new)})
    assert changed(project) == [reader]


def test_a_changed_value_has_tests_and_shows_in_the_editor(project):
    project.write(SHOP).commit().write({SETTINGS: SAVED.replace("3", "4").replace(": x", ": y")})
    assert [test["name"] for test in json.loads(project.run("tests", "--json").stdout)["tests"]] == ["sized"]
    with project.workspace.reading() as graph:
        groups = {
            group.label: [item.label for item in group.children] for group in change_items(project.workspace, graph)
        }
    assert groups["Changed"] == ["shop.limits", "shop.limits.size", "shop.name"]


def test_a_changed_value_that_no_code_is_known_to_read_is_still_a_change(project):
    project.write({"ci.yml": "image: a\n"}).commit().write({"ci.yml": "image: hunter2\n"})
    answer = project.run("impact", "--diff", "HEAD").stdout
    assert "`image`:1 was modified" in answer and "hunter2" not in answer


def test_exact_search_takes_many_alternatives_and_refuses_too_many(project):
    project.write({"a.py": "needle = 1\n"})
    assert "a.py" in project.run("search", "--mode", "exact", "hay|" * 20 + "needle").stdout
    assert "at most 100 alternatives" in project.run("search", "--mode", "exact", "hay|" * 100 + "needle").stderr


def test_a_filtered_search_names_a_skipped_file_that_has_the_text(project):
    project.write({"a.py": "x = 1\n", "big.py": "needle = 1\n" + "#" * MAX_FILE_BYTES})
    assert "Not searched: `big.py`" in project.run("search", "needle", "--mode", "exact", "--language", "python").stdout


def test_a_line_that_continues_a_product_is_no_comment(project):
    code = "class Item:\n    def weight(self): ...\ndef total(item):\n    return (2\n        {} item.weight)\n"
    for operator in ("*", "//"):
        answer = project.write({"a.py": code.format(operator)}).run("impact", "Item.weight").stdout
        assert "No use of it is proven, but the lines below may." in answer


@pytest.mark.skipif(os.name == "nt", reason="paths there do not go by the locale")
def test_a_locale_that_is_not_utf_8(project):
    project.write({"café.py": "def crème(): ...\n"})
    locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "def crème" in project.run("context", "café.py::crème", env=locale, encoding="utf-8").stdout
