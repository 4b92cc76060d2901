import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import apsw
import pytest

from support.knowledge import SHOP, Client
from support.project import Project
from synapses.knowledge.store.schema import MIGRATIONS
from synapses.model.errors import UserError

FIXTURES = Path(__file__).parent / "fixtures"
WRITER = """
import itertools, sys
from pathlib import Path
from support.knowledge import Client
from synapses.workspace.workspace import Workspace
name = sys.argv[1]
workspace = Workspace(Path.cwd())
ask = Client(workspace, name)
with workspace.reading():
    print("ready", flush=True)
sys.stdin.readline()
print(ask.claim(name, sys.argv[2])["granted"], flush=True)
for n in range(12) if sys.argv[3] == "finish" else itertools.count():
    print(ask.save(f"{name} {n}"), n, flush=True)
workspace.close()
"""
FULL_DISK = """
import resource, signal
from pathlib import Path
from support.knowledge import Client
from synapses.model.errors import UserError
from synapses.workspace.workspace import Workspace
ask = Client(Workspace(Path.cwd()))
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
room = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, room[1]))
try:
    ask.save("big " * 24_000)
except UserError as error:
    print(error)
print(ask.found("before"))
resource.setrlimit(resource.RLIMIT_FSIZE, room)
ask.save("after")
"""


def python(project, script, *arguments):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    command = [sys.executable, "-c", script, *arguments]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(command, cwd=project.root, env=environment, text=True, **pipes)


def contents(root):
    with closing(Project(root, git=False)) as project:
        listed = Client(project.workspace)("memory", action="list", limit=200).data["records"]
    return [record["content"] for record in reversed(listed)]


def database_of(project):
    return project.root / ".git/synapses/knowledge.sqlite"


@pytest.fixture
def saved(shop):
    with closing(Project(shop.root, git=False)) as project:
        Client(project.workspace).save("before", "Cart.total")
    return shop


def test_eight_writers_lose_nothing_when_some_are_killed(shop, ask):
    scopes = ["shop/cart.py", "Cart.total", "Cart", "shop/"]
    writers = [python(shop, WRITER, f"w{n}", scopes[n % 4], "finish" if n < 4 else "forever") for n in range(8)]
    try:
        assert [writer.stdout.readline() for writer in writers] == ["ready\n"] * 8
        for writer in writers:
            writer.stdin.write("\n")
            writer.stdin.flush()
        granted = [writer.stdout.readline() for writer in writers]
        early = [""] * 4
        for n, writer in enumerate(writers[4:]):
            early.append("".join(writer.stdout.readline() for _ in range(2 * n + 1)))
            writer.kill()
        outputs = [start + writer.stdout.read() for start, writer in zip(early, writers, strict=True)]
        assert [writer.wait() for writer in writers[:4]] == [0] * 4
    finally:
        for writer in writers:
            writer.kill()
            writer.communicate()
    assert sorted(granted) == ["False\n"] * 7 + ["True\n"]
    for n, output in enumerate(outputs):
        acknowledged = [line.split() for line in output.split("\n")[:-1]]
        assert acknowledged
        assert [ask.read(int(number))["content"] for number, _ in acknowledged] == [
            f"w{n} {i}" for _, i in acknowledged
        ]
    assert shop.workspace.knowledge.database.check() == ""


def test_knowledge_survives_the_cache_a_move_and_the_clone_itself(saved, synapses_home, tmp_path):
    saved.git("clone", "-q", "--bare", ".", str(tmp_path / "origin.git"))
    shutil.rmtree(synapses_home / "cache")
    moved = saved.root.rename(tmp_path / "moved")
    with closing(Project(moved, git=False)) as project:
        assert Client(project.workspace).read(1)["stale"] is False
        Client(project.workspace).save("after the move")
    shutil.rmtree(moved)
    subprocess.run(["git", "clone", "-q", "origin.git", "fresh"], cwd=tmp_path, check=True)
    assert contents(tmp_path / "fresh") == ["before", "after the move"]
    assert contents(Project(saved.root).write({"a.py": ""}).commit("Another project, same place").root) == []


def test_knowledge_from_before_git_init_does_not_hide_what_came_after(tmp_path):
    with closing(Project(tmp_path / "plain", git=False).write(SHOP)) as project:
        Client(project.workspace).save("before")
    with closing(Project(project.root).commit()) as project:
        Client(project.workspace).save("after")
    shutil.rmtree(database_of(project).parent)
    assert contents(project.root) == ["before", "after"]


