import json
import os
import subprocess
import sys
import time

import psutil
import pytest
from lsprotocol import types

from support.project import SYNAPSES, Project
from synapses.project.caller import Caller
from synapses.workspace.catalog import tool_named
from synapses.workspace.conversion import structure

STATUS = {"statusNotifications": True}


def latest_status(editor):
    return editor.received["synapses/status"][-1] if editor.received["synapses/status"] else {"projects": []}


def many_files(count):
    return {f"module{number}.py": f"def work{number}(): ...\n" * 20 for number in range(count)}


async def test_progress_and_status_of_an_index_and_a_reindex(project, start_editor):
    project.write(many_files(60))
    editor = await start_editor(project.root, options=STATUS)

    def bars(kind):
        return sum(progress.value["kind"] == kind for progress in editor.received[types.PROGRESS])

    await editor.until(lambda: bars("end") == 1)
    await editor.request("reindex")
    await editor.until(lambda: bars("end") == 2 and latest_status(editor)["projects"][0]["state"] == "ready")
    assert bars("begin") == 2
    assert latest_status(editor)["projects"][0]["files"] == 60
    assert latest_status(editor)["mcp"]["url"].startswith("http://127.0.0.1:")
    assert "`work7`" in await editor.hover("module7.py", 0, 5)


async def test_the_folders_of_a_window_are_linked(project, start_editor, tmp_path):
    library = Project(tmp_path / "money").write(
        {"pyproject.toml": '[project]\nname = "money"\n', "money/__init__.py": "def round_up(amount): ...\n"}
    )
    project.write({"pay.py": "from money import round_up\n\ndef pay():\n    round_up(1)\n"})
    editor = await start_editor(project.root, options=STATUS)
    editor.open("../money/money/__init__.py", 'def round_up(amount):\n    "Unsaved words."\n')
    assert await editor.hover("pay.py", 3, 6) is None

    def change(added=(), removed=()):
        event = types.WorkspaceFoldersChangeEvent(added, removed)
        editor.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))

    folder = types.WorkspaceFolder(library.root.as_uri(), "money")
    change(added=[folder])
    card = await editor.hover("pay.py", 3, 6)
    assert "of `money`" in card
    assert "Unsaved words." in card
    assert f"[pay]({editor.uri('pay.py')}#L4)" in await editor.hover("../money/money/__init__.py", 0, 6)
    change(removed=[folder])
    assert await editor.hover("pay.py", 3, 6) is None


async def test_a_folder_that_is_no_project_is_reported_and_the_others_work(shop, start_editor, tmp_path):
    editor = await start_editor(shop.root, tmp_path / "missing")
    [warning] = await editor.until(lambda: editor.received[types.WINDOW_SHOW_MESSAGE])
    assert "missing" in warning.message
    assert "`pay`" in await editor.hover("web/views.py", 3, 5)
    assert not editor.received["synapses/status"]


@pytest.mark.parametrize("ending", ["close stdin", "terminate", "kill the client"])
def test_nothing_outlives_the_client(project, synapses_home, ending):
    project.write(many_files(600))
    # The client in between leaves the pipe with this test, as if a child of it had inherited the pipe.
    through_client = [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])"]
    command = [*(through_client if ending == "kill the client" else []), SYNAPSES, "lsp"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as started:
        parent = started.pid if ending == "kill the client" else os.getpid()
        capabilities = {"window": {"workDoneProgress": True}}
        for message in (
            {
                "id": 1,
                "method": "initialize",
                "params": {"processId": parent, "rootUri": project.root.as_uri(), "capabilities": capabilities},
            },
            {"method": "initialized", "params": {}},
        ):
            body = json.dumps({"jsonrpc": "2.0", **message}).encode()
            started.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        started.stdin.flush()
        output = b""
        while b"workDoneProgress/create" not in output:
            output += (chunk := started.stdout.read1())
            assert chunk
        family = psutil.Process(started.pid).children(recursive=True)

        {"close stdin": started.stdin.close, "terminate": started.terminate, "kill the client": started.kill}[ending]()
        started.wait(30)
        deadline = time.monotonic() + 30
        while any(map(is_alive, family)):
            assert time.monotonic() < deadline
            time.sleep(0.05)
    assert not [file for file in synapses_home.rglob("*.json") if "token" in file.read_text()]


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("has_git", [True, False])
async def test_knowledge_that_another_process_writes_reaches_the_side_bar(tmp_path, start_editor, has_git):
    project = Project(tmp_path / "shop", git=has_git).write({"a.py": "def pay(): ...\n"})
    editor = await start_editor(project.root, options=STATUS)
    [registered] = await editor.until(lambda: editor.received[types.CLIENT_REGISTER_CAPABILITY])
    await editor.until(lambda: any(each["state"] == "ready" for each in latest_status(editor)["projects"]))
    tool, plan = tool_named("tasks"), {"action": "create_plan", "title": "Refunds", "tasks": [{"title": "Add refund"}]}
    tool.run(project.workspace, Caller("test"), structure(tool, plan))
    log = f"{project.workspace.knowledge.database.path}-wal"
    assert has_git or log.rpartition(os.sep)[2] in str(registered)
    editor.notify_changed(log)
    await editor.until(lambda: latest_status(editor)["projects"][0]["tasks"] == 1)
    project.close()
