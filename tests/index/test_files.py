import os
import random
import signal
import subprocess
import sys
import time

import pytest

from support.mutations import fresh_snapshot
from support.project import SYNAPSES, Project
from support.snapshot import callers, snapshot
from synapses.index import workers
from synapses.model.limits import MAX_FILE_BYTES

MENU = '"""Le menu du café."""\n\ndef crème():\n    """Une crème brûlée."""\n\ndef servir():\n    s = "é"; crème()\n'


def indexed(project):
    with project.workspace.reading() as graph:
        return list(graph.files), graph.skipped


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_people_save_it_gives_the_same_graph(project, encoding, newline):
    path = "mon café/la carte.py"
    with project.write({path: MENU}).workspace.reading() as graph:
        clean, lines = snapshot(graph), graph.lines(path)
        assert callers(graph, "crème") == ["servir"]
    project.write({path: MENU.replace("\n", newline).encode(encoding)}).workspace.index.rebuild()
    with project.workspace.reading() as graph:
        assert (snapshot(graph), graph.lines(path)) == (clean, lines)


@pytest.mark.parametrize("with_git", [True, False])
def test_ignore_files_mean_what_they_mean_to_git(tmp_path, with_git):
    project = Project(tmp_path / "shop", git=with_git)
    ignores = {".gitignore": "build/\n*_gen.py\n!keep_gen.py\n/top.py\n", "sub/.gitignore": "local.py\n!other_gen.py\n"}
    wanted = ["a.py", "keep_gen.py", "local.py", "sub/other_gen.py", "sub/top.py"]
    project.write(ignores | dict.fromkeys([*wanted, "build/b.py", "x_gen.py", "top.py", "sub/local.py"], "x = 1\n"))
    assert indexed(project)[0] == wanted
    project.close()


def test_a_tracked_file_is_indexed_even_if_ignored(project):
    project.write({"a.py": "x = 1\n"}).commit().write({".gitignore": "*.py\n", "b.py": "y = 1\n"})
    assert indexed(project)[0] == ["a.py"]


def test_settings_exclude_and_include(project):
    project.write({".gitignore": "made/\n", "made/a.py": "", "old/b.py": "", "c.py": ""})
    project.write({"synapses.json": '{"exclude": ["old/", "*.json"], "include": ["made/"]}'})
    assert indexed(project)[0] == ["c.py", "made/a.py"]


