import json

import pytest

READER = """
    import org.springframework.beans.factory.annotation.Value;
    class Shop { @Value("${shop.max-size}") int size; }
    """
SETTINGS = "src/main/resources/application.yml"


def keys(project, path):
    with project.workspace.reading() as graph:
        return [node.qualified_name for node in graph.nodes_in(path) if node.kind == "key"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("server:\n\tport: 80\nshop:\n\tmax-size: 3\n", 2),
        ("server:\n  port: a: b\nshop:\n  max-size: 3\n", 2),
        ("server:\n    port: 80\n  stray: 1\nshop:\n  max-size: 3\n", 3),
        ("server:\n  port: [80\nshop:\n  max-size: 3\n", 2),
        ('server:\n  port: "80\nshop:\n  max-size: 3\n', 2),
        ("server:\n  port: {{ .Port }}\n{{- if .Shop }}\nshop:\n  max-size: 3\n{{- end }}\n", 3),
    ],
)
def test_yaml_that_does_not_parse_is_counted_and_keeps_its_keys(project, text, line):
    project.write({SETTINGS: text, "src/main/java/Shop.java": READER})
    assert json.loads(project.run("index", "--json").stdout)["syntax_errors"] == {SETTINGS: line}
    assert keys(project, SETTINGS) == ["server", "server.port", "shop", "shop.max-size"]
    answer = project.run("context", "setting:shop.max-size").stdout
    assert f"## Set by: 1 site\n- `{SETTINGS}` line {text[: text.index('max-size')].count(chr(10)) + 1}" in answer


def test_a_setting_s_answer_names_the_damaged_file_in_which_its_key_was_lost(project):
    project.write({SETTINGS: "shop:\n    name: a\n  max-size: 3\n", "src/main/java/Shop.java": READER})
    assert f"Not searched: `{SETTINGS}` (a syntax error at line 3)" in project.run("impact", "shop.max-size").stdout
    assert f"{SETTINGS}:3" in project.run("doctor").stdout


def test_no_part_of_a_value_in_damaged_yaml_becomes_a_key(project):
    project.write({"a.yml": 'key: |\n\thunter2: x\nquoted: "one\n\thunter3: two"\nlist:\n\t- one\n\t\thunter4: x\n'})
    assert keys(project, "a.yml") == ["key", "quoted", "list"]


def test_other_formats_are_counted_after_code_and_json_may_have_trailing_commas(project):
    sound = '{"a": [1,], "b": 2, // why\n}'
    project.write({"a.toml": "[a\nb = 1\n", "b.json": '{"a": 1 "b": 2}', "c.json": sound, "z.py": "x = = 1\n"})
    assert list(json.loads(project.run("index", "--json").stdout)["syntax_errors"]) == ["z.py", "a.toml", "b.json"]
