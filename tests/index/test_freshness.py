import os
import shutil
import time

import pytest

from support.project import Project
from support.snapshot import callers, snapshot
from synapses.index import cache, disk_events
from synapses.workspace.workspace import Workspace

SHOP = {
    "tax.py": "def rate():\n    return 1\n\ndef round_up(): ...\n",
    "cart.py": "from tax import rate\n\ndef total():\n    rate()\n",
    "bill.py": "from tax import round_up\n\ndef bill():\n    round_up()\n",
}


@pytest.fixture(params=["with folder events", "with stats alone"])
def shop(project, request, monkeypatch):
    if request.param == "with stats alone":
        monkeypatch.setattr(disk_events, "_LOCAL_FILE_SYSTEMS", frozenset())
    project.write(SHOP).commit()
    update(project)
    return project


def update(project):
    with project.workspace.reading():
        return project.workspace.index.last_update


def names(project):
    with project.workspace.reading() as graph:
        return {node.name for node in graph.all_nodes() if node.parent}


def test_a_body_edit_resolves_only_its_own_file_and_callers_survive(shop):
    shop.write({"tax.py": "# A comment.\ndef rate():\n    print()\n    return 2\n\ndef round_up(): ...\n"})
    assert update(shop).resolved == ("tax.py",)
    with shop.workspace.reading() as graph:
        assert callers(graph, "rate") == ["total"]


def test_a_changed_signature_resolves_only_the_files_that_looked_it_up(shop):
    shop.write({"tax.py": SHOP["tax.py"].replace("rate()", "rate(country)")})
    assert sorted(update(shop).resolved) == ["cart.py", "tax.py"]


def test_a_new_file_answers_an_import_that_had_failed(shop):
    shop.write({"main.py": "from ship.post import send\nsend()\n"})
    update(shop)
    shop.write({"ship/post.py": "def send(): ...\n"})
    with shop.workspace.reading() as graph:
        assert callers(graph, "send") == ["main.py"]


def test_a_change_to_tsconfig_moves_edges(project):
    paths = '{"compilerOptions": {"paths": {"@tax": ["./%s.ts"]}}}'
    rate = "export function rate() {}"
    project.write({"a.ts": rate, "b.ts": rate, "main.ts": "import { rate } from '@tax'; rate()"})
    for name in "ab":
        project.write({"tsconfig.json": paths % name})
        with project.workspace.reading() as graph:
            assert {graph.path_of(edge.target) for edge in graph.edges_in("main.ts")} == {f"{name}.ts"}


def test_a_restart_parses_only_what_changed_and_drops_deleted_files(shop):
    os.utime(shop.root / "cart.py")
    shop.write({"tax.py": SHOP["tax.py"] + "def more(): ...\n", "bill.py": None})
    restarted = Project(shop.root, git=False)
    report = update(restarted)
    assert (report.parsed, report.removed) == (("tax.py",), ("bill.py",))
    assert names(restarted) == {"rate", "round_up", "more", "total"}
    restarted.close()


def test_writes_of_equal_size_in_quick_succession_are_each_seen(shop):
    for number in range(20):
        shop.write({"new.py": f"def step{number:02}(): ...\n"})
        assert f"step{number:02}" in names(shop)


def test_a_file_in_a_folder_that_was_empty_is_seen(shop):
    (shop.root / "a/b").mkdir(parents=True)
    for _ in range(5):
        update(shop)
    shop.write({"a/b/new.py": "def fresh(): ...\n"})
    assert "fresh" in names(shop)


def test_ignore_files_and_branches_take_effect_at_once(shop):
    shop.write({"draft.py": "def draft(): ...\n"})
    assert "draft" in names(shop)
    (shop.root / ".git/info/exclude").write_text("draft.py\n")
    assert "draft" not in names(shop)
    shop.git("switch", "-qc", "other")
    shop.write({"cart.py": None}).commit()
    assert "total" not in names(shop)
    shop.git("switch", "-q", "main")
    assert "total" in names(shop)


def test_unsaved_text_is_seen_but_never_stored(shop, synapses_home):
    shop.workspace.index.set_buffer("tax.py", "def unsavedname(): ...\r\n")
    with shop.workspace.reading() as graph:
        assert [node.name for node in graph.nodes_in("tax.py")[1:]] == ["unsavedname"]
        assert [end.name for end in graph.loose_ends_in("cart.py")] == ["tax.rate", "rate"]
    assert not any(b"unsavedname" in file.read_bytes() for file in synapses_home.rglob("*") if file.is_file())
    shop.workspace.index.drop_buffer("tax.py")
    with shop.workspace.reading() as graph:
        assert callers(graph, "rate") == ["total"]