def test_links_are_listed_and_never_followed(project, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/inner.py").write_text("def secret(): ...\n")
    project.write({"moved/inner.py": "x = 1\n"}).commit()
    (project.root / "moved/inner.py").unlink()
    (project.root / "moved").rmdir()
    for name, target in {
        "out.py": "../outside/inner.py",
        "gone.py": "nowhere",
        "loop.py": "loop.py",
        "moved": "../outside",
    }.items():
        (project.root / name).symlink_to(target)
    files, skipped = indexed(project)
    assert files == []
    assert skipped == dict.fromkeys(["gone.py", "loop.py", "moved", "moved/inner.py", "out.py"], "a symbolic link")


def test_what_cannot_be_read_is_skipped_with_its_reason(project):
    project.write(
        {
            "binary.py": b"\x7fELF\x00\x01" * 50,
            "bundle.js": "var a=1;" * 2000,
            "huge.py": b"x = 1\n" * (MAX_FILE_BYTES // 6 + 1),
            "deep.py": "x = " + "[\n" * 20_000 + "]\n" * 20_000,
            "deep.rb": "f(" * 20_000 + ")" * 20_000,
            "broken.py": "def fine(): ...\n\ndef oops(:\n",
        }
    )
    with project.workspace.reading() as graph:
        assert "fine" in [node.name for node in graph.nodes_in("broken.py")]
        assert graph.skipped == {
            "binary.py": "binary",
            "bundle.js": "minified",
            "deep.py": "nested more than 1,000 levels deep",
            "deep.rb": "nested more than 1,000 levels deep",
            "huge.py": "larger than 4 MB",
        }


def test_long_chains_within_the_limit_are_read(project):
    steps = "    q = q.step()\n" * 3000
    chain = "Query()" + ".step()" * 900
    project.write(
        {"a.py": f"class Query:\n    def step(self):\n        return self\n\ndef f():\n    q = {chain}\n{steps}"}
    )
    with project.workspace.reading() as graph:
        assert len(callers(graph, "step")) == 3900


def test_values_in_configuration_reach_no_database_and_no_answer(project, synapses_home):
    project.write({".env": "KEY=hunter2\n", "app.yaml": "password: hunter2\n", "a.py": "x = 1\n"}).commit()
    assert "hunter2" not in project.run("context", "app.yaml").stdout + project.run("search", "password").stdout
    assert "password" in project.run("search", "password").stdout
    assert not any(b"hunter" in file.read_bytes() for file in synapses_home.rglob("*") if file.is_file())
    assert project.git("status", "--porcelain") == ""


def test_an_empty_repository_and_a_machine_without_git(project):
    assert project.run("index").returncode == 0
    project.write({"a.py": "def one(): ...\n"})
    assert "one" in project.run("search", "one", env=os.environ | {"PATH": ""}).stdout


def test_a_shallow_read_only_clone(project, tmp_path):
    project.write({"a.py": "def one(): ...\n"}).commit().commit()
    project.git("clone", "-q", "--depth", "1", project.root.as_uri(), str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone", git=False)
    before = sorted(clone.root.rglob("*"))
    for path in before:
        path.chmod(path.stat().st_mode & ~0o222)
    assert "def one" in clone.run("context", "one").stdout
    assert sorted(clone.root.rglob("*")) == before


def many_files(count):
    return {
        f"m{n}.py": f"from m{n - 1} import f{n - 1}\n" + f"def f{n}():\n    f{n - 1}()\n" * 20 for n in range(count)
    }


@pytest.mark.parametrize("damage", ["garbage", "truncated", "zeroed middle"])
def test_a_damaged_cache_is_rebuilt(project, synapses_home, damage):
    expected = project.write(many_files(30)).run("export", "--format", "jsonl").stdout
    (database,) = synapses_home.rglob("graphs/*/*.sqlite")
    subprocess.run([sys.executable, "-c", CHECKPOINT, database], check=True)
    data = database.read_bytes()
    third = len(data) // 3
    damaged = {
        "garbage": b"x" * 9000,
        "truncated": data[:third],
        "zeroed middle": data[:third] + bytes(third) + data[2 * third :],
    }
    database.write_bytes(damaged[damage])
    first = project.run("export", "--format", "jsonl")
    assert first.stdout == expected or "Ask again" in first.stderr
    assert project.run("export", "--format", "jsonl").stdout == expected


CHECKPOINT = "import apsw, sys; apsw.Connection(sys.argv[1]).pragma('wal_checkpoint', 'truncate')"


def test_indexing_that_is_killed_at_any_point_is_completed_later(project, tmp_path):
    project.write(many_files(200))
    started = time.monotonic()
    expected = project.run(
        "export", "--format", "jsonl", env=os.environ | {"SYNAPSES_HOME": str(tmp_path / "clean")}
    ).stdout
    duration, chance = time.monotonic() - started, random.Random(1)
    for attempt in range(5):
        environment = os.environ | {"SYNAPSES_HOME": str(tmp_path / f"killed{attempt}")}
        process = subprocess.Popen([SYNAPSES, "index"], cwd=project.root, env=environment, stdout=subprocess.DEVNULL)
        time.sleep(duration * chance.uniform(0.1, 0.7))
        process.send_signal(signal.SIGKILL)
        process.wait()
        assert project.run("export", "--format", "jsonl", env=environment).stdout == expected


@pytest.mark.parametrize(
    "fault", ["pass", "w._resolve = lambda *job: real(*job) if 150 not in job[1] else os._exit(1)"]
)
def test_workers_that_share_the_files_or_die_give_the_graph_of_one_process(tmp_path, monkeypatch, fault):
    with monkeypatch.context() as alone:
        alone.setattr(workers, "MAX_WORKERS", 1)
        expected = fresh_snapshot(many_files(200), tmp_path / "alone")
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {0, 1, 2}, raising=False)
    faulty = f"; import os, synapses.index.worker as w; real = w._resolve; {fault}; from"
    monkeypatch.setattr(workers, "_START", workers._START.replace("; from", faulty))
    assert fresh_snapshot(many_files(200), tmp_path / "shared") == expected


def test_valid_utf8_is_never_guessed_at_and_other_encodings_cost_only_their_letters(project):
    project.write({"a.py": "'€'\n", "b.py": "# 、メ\ndef kept(): ...\n".encode("shift_jis")})
    with project.workspace.reading() as graph:
        assert graph.lines("a.py")[0] == "'€'"
        assert graph.nodes_named("kept")[0].line == 2


@pytest.mark.parametrize(
    "step",
    [
        "if a: x = x + 1",
        "x, y = y, x + y",
        "x = x.left if a else x.right",
        "if a: x = [x]",
        "x = (x, x)",
        "x = wrap(x, x)",
    ],
)
def test_a_variable_that_is_rebuilt_again_and_again_resolves(project, step):
    head = "class Tree:\n    left: 'Tree'\n    right: 'Tree'\n"
    head += "def wrap[A, B](a: A, b: B) -> dict[A, B]: ...\ndef end(x): ...\n"
    project.write(
        {
            "a.py": f"{head}def f[T](a, y: T):\n    x = Tree() if a else y\n"
            + f"    {step}\n" * 80
            + "    end(x.z())\n    return x\nf(1, 2).z()"
        }
    )
    assert project.run("index", timeout=120).returncode == 0
    with project.workspace.reading() as graph:
        assert callers(graph, "end") == ["f"]


def test_when_git_fails_what_it_ignores_stays_out(project):
    ignores = {".git/info/exclude": "secret/\n", ".gitignore": "\ufeffmade.py\n[z-a]\n!\n"}
    project.write(ignores | dict.fromkeys(["a.py", "made.py", "secret/k.py", "env/lib/site-packages/q.py"], "x = 1\n"))
    assert indexed(project.write({".git/index": b"damaged"}))[0] == ["a.py"]


def test_a_manifest_that_cannot_be_stored_costs_only_itself(project):
    files, skipped = indexed(project.write({"package.json": '{"name": "\\ud800"}', "a.py": ""}))
    assert (files, list(skipped)) == (["a.py"], ["package.json"])
