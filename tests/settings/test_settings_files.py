import json

import jsonschema
import pytest

from synapses.languages.catalog import languages
from synapses.schema.json_schema import editor_schema
from synapses.settings.project import ProjectSettings, project_settings_file
from synapses.settings.user import user_settings_file

TYPED = '// café\n{\n"exclude": ["a//b/*", "./é",], /* x */\n"rules": [{"id": "r", "acyclic": "a/*",},],\n}\n'


def load(folder, content):
    (folder / "synapses.json").write_bytes(content if isinstance(content, bytes) else content.encode())
    return project_settings_file(folder, languages).load()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_as_people_save_it(tmp_path, encoding, newline):
    value, problems, _ = load(tmp_path, TYPED.replace("\n", newline).encode(encoding))
    assert (problems, value.exclude, value.rules[0].acyclic) == ((), ("a//b/*", "/é"), "a/*")


@pytest.mark.parametrize("content", [b"{}", b"// nothing yet\n", b'{"$schema": "x"}'])
def test_a_file_that_sets_nothing_gives_the_defaults(tmp_path, content):
    assert load(tmp_path, content)[:2] == (ProjectSettings(), ())


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf", b" \n"])
def test_an_empty_file_is_a_mistake(tmp_path, content):
    assert "is empty" in load(tmp_path, content).problems[0].message


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('"exlude": []', 'Did you mean "exclude"?'),
        ('"exclude": "a"', "Expected a list"),
        ('"exclude": [] "include": []', "not valid JSON"),
        ('"exclude": [], "exclude": []', "given twice"),
        ('"include": ["../secrets/**"]', "cannot lead outside"),
        ('"include": ["a\\\\b"]', "Separate folders with /"),
        ('"include": ["[z-a]"]', "not a gitignore pattern"),
        ('"include": ["*a*a*a*a*a*a*a"]', "6 wildcards"),
        ('"brain": {"enabled": true}', "your own settings.json"),
        ('"languages": {"*.x": "pyton"}', 'Did you mean "python"?'),
        ('"context": {"depth": true}', "whole number"),
        ('"context": {"decay": NaN}', "out of range"),
        ('"context": {"decay": 2}', "from 0.01 to 1"),
        ('"context": {"weights": {"debug": {"calls": 1}}}', 'Did you mean "CALLS"?'),
        ('"rules": [{"acyclic": "a"}]', '"id" is missing'),
        ('"rules": [{"id": "a"}]', "needs one of"),
        ('"rules": [{"id": "a", "acyclic": "a"}, {"id": "a", "acyclic": "b"}]', "Another rule"),
        ('"rules": [{"id": "a", "forbidden_edge": {"transitive": true}}]', "one level up"),
    ],
)
def test_a_mistake_is_reported_on_its_line(tmp_path, line, said):
    (problem,) = load(tmp_path, f"{{ /* a\ncomment */\n{line}\n}}").problems
    assert problem.line == 3
    assert said in problem.message


@pytest.mark.parametrize(
    "content", ["[" * 100_000, " " * 1_000_001, "[]", "null"], ids=["deep", "large", "list", "null"]
)
def test_a_hopeless_file_gets_one_problem(tmp_path, content):
    value, problems, _ = load(tmp_path, content)
    assert (value, len(problems)) == (ProjectSettings(), 1)


def test_a_projects_file_may_not_be_a_link(tmp_path):
    (tmp_path / "other.json").write_text('{"secret": 1}')
    (tmp_path / "synapses.json").symlink_to(tmp_path / "other.json")
    (problem,) = project_settings_file(tmp_path, languages).load().problems
    assert "not a link" in problem.message


def test_the_last_good_value_is_kept(synapses_home):
    file = user_settings_file()
    file.path.write_text('{"brain": {"model": "small"}}')
    good = file.load().value
    file.path.write_text('{"brain": {"ollama_url": "localhost"}, "federation": [["relative"]]}')
    assert file.load().value is good
    assert len(file.load().problems) == 2


def test_the_schema_agrees_with_the_loader(tmp_path):
    validator = jsonschema.Draft7Validator(editor_schema(ProjectSettings))
    validator.check_schema(validator.schema)
    for settings, good in [
        ({"rules": [{"id": "a", "layers": ["a", ["b", "c"]]}], "context": {"weights": {"plan": {"IMPORTS": 2}}}}, True),
        ({"rules": [{"id": "a", "forbidden_edge": {"edge_type": ["CALLS"], "to_external": "os"}}]}, True),
        ({"rules": [{"id": "a", "acyclic": "a", "severity": "fatal"}]}, False),
        ({"context": {"depth": 3.0}}, True),
        ({"context": {"depth": 0}}, False),
        ({"brain": {}}, False),
    ]:
        assert validator.is_valid(settings) == (not load(tmp_path, json.dumps(settings)).problems) == good