@pytest.mark.parametrize(
    ("path", "saved", "typed"),
    [
        ("a.py", "def one():\n    pass\n%s\nclass Two:\n    def three(self): ...\n", "    x = foo(1, [\n"),
        ("a.py", "def one():\n    pass\n%s\nclass Two:\n    def three(self): ...\n", '    """half\n'),
        ("a.ts", "function one() {\n%s}\nclass Two { three() {} }\n", "  if (foo({ a: `\n"),
        ("a.ts", "function one() {\n%s}\nclass Two { three() {} }\n", "  for (const x of xs) {\n"),
    ],
)
def test_half_typed_code_keeps_the_rest_of_its_file(project, path, saved, typed):
    project.write({path: saved % ""})
    project.workspace.index.set_buffer(path, saved % typed)
    with project.workspace.reading() as graph:
        found = {node.qualified_name: node.line for node in graph.nodes_in(path)}
    assert found.keys() >= {"one", "Two", "Two.three"}
    assert "class Two" in (saved % typed).split("\n")[found["Two"] - 1]


def test_two_processes_share_one_graph(shop):
    shop.write({"more.py": "from tax import rate\nrate()\n"})
    assert shop.run("index").returncode == 0
    with shop.workspace.reading(check_disk=False) as graph:
        assert callers(graph, "rate") == ["more.py", "total"]
    assert shop.workspace.index.last_update.parsed == ()


def test_a_new_worktree_reuses_the_graph_and_keeps_its_own_code(shop, tmp_path):
    shop.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = Project(tmp_path / "linked", git=False).write({"draft.py": "def draft(): ...\n"})
    assert update(linked).parsed == ("draft.py",)
    assert {"draft", "total"} <= names(linked)
    assert "draft" not in names(shop)
    linked.close()


def test_a_new_extractor_version_rebuilds_the_graph(shop, monkeypatch):
    monkeypatch.setattr(cache, "extractor_version", lambda: "next")
    workspace = Workspace(shop.root)
    with workspace.reading() as graph:
        assert len(workspace.index.last_update.parsed) == len(SHOP)
        assert callers(graph, "rate") == ["total"]
    workspace.close()


def test_deleting_the_cache_under_a_running_server_is_harmless(shop, synapses_home):
    with shop.workspace.reading() as graph:
        before = snapshot(graph)
    shutil.rmtree(synapses_home / "cache")
    with shop.workspace.reading() as graph:
        assert snapshot(graph) == before


def test_a_file_that_is_only_open_does_not_hide_what_an_agent_writes(shop):
    index = shop.workspace.index
    index.set_buffer("tax.py", SHOP["tax.py"])
    index.set_buffer("cart.py", "def typed(): ...\n")
    shop.write({"cart.py": "def typed(): ...\n"})
    index.notice_disk_change()
    shop.write({"tax.py": "def written(): ...\n", "cart.py": "def rewritten(): ...\n"})
    assert names(shop) == {"written", "rewritten", "bill"}
    assert index.open_files() == ["cart.py", "tax.py"]


def test_an_import_follows_its_file_out_of_the_graph_and_back(project):
    project.write({"a.ts": "import './b'"})
    for content, imported in ((b"go()", 1), (b"\0", 0), (b"go()", 1)):
        with project.write({"b.ts": content}).workspace.reading() as graph:
            assert len(graph.edges_in("a.ts")) == imported


def test_a_command_does_not_take_linked_projects_out_of_an_editors_graph(shop, tmp_path):
    shop.workspace.linked_folders = [Project(tmp_path / "post").write({"post.py": "def send(): ...\n"}).root]
    assert "send" in names(shop)
    assert shop.run("index").returncode == 0
    with shop.workspace.reading(check_disk=False) as graph:
        assert "@post/post.py" in graph.files


@pytest.mark.parametrize("with_git", [True, False])
def test_files_generated_into_an_included_folder_appear(tmp_path, with_git):
    project = Project(tmp_path / "shop", git=with_git)
    project.write({".gitignore": "made/\n", "synapses.json": '{"include": ["made/api/**"]}', "made/api/note": ""})
    for _ in range(3):
        time.sleep(0.04)
        update(project)
    project.write({"made/api/v1/a.py": "def wanted(): ...\n", "made/b.py": "def unwanted(): ...\n"})
    assert names(project) == {"include", "wanted"}
    project.close()


def test_an_edit_counts_in_a_file_that_was_already_broken(project):
    saved = "def old(): ...\n\ndef z(:\n  pass\n"
    project.write({"a.py": saved}).workspace.index.set_buffer("a.py", saved.replace("def old(): ...", "import db"))
    assert "old" not in names(project)


def test_a_folder_that_is_swapped_for_its_twin_is_still_followed(shop, tmp_path):
    shop.write({"ship/deep/post.py": "def send(): ...\n"})
    shutil.copytree(shop.root / "ship", tmp_path / "twin")
    for step in range(8):
        if step == 4:
            (shop.root / "ship").rename(tmp_path / "old")
            (tmp_path / "twin").rename(shop.root / "ship")
        time.sleep(0.04)
        update(shop)
    shop.write({"ship/deep/new.py": "def fresh(): ...\n"})
    assert "fresh" in names(shop)
