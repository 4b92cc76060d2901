import os
import shutil
import sys

import pytest

from support.project import Project
from support.snapshot import callers
from synapses.languages.catalog import language_for_shebang
from synapses.model.text import decode


def indexed(project):
    with project.workspace.reading() as graph:
        return list(graph.files)


@pytest.fixture
def maths(project):
    project.write({"app.py": "from libs.maths.area import area\n\ndef quote():\n    return area(2)\n"})
    project.write({".gitignore": "outer_*.py\n"}).commit()
    files = {"area.py": "def area(side): ...\n", ".gitignore": "inner_*.py\n", "inner_a.py": "", "outer_a.py": ""}
    return Project(project.root / "libs/maths").write(files).commit()


@pytest.mark.parametrize("is_submodule", [True, False])
def test_a_nested_repository_is_read_by_its_own_ignore_rules(project, maths, is_submodule):
    if is_submodule:
        project.commit()
    assert indexed(project) == ["app.py", "libs/maths/area.py", "libs/maths/outer_a.py"]
    with project.workspace.reading() as graph:
        assert callers(graph, "area") == ["quote"]
    (maths.root / "new/deep").mkdir(parents=True)
    indexed(project)
    maths.write({"new/deep/b.py": "", "new/deep/inner_b.py": ""})
    assert [path for path in indexed(project) if "new" in path] == ["libs/maths/new/deep/b.py"]
    maths.write({".git/info/exclude": "new/\n"})
    assert [path for path in indexed(project) if "new" in path] == []


@pytest.mark.parametrize("is_submodule", [True, False])
def test_a_running_index_sees_a_repository_come_and_go(project, maths, is_submodule):
    if is_submodule:
        project.commit()
    assert "libs/maths/outer_a.py" in indexed(project)
    shutil.rmtree(maths.root / ".git")
    assert indexed(project) == ["app.py", "libs/maths/area.py"]
    maths.write({"more.py": ""})
    assert "libs/maths/more.py" in indexed(project)
    maths.git("init", "-q")
    assert "libs/maths/outer_a.py" in indexed(project)


@pytest.mark.parametrize("with_git", [True, False])
def test_another_worktree_is_left_out(project, monkeypatch, with_git):
    project.write({"a.py": ""}).commit().git("worktree", "add", "-q", "trees/topic")
    if not with_git:
        monkeypatch.setenv("PATH", "")
    assert indexed(project) == ["a.py"]
    (project.root / "trees/topic/.git").unlink()
    assert indexed(project) == ["a.py", "trees/topic/a.py"]


def test_include_and_exclude_reach_into_a_nested_repository(project, maths):
    project.write({"synapses.json": '{"include": ["libs/maths/inner_a.py"], "exclude": ["outer_a.py"]}'})
    assert indexed(project) == ["app.py", "libs/maths/area.py", "libs/maths/inner_a.py", "synapses.json"]


@pytest.mark.parametrize("is_submodule", [True, False])
def test_a_change_in_a_nested_repository_is_validated(project, maths, is_submodule):
    if is_submodule:
        project.commit()
    assert project.run("validate").returncode == 0
    maths.write({"area.py": "def surface(side): return 1\n"})
    if is_submodule:
        maths.commit()
    done = project.run("validate")
    assert (done.returncode, "app.py:4" in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('class A {\n  void helper() {}\n  void show() { String s = "一覧表"; helper(); }\n}\n', "shift_jis"),
        ('def show():\n    """计算价格"""\n', "gbk"),
        ("def crème():\n    return 1\n", "cp1252"),
        ('x = "→"\n', "utf-8"),
        ("# ╭─┬╮ ├─┼┤ ╰─┴╯\n" * 40, "utf-8"),
        ('open(name, encoding="gbk")  # 计算价格\n', "utf-8"),
    ],
)
def test_text_is_read_in_the_encoding_that_it_was_saved_in(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.skipif(sys.platform != "linux", reason="others refuse the name")
def test_a_name_that_is_not_unicode_is_listed_as_skipped(project):
    with project.write({os.fsdecode(b"caf\xe9.py"): "x = 1\n"}).workspace.reading() as graph:
        assert graph.skipped == {"caf\ufffd.py": "its name is not valid Unicode"}


@pytest.mark.parametrize(
    ("shebang", "language"),
    [
        ("/usr/bin/env -S uv run --script", "python"),
        ("/home/node/.venv/bin/python3.12 -u", "python"),
        ("/opt/python/bin/node", "javascript"),
        (" /usr/bin/env Rscript", "r"),
        ("/usr/bin/env -Sperl -w", "perl"),
        ("/home/ruby/bin/awk -f", ""),
    ],
)
def test_a_shebang_is_told_by_its_program(shebang, language):
    assert language_for_shebang(f"#!{shebang}\r\n") == language


def test_doctor_names_a_submodule_that_is_not_checked_out(project, maths):
    project.commit()
    shutil.rmtree(maths.root)
    maths.root.mkdir()
    assert "not checked out: libs/maths/" in project.run("doctor").stdout