def test_a_large_database_is_snapshotted_by_the_time_it_closes(shop):
    with closing(Project(shop.root, git=False)) as project:
        for n in range(12):
            Client(project.workspace).save(f"{n} " + "x" * 99_000)
    with closing(Project(shop.root, git=False)) as project:
        Client(project.workspace).save("last")
    shutil.rmtree(database_of(shop).parent)
    assert contents(shop.root)[-1] == "last"


def test_a_damaged_snapshot_is_named_and_not_passed_over(saved, ask, synapses_home):
    shutil.rmtree(database_of(saved).parent)
    (snapshot,) = (synapses_home / "data/snapshots").glob("*.sqlite")
    snapshot.write_bytes(b"junk" * 1000)
    with pytest.raises(UserError, match=snapshot.name):
        ask.save("after")
    snapshot.unlink()
    assert ask.save("after") == 1


def _from_the_future(path):
    with closing(apsw.Connection(str(path))) as connection:
        connection.pragma("user_version", 99)


@pytest.mark.parametrize(
    ("spoil", "advice"),
    [
        (lambda path: path.write_bytes(b"not a database" * 500), "knowledge restore"),
        (lambda path: path.write_bytes(b""), "knowledge restore"),
        (lambda path: path.write_bytes(path.read_bytes()[:40_000]), "knowledge restore"),
        (lambda path: path.write_bytes(path.read_bytes()[:-8192] + b"\xff" * 8192), "knowledge restore"),
        (_from_the_future, "Upgrade Synapses"),
    ],
)
def test_a_damaged_or_newer_database_is_never_overwritten(saved, ask, spoil, advice):
    spoil(database_of(saved))
    spoiled = database_of(saved).read_bytes()
    with pytest.raises(UserError, match=advice):
        ask.save("after")
    assert advice in ask("session_init").markdown
    assert "def total" in ask.context("Cart.total")
    saved.workspace.knowledge.close()
    assert database_of(saved).read_bytes() == spoiled
    assert saved.run("knowledge", "restore").returncode == 0
    assert [path.read_bytes() for path in database_of(saved).parent.glob("*.replaced-*.sqlite")] == [spoiled]
    assert ask.found("before") == [1]


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on the size of files")
def test_a_full_disk_fails_the_write_and_not_the_store(saved):
    complaint, found = python(saved, FULL_DISK).communicate()[0].splitlines()
    assert "Nothing was saved" in complaint
    assert found == "[1]"
    assert contents(saved.root) == ["before", "after"]


def test_a_read_only_checkout_keeps_its_knowledge_and_writes_elsewhere(saved, synapses_home, monkeypatch):
    # Permissions do not bind an administrator, so the answer about them is what is replaced.
    before, access = database_of(saved).read_bytes(), os.access
    monkeypatch.setattr(
        os, "access", lambda path, mode: not Path(path).is_relative_to(saved.root) and access(path, mode)
    )
    with closing(Project(saved.root, git=False)) as project:
        Client(project.workspace).save("after")
    assert contents(saved.root) == ["before", "after"]
    assert database_of(saved).read_bytes() == before
    assert list((synapses_home / "data/knowledge").glob("*.sqlite"))


def test_reading_creates_nothing(shop, ask, synapses_home):
    ask.context("Cart.total")
    ask("search", query="nothing like this")
    for tool, action in [("tasks", "pending"), ("memory", "list"), ("memory", "gaps"), ("coordinate", "inbox")]:
        ask(tool, action=action)
    shop.close()
    assert not database_of(shop).parent.exists()
    assert not (synapses_home / "data").exists()


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_every_released_schema_opens(project, version):
    database_of(project.write(SHOP)).parent.mkdir()
    shutil.copy(FIXTURES / f"version-{version}.sqlite", database_of(project))
    ask = Client(project.workspace)
    (number,) = ask.found("rebate")
    record = ask.read(number)
    assert (record["stale"], record["anchors"][0]["line"], len(record["versions"])) == (False, 5, 2)
    assert [task["waiting_for"] for task in ask("tasks", action="pending").data["tasks"]] == [[], [2]]
    assert "send_receipt" in ask.context("Cart.total")
    assert ask.save("still writable") > number


def test_a_new_step_migrates_and_keeps_a_copy_of_the_old_file(saved, monkeypatch):
    steps = [*MIGRATIONS, "CREATE TABLE later(x)"]
    monkeypatch.setattr("synapses.knowledge.store.database.MIGRATIONS", steps)
    assert contents(saved.root) == ["before"]
    with closing(apsw.Connection(str(database_of(saved)))) as connection:
        assert (connection.pragma("user_version"), connection.table_exists("main", "later")) == (len(steps), True)
    assert database_of(saved).with_name(f"knowledge.version-{len(MIGRATIONS)}.sqlite").exists()
