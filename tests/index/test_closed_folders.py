"""Folders that the user may not read."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from support.project import SYNAPSES, Project

CLOSED = "a folder that cannot be read"
# Root reads any folder until it gives these rights up.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.name != "nt" and not os.getuid() else []
SERVER = """
import os, pathlib
from synapses.workspace.workspace import Workspace
workspace = Workspace(pathlib.Path.cwd(), long_lived=True)
for mode in (0o755, 0o755, 0o755, 0, 0o755):
    os.chmod("app/box", mode), os.chmod("empty", mode)
    with workspace.reading() as graph:
        print(sorted(graph.skipped), "app/box/new.py" in graph.files)
workspace.close()
"""

pytestmark = pytest.mark.skipif(
    os.name == "nt" or bool(AS_A_USER and not shutil.which("setpriv")), reason="needs a folder's mode to count"
)


def run(folder, *arguments, program=SYNAPSES):
    return subprocess.run([*AS_A_USER, program, *arguments], cwd=folder, capture_output=True, text=True)


def skipped(folder):
    return json.loads(run(folder, "index", ".", "--json").stdout)["skipped"]


@pytest.fixture
def close():
    """Opens the folders again afterwards, so that they can be deleted."""
    folders = []
    yield lambda folder: (folders.append(folder), folder.chmod(0))
    for folder in folders:
        folder.chmod(0o755)


@pytest.mark.parametrize("git", [True, False])
def test_it_is_listed_as_skipped_unless_it_is_ignored_or_excluded(tmp_path, close, git):
    project = Project(tmp_path / "shop", git=git)
    files = {f"sub/{folder}/new.py": "x = 1\n" for folder in ("it's café", "ignored", "excluded", "included")}
    settings = {"exclude": ["excluded/"], "include": ["included/**"]}
    project.write(files | {"sub/a.py": "", "sub/.gitignore": "ignored/\nincluded/\n"})
    project.write({"sub/synapses.json": json.dumps(settings)})
    for path in files:
        close((project.root / path).parent)
    assert skipped(project.root / "sub") == {"included/": CLOSED, "it's café/": CLOSED}


def test_no_answer_is_clean_while_it_may_hold_code(project, close):
    rule = {"id": "r", "forbidden_edge": {"from_file_pattern": "app/**/*.py", "to_file_pattern": "db/**"}}
    files = {"app/a.py": "", "db/rows.py": "def load(): ...\n", "synapses.json": json.dumps({"rules": [rule]})}
    project.write(files).commit().write({"app/box/new.py": "from db.rows import load\nload()\n"})
    close(project.root / "app/box")
    for arguments in (["check"], ["validate"]):
        done = run(project.root, *arguments)
        assert (done.returncode, "app/box/" in done.stdout + done.stderr) == (2, True)
    for arguments in (["impact", "load"], ["search", "--mode", "exact", "load()"], ["unused"], ["routes"], ["doctor"]):
        done = run(project.root, *arguments)
        assert CLOSED in done.stdout + done.stderr, arguments


def test_a_running_server_sees_it_close_and_open(project):
    project.write({"app/box/new.py": "x = 1\n"}).root.joinpath("empty").mkdir()
    states = run(project.root, "-c", SERVER, program=sys.executable).stdout.splitlines()
    assert states[2:] == ["[] True", "['app/box/', 'empty/'] False", "[] True"]
