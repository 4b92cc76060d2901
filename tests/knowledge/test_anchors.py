"""Renames that change a fingerprint, and edits that do not."""

import pytest

from support.knowledge import Client

DEFINITIONS = {
    "constant": ("py", "NAME = 0.19\n"),
    "small class": ("py", "class NAME:\n    size = 3\n"),
    "class that names itself": ("py", 'class NAME:\n    def clone(self) -> "NAME":\n        return NAME(self.parts)\n'),
    "recursive function": ("py", "def NAME(n):\n    return n * NAME(n - 1) if n else 1\n"),
    "class with a constructor": ("java", "class NAME {\n    NAME(int size) { this.size = size; }\n}\n"),
}


def state(ask, number):
    record = ask.read(number)
    return record["anchors"][0]["target"], record["stale"]


@pytest.mark.parametrize("moved", [False, True])
@pytest.mark.parametrize("definition", DEFINITIONS)
def test_a_renamed_definition_keeps_its_note_and_is_not_stale(project, definition, moved):
    extension, text = DEFINITIONS[definition]
    old, new = f"old.{extension}", f"{'new' if moved else 'old'}.{extension}"
    ask = Client(project.write({old: text.replace("NAME", "Alpha")}).workspace)
    number = ask("annotate", target=f"{old}::Alpha", note="Mind this").data["id"]
    project.write({old: "\n"} | {new: text.replace("NAME", "Omega")})
    assert "Mind this" in ask.context(f"{new}::Omega")
    assert state(ask, number) == (f"{new}::Omega", False)


def test_a_recursive_function_that_is_renamed_and_edited_is_stale(project):
    text = (
        "def walk(tree):\n    total = sum(walk(child) for child in tree.children)\n    return total + tree.size + 1\n"
    )
    ask = Client(project.write({"a.py": text}).workspace)
    number = ask.save("Counts the root", "walk")
    project.write({"a.py": text.replace("walk", "visit").replace("+ 1", "+ 2")})
    assert state(ask, number) == ("a.py::visit", True)


@pytest.mark.parametrize(
    ("old", "new"),
    [("TIMEOUT = 30", "RETRIES = 30"), ("class GoneError(Exception): ...", "class LateError(Exception): ...")],
)
def test_a_note_does_not_go_to_a_chance_twin(project, old, new):
    ask = Client(project.write({"a.py": f"{old}\n"}).workspace)
    number = ask.save("Mind this", "a.py::" + old.removeprefix("class ").split("(")[0].split()[0])
    project.write({"a.py": "\n", "b.py": f"{new}\n"})
    assert ask.read(number)["lost"]


def test_white_space_counts_inside_a_string_and_nowhere_else(project):
    text = 'def join(parts):\n    """Joins.\n\n    All."""\n    # it\'s  Ann\'s\n    return ", ".join(parts)\n'
    ask = Client(project.write({"a.py": text}).workspace)
    number = ask.save("For people to read", "join")
    tight = text.replace('", "', '","')
    for changed, stale in [(text.replace("    ", "  ").replace("s  A", "s A"), False), (tight, True)]:
        project.write({"a.py": changed})
        assert ask.read(number)["stale"] == stale
    ask("memory", action="confirm", id=number)
    for changed, stale in [(tight, False), (text, False), (text.replace('", "', '" ,"'), True)]:
        project.write({"a.py": changed})
        assert ask.read(number)["stale"] == stale
