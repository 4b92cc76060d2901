"""Windows neither deletes nor renames a database that another process has open. `tests/package/` tries the real one."""

import os
import subprocess
import sys

import pytest

from support.knowledge import SHOP, Client, run
from support.servers import Agent
from support.snapshot import callers
from synapses.workspace.workspace import Workspace

# In a process of its own, because closing a file drops all of a process's locks on it.
DAMAGE = """
import apsw, sys
path, start, length = sys.argv[1], *map(int, sys.argv[2:])
apsw.Connection(path).pragma("wal_checkpoint", "truncate")
with open(path, "rb+") as file:
    file.seek(start)
    file.write(b"x" * length) if length else file.truncate()
"""
DAMAGES = {"header": (0, 20_000), "schema": (100, 3_000), "tables": (4_096, 400_000), "cut short": (5_000, 0)}


def damage(database, kind):
    subprocess.run([sys.executable, "-c", DAMAGE, database, *map(str, DAMAGES[kind])], check=True)


@pytest.fixture
def held_open(monkeypatch):
    def refusing(change):
        def refuse(path, *arguments, **options):
            if os.path.exists(f"{path}-shm"):
                raise PermissionError(13, "The file is being used by another process")
            return change(path, *arguments, **options)

        return refuse

    for name in ("unlink", "replace"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))


def test_a_server_follows_a_rebuild_in_place_without_being_told(project, held_open):
    index = project.write(SHOP).workspace.index
    with index.reading():
        inode = index.database.stat().st_ino
    other = Workspace(project.root)
    other.index.rebuild()
    other.close()
    with index.reading(check_disk=False) as graph:
        assert callers(graph, "round_price") == ["Cart.total"]
        assert (len(index.last_update.parsed), index.database.stat().st_ino) == (len(SHOP), inode)


@pytest.mark.parametrize("kind", DAMAGES)
def test_the_graph_is_repaired_and_knowledge_is_restored(project, held_open, kind):
    Client(project.write(SHOP).workspace).save("Members get a rebate", "Cart.total")
    graph_database, knowledge = project.workspace.index.database, project.workspace.knowledge.database.path
    project.close()
    agent = Agent(project.root)
    try:
        assert "rebate" in agent.call("get_context", target="Cart.total", intent="modify")
        damage(graph_database, kind)
        damage(knowledge, kind)
        damaged = knowledge.read_bytes()
        assert "is now" in run(project, "restore")
        assert [file.read_bytes() for file in knowledge.parent.glob("*.replaced-*.sqlite")] == [damaged]
        other = Workspace(project.root)
        with other.reading() as graph:
            assert callers(graph, "round_price") == ["Cart.total"]
        other.close()
        agent.call("memory", action="save", content="Tax comes last", anchors=["Cart.total"])
        answer = agent.call("get_context", target="Cart.total", intent="modify")
        assert ("get a rebate" in answer, "Tax comes last" in answer, "damaged" in answer) == (True, True, False)
    finally:
        agent.kill()
