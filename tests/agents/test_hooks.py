import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.project import Project
from support.servers import Agent, Daemon, Editor

STORE = {
    "stock.py": "def count():\n    return 1\n",
    "report.py": "import stock\n\ndef daily():\n    return stock.count()\n",
    "audit.py": "import stock\n\ndef yearly():\n    return stock.count() * 365\n",
}
RENAMED = {"stock.py": "def amount():\n    return 1\n"}


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return Project(tmp_path / "it's a $store").write(STORE).commit()


def told(project, event="PostToolUse", chat="one"):
    payload = {"hook_event_name": event, "session_id": chat, "cwd": str(project.root), "tool_name": "Edit"}
    done = project.run("hook", "claude", input=json.dumps(payload))
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout and json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


def test_each_break_is_told_once(store):
    assert told(store) == ""
    heading, *lines = told(store.write(RENAMED)).split("\n")
    assert heading == "Synapses: 2 newly broken uses."
    assert [line.split("`")[1] for line in lines] == ["audit.py:4", "report.py:4"]
    assert lines[0].endswith("`return stock.count() * 365`")

    fixed, moved = STORE["report.py"].replace("count", "amount"), "# A line more\n" + STORE["audit.py"]
    assert told(store.write({"report.py": fixed, "audit.py": moved})) == ""
    assert "audit.py:5" in told(store, chat="two")
    again = told(store.write({"report.py": STORE["report.py"]}))
    assert ("report.py:4" in again, "audit.py" in again, "Still broken from before: 1" in again) == (True, False, True)


def test_hooks_that_run_together_tell_it_once(store):
    store.write(RENAMED).run("index")
    with ThreadPoolExecutor(3) as threads:
        assert "".join(threads.map(told, [store] * 3)).count("report.py:4") == 1


def test_a_broken_rule_is_told_and_many_are_counted(store):
    rule = {"id": "leaf", "forbidden_edge": {"from_file_pattern": "lib/**", "to_file_pattern": "report.py"}}
    store.write({"synapses.json": json.dumps({"rules": [rule]})}).commit()
    text = told(store.write({f"lib/m{n}.py": "import report\n" for n in range(9)}))
    assert text.startswith("Synapses: 9 newly broken architecture rules.\n- `lib/m0.py:1` `leaf (error)")
    assert text.endswith("… and 3 more: `validate` lists them.")


def test_a_check_that_could_not_look_says_so_once(store):
    assert "could not check" in told(store.write({"synapses.json": "{oops"}))
    assert told(store) == ""


def test_a_project_without_git_is_not_passed_as_clean(tmp_path):
    assert "could not check this edit" in told(Project(tmp_path / "plain", git=False).write(STORE | {"setup.py": ""}))


def test_a_chat_starts_with_the_tasks_and_what_changed(store, start, monkeypatch):
    assert told(store, "SessionStart") == ""
    tasks = [{"title": f"Task {number} " + "`long` " * 20} for number in range(12)]
    start(Agent, store.root).call("tasks", action="create_plan", title="Stock", tasks=tasks)
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00:00")
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2090-01-01T00:00:00")
    store.commit("Count the stock").write(RENAMED | {f"{'z' * 90}{number}.py": "" for number in range(20)})
    text = told(store, "SessionStart", chat="two")
    assert len(text) < 600
    for part in (" Task 0", "and 10 more", "Count the stock", "stock.py", "Already broken since the last commit: 2"):
        assert part in text
    assert told(store, chat="two") == ""


@pytest.mark.parametrize("server", [Editor, Daemon])
def test_with_a_server_the_hook_loads_no_graph(store, start, server):
    start(server, store.root)
    store.write(RENAMED)
    command = [sys.executable, "-X", "importtime", "-m", "synapses", "hook", "gemini", store.root]
    done = subprocess.run(command, input='{"hook_event_name": "AfterTool"}', capture_output=True, text=True, cwd="/")
    assert "report.py:4" in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert not imported & {"click", "apsw", "attrs", "asyncio"}


@pytest.mark.parametrize(
    "event",
    [
        "",
        "[]",
        "{oops",
        '{"hook_event_name": "Stop"}',
        '{"hook_event_name": "PostToolUse", "tool_name": "Read"}',
        '{"hook_event_name": "PostToolUse", "cwd": "/", "session_id": 7}',
    ],
)
def test_it_is_silent_and_succeeds_on_anything_else(store, event):
    done = store.write(RENAMED).run("hook", "claude", input=event)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize("making", ["worktree add ../twin", "worktree add .claude/twin", "clone . ../twin"])
def test_an_edit_in_another_checkout_is_checked_there(store, making):
    store.git(*making.split())
    twin = Project(store.root / making.split()[-1], git=False).write(RENAMED)
    event = json.dumps({"hook_event_name": "PostToolUse", "cwd": str(twin.root)})
    assert "report.py:4" in store.run("hook", "claude", store.root, input=event).stdout


def grouped(settings):
    return settings["PostToolUse"][0]["hooks"][0]["command"]


@pytest.mark.parametrize(
    ("client", "file", "command_in", "event", "keys"),
    [
        (
            "claude",
            ".claude/settings.local.json",
            lambda settings: grouped(settings["hooks"]),
            {"hook_event_name": "PostToolUse", "tool_name": "Bash"},
            ["hookSpecificOutput", "additionalContext"],
        ),
        (
            "cursor",
            ".cursor/hooks.json",
            lambda settings: settings["hooks"]["postToolUse"][0]["command"],
            {"hook_event_name": "postToolUse", "conversation_id": "c", "tool_name": "Write"},
            ["additional_context"],
        ),
        (
            "copilot",
            ".github/hooks/synapses.json",
            lambda settings: settings["hooks"]["PostToolUse"][0]["command"],
            {"sessionId": "c", "toolName": "edit", "toolResult": {}},
            ["additionalContext"],
        ),
        (
            "windsurf",
            ".devin/hooks.v1.json",
            grouped,
            {"hook_event_name": "PostToolUse", "tool_name": "edit"},
            ["hookSpecificOutput", "additionalContext"],
        ),
        (
            "cline",
            ".clinerules/hooks/PostToolUse",
            None,
            {"hookName": "PostToolUse", "taskId": "c", "postToolUse": {"toolName": "replace_in_file"}},
            ["contextModification"],
        ),
    ],
)
def test_the_installed_hook_answers_in_the_clients_format(store, synapses_home, client, file, command_in, event, keys):
    store.run("connect", client, check=True)
    file = store.write(RENAMED).root / file
    command = ["/bin/sh", "-c", command_in(json.loads(file.read_text()))] if command_in else [file]

    def run():
        return subprocess.run(command, input=json.dumps(event), capture_output=True, text=True, cwd="/", env={})

    reply = json.loads(run().stdout)
    for key in keys:
        reply = reply[key]
    assert "report.py:4" in reply
    (synapses_home / "data/bin/synapses").unlink()
    uninstalled = run()
    assert (uninstalled.returncode, uninstalled.stdout, uninstalled.stderr) == (0, "", "")
