"""Whatever is done to the folders of projects made from one starter, each keeps exactly its own records."""

import random
import shutil
import subprocess
from contextlib import closing, contextmanager
from itertools import count

import pytest

from support.knowledge import Client
from support.project import Project
from synapses.knowledge.operations.files import erase


class Folder:
    """A project, and what it must know. With `serving`, one workspace stays open while the folder keeps its path."""

    def __init__(self, name, starter, paths, serving, in_git):
        self.name, self.paths, self.serving = name, paths, serving
        self.remote = starter.with_name(f"{name}.git")
        self.root = paths.take()
        self.expected, self.copies, self.numbers, self.server = set(), [], count(), None
        if in_git:
            git("clone", "-q", "--bare", starter, self.remote)
            git("clone", "-q", self.remote, self.root)
        else:
            Project(self.root, git=False).write({f"{name}.py": "x = 1\n"})

    @contextmanager
    def opened(self):
        self.server = self.server or Project(self.root, git=False)
        yield Client(self.server.workspace)
        if not self.serving:
            self.stop()

    def stop(self):
        if self.server:
            self.server.close()
        self.server = None

    def save(self, chance):
        text = f"{self.name} {next(self.numbers)}"
        with self.opened() as ask:
            ask.save(text)
        self.expected.add(text)

    def erase(self, chance):
        if self.expected:
            text = chance.choice(sorted(self.expected))
            with self.opened() as ask:
                erase(ask.workspace, known_to(ask)[text])
            self.expected.remove(text)

    def move(self, chance):
        self.stop()
        self.root = self.root.rename(self.paths.exchange(self.root))

    def copy(self, chance):
        if self.remote.exists():
            self.copies.append(shutil.copytree(self.root, self.remote.with_name(f"{self.name}-{next(self.numbers)}")))

    def put_back(self, chance):
        if self.copies:
            shutil.rmtree(self.root)
            shutil.copytree(chance.choice(self.copies), self.root)

    def clone_again(self, chance):
        if self.remote.exists():
            shutil.rmtree(self.root)
            if chance.random() < 0.5:
                self.stop()
                self.root = self.paths.exchange(self.root)
            git("clone", "-q", self.remote, self.root)

    def git_init(self, chance):
        if not self.remote.exists():
            project = Project(self.root).commit()
            git("clone", "-q", "--bare", self.root, self.remote)
            project.git("remote", "add", "origin", str(self.remote))
            self.save(chance)

    def check(self, chance=None):
        with self.opened() as ask:
            assert known_to(ask).keys() == self.expected
            assert ask.workspace.knowledge.notices(offers=False) == []

    def check_from_another_process(self, chance=None):
        with closing(Project(self.root, git=False)) as project:
            assert known_to(Client(project.workspace)).keys() == self.expected


class Paths:
    """So few that each project soon stands where another one stood."""

    def __init__(self, folder):
        self.free = [folder / name for name in "abcd"]

    def take(self):
        return self.free.pop(0)

    def exchange(self, path):
        self.free.append(path)
        return self.take()


def git(*arguments):
    subprocess.run(["git", *map(str, arguments)], check=True, capture_output=True)


def known_to(ask):
    return {record["content"]: record["id"] for record in ask("memory", action="list", limit=200).data["records"]}


STEPS = [Folder.save] * 3 + [Folder.erase, Folder.move, Folder.copy, Folder.put_back, Folder.clone_again]
STEPS += [Folder.git_init, Folder.check, Folder.check_from_another_process]


@pytest.mark.parametrize("serving", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_nothing_is_lost_returns_or_crosses(tmp_path, seed, serving):
    chance, paths = random.Random(seed), Paths(tmp_path)
    starter = Project(tmp_path / "starter").write({"app.py": "def main(): ...\n"}).commit().root
    folders = [Folder(name, starter, paths, serving, in_git=name != "plain") for name in ("one", "two", "plain")]
    try:
        for _ in range(60):
            folder, step = chance.choice(folders), chance.choice(STEPS)
            print(folder.name, folder.root.name, step.__name__)
            step(folder, chance)
        for folder in folders:
            folder.check()
            folder.check_from_another_process()
    finally:
        for folder in folders:
            folder.stop()
