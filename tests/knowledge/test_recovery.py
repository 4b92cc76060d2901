"""Which snapshots a project takes by itself, which it is only told of, and going back to one."""

import os
import shutil
from contextlib import closing
from pathlib import PureWindowsPath

import apsw
import pytest

from support.knowledge import SHOP, Client, run
from support.project import Project
from synapses.knowledge.store import files
from synapses.rules.store import tables


def save(root, text):
    with closing(Project(root, git=False)) as project:
        Client(project.workspace).save(text)


def listed(root):
    return run(Project(root, git=False), "list")


def clone(source, name, remote=None):
    source.git("clone", "-q", ".", f"../{name}")
    made = Project(source.root.with_name(name), git=False)
    if remote:
        made.git("remote", "set-url", "origin", remote)
    return made


def accept_offer(root):
    offer = listed(root)
    assert "holds 1 record that this project lacks" in offer
    run(Project(root, git=False), "import", offer.split('"')[1])
    assert "snapshot" not in listed(root)
    return listed(root)


def test_projects_from_one_starter_are_told_of_each_other_and_no_more(shop):
    one = clone(shop, "one")
    save(one.root, "only for one")
    one.git("remote", "set-url", "origin", "git@example.com:one/one.git")
    two = clone(shop, "two")
    assert "only for one" not in listed(two.root)
    assert "knowledge import" in Client(two.workspace)("session_init").markdown
    assert "knowledge import" in Client(two.workspace)("memory", action="search", query="one").markdown
    two.close()
    save(two.root, "only for two")
    assert "snapshot" not in listed(two.root)


def test_a_remote_is_the_same_over_ssh_and_https_and_an_erasure_reaches_both_clones(shop):
    first = clone(shop, "first", "git@example.com:Acme/shop.git")
    save(first.root, "swordfish")
    second = clone(shop, "second", "https://ann@example.com/acme/shop/")
    assert "swordfish" in listed(second.root)
    run(second, "erase", 1)
    assert "swordfish" not in listed(first.root)


@pytest.mark.parametrize("cloned", [False, True])
def test_a_renamed_subfolder_keeps_its_records_and_its_neighbour_gets_none(project, cloned):
    project.write({"svc/api/x.py": "x = 1\n", "svc/web/x.py": "x = 2\n"}).commit()
    save(project.root / "svc/api", "about the api")
    project.git("mv", "svc", "services")
    top = clone(project.commit(), "clone").root if cloned else project.root
    assert "about the api" not in listed(top / "services/web") + listed(top)
    assert "about the api" in listed(top / "services/api")


def test_a_new_history_in_the_same_folder_is_offered_the_records(shop):
    save(shop.root, "before")
    shutil.rmtree(shop.root / ".git")
    assert "before" in accept_offer(Project(shop.root).commit("Start again").root)


def test_a_folder_without_git_is_followed_when_moved_and_offered_when_copied(tmp_path):
    root = Project(tmp_path / "plain", git=False).write(SHOP).root
    save(root, "before")
    moved = root.rename(tmp_path / "moved")
    assert "before" in listed(moved)
    assert "before" not in listed(Project(root, git=False).write(SHOP).root)
    shutil.copytree(moved, tmp_path / "other-disk")
    shutil.rmtree(moved)
    assert "before" in accept_offer(tmp_path / "other-disk")


def test_a_copy_put_back_gains_later_records_and_loses_a_removed_rule(shop, ask, tmp_path):
    database = shop.workspace.knowledge.database
    with database.writing() as connection:
        tables.add_dynamic_rule(connection, "old", '{"id": "old"}', "ann", 1.5)
    shutil.copytree(shop.root / ".git", tmp_path / "copy")
    ask.save("tuesday")
    with database.writing() as connection:
        tables.remove_dynamic_rule(connection, "old")
        tables.add_dynamic_rule(connection, "old", '{"id": "old", "acyclic": "*"}', "bob", 2.5)
    shutil.rmtree(shop.root / ".git")
    shutil.copytree(tmp_path / "copy", shop.root / ".git")
    assert ask.found("tuesday") == [1]
    assert [author for _, author in database.try_read(tables.dynamic_rules)] == ["bob"]


@pytest.mark.skipif(os.name == "nt", reason="a folder with an open database cannot be deleted")
def test_a_write_is_kept_if_the_clone_is_deleted_before_its_snapshot_is_due(shop, monkeypatch):
    with closing(clone(shop, "clone")) as served:
        ask = Client(served.workspace)
        ask.save("early")
        monkeypatch.setattr("synapses.knowledge.location._COPIED_AT_ONCE_BYTES", 0)
        ask.save("late")
        shutil.rmtree(served.root)
        clone(shop, "clone")
        assert ask.found("early") + ask.found("late") == [1, 2]


def test_restore_goes_back_without_renaming_a_file_that_a_server_has_open(shop, ask, synapses_home, tmp_path):
    ask.save("monday")
    monday = shutil.copy(next((synapses_home / "data/snapshots").glob("*.sqlite")), tmp_path)
    ask.save("tuesday")
    path = shop.workspace.knowledge.database.path
    inode = path.stat().st_ino
    aside = run(shop, "restore", monday).removesuffix(".\n").rpartition(" is now ")[2]
    assert path.stat().st_ino == inode
    ask.save("wednesday")
    assert [bool(ask.found(day)) for day in ("monday", "tuesday", "wednesday")] == [True, False, True]
    run(shop, "import", aside)
    assert ask.found("tuesday")


def test_a_snapshot_that_cannot_be_taken_is_reported(shop, ask, synapses_home):
    (synapses_home / "data").mkdir()
    (synapses_home / "data/snapshots").write_text("in the way")
    ask.save("kept all the same")
    assert "No snapshot could be taken" in ask("session_init").markdown
    assert "Note:" in run(shop, "list")


def test_a_database_on_a_share_has_no_write_ahead_log(shop, monkeypatch):
    save(shop.root, "local")
    monkeypatch.setattr(files, "_NETWORK_FILE_SYSTEMS", files.re.compile(".*"))
    save(shop.root, "shared")
    monkeypatch.setattr(files, "_NETWORK_FILE_SYSTEMS", files.re.compile("nfs"))
    save(shop.root, "from the machine that serves it")
    with closing(apsw.Connection(str(shop.root / ".git/synapses/knowledge.sqlite"))) as connection:
        assert connection.pragma("journal_mode") == "delete"
    assert listed(shop.root).count("memory") == 3


def test_network_paths_are_spelled_as_sqlite_wants(tmp_path):
    assert files.sqlite_uri(PureWindowsPath(r"\\nas\my code\k#1.sqlite")) == "file:////nas/my%20code/k%231.sqlite"
    assert files.sqlite_uri(PureWindowsPath(r"C:\code\k.sqlite")) == "file:///C:/code/k.sqlite"
    assert [files.lacks_locks(PureWindowsPath(rf"\\{host}\Ubuntu\k")) for host in ("wsl.localhost", "wsl$", "nas")] == [
        True,
        True,
        False,
    ]
