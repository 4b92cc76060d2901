import json
import os
import random
import subprocess

import pytest

from support.servers import Agent
from synapses.clients.launcher import refresh_launcher
from synapses.settings.document import Document
from synapses.settings.editing import with_value, without_value

CLINE = ".cline/data/settings/cline_mcp_settings.json"
FILES = {"claude": ".mcp.json", "cursor": ".cursor/mcp.json", "copilot": ".vscode/mcp.json"}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    return tmp_path / "home"


def entry_in(file):
    settings = Document(file.read_text("utf-8-sig")).parse()
    return (settings.get("mcpServers") or settings["servers"])["synapses"]


def start_as_configured(start, entry):
    return start(Agent, command=[entry["command"], *entry["args"]], cwd="/", env={"PATH": ""})


@pytest.mark.parametrize("client", FILES)
def test_connecting_can_be_undone(shop, client):
    shop.write({"CLAUDE.md": "# Ours"}).commit()
    assert shop.run("connect", client, "--instructions").returncode == 0
    assert shop.git("status", "--porcelain", "-uall").count("\n") == 2
    assert entry_in(shop.root / FILES[client])["args"][-1] == str(shop.root)
    assert shop.run("connect", client, "--undo").stdout.count("Removed") == 2
    assert shop.git("status", "--porcelain") + shop.git("clean", "-nd") == ""


def test_the_entry_opens_the_right_project_from_nowhere_and_after_an_update(shop, start, synapses_home):
    shop.write({".gitignore": "*.gen.py\n", "tracked.gen.py": "def known_to_git_alone(): pass\n"})
    shop.git("add", "-f", "tracked.gen.py")
    shop.run("connect", "claude")
    (launcher,) = (synapses_home / "data/bin").iterdir()
    launcher.write_text("#!/bin/sh\nexec /an/install/that/is/gone\n")
    refresh_launcher()
    agent = start_as_configured(start, entry_in(shop.root / ".mcp.json"))
    assert "tracked.gen.py" in agent.call("get_context", target="known_to_git_alone")

    shop.write({"click.py": "raise SystemExit('the project was imported')\n"})
    assert subprocess.run([launcher, "--version"], cwd=shop.root, capture_output=True).returncode == 0


def test_one_cline_entry_serves_every_project(shop, library, start, home):
    shop.run("connect", "cline")
    entry = entry_in(home / CLINE)
    assert {"get_context", "search", "get_impact"} <= set(entry["autoApprove"])
    assert not {"memory", "tasks", "annotate", "lookup_docs"} & set(entry["autoApprove"])
    (home / CLINE).write_text(json.dumps({"mcpServers": {"synapses": entry | {"autoApprove": ["memory"]}}}))
    assert "already connected" in library.run("connect", "cline").stdout
    agent = start_as_configured(start, entry)
    assert "cart.py" in agent.call("search", query="Cart", project=str(shop.root))
    assert "shelf.py" in agent.call("search", query="lend_book", project=str(library.root))
    shop.run("connect", "cline", "--undo")
    assert json.loads((home / CLINE).read_text()) == {"mcpServers": {}}


def test_all_else_in_the_file_is_kept(shop):
    text = '\ufeff// Ours\r\n{\r\n\t"servers": {\r\n\t\t"db": {"command": "é"}, // why\r\n\t},\r\n\t"inputs": []\r\n}'
    file = shop.write({".vscode/mcp.json": text.encode()}).root / ".vscode/mcp.json"
    shop.run("connect", "copilot")
    assert entry_in(file)["args"][-1] == str(shop.root)
    assert b'"\xc3\xa9"}, // why\r\n' in file.read_bytes()
    shop.run("connect", "copilot", "--undo")
    assert file.read_bytes() == text.encode()


@pytest.mark.parametrize("text", ['{"mcpServers": {', "[]", '{"mcpServers": []}'])
def test_a_file_that_cannot_be_understood_is_left_alone(shop, text):
    done = shop.write({".mcp.json": text}).run("connect", "claude")
    assert (done.returncode, "left as it is" in done.stderr) == (2, True)
    assert (shop.root / ".mcp.json").read_text() == text


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_link_out_of_the_project_is_not_written_through(shop, home):
    (shop.root / ".mcp.json").symlink_to(home / "elsewhere.json")
    assert "outside the project" in shop.run("connect", "claude").stderr
    assert not (home / "elsewhere.json").exists()


def test_copilot_is_not_registered_beside_the_extension(shop, home):
    (home / ".vscode/extensions/synapses.synapses-0.1.0-linux-x64").mkdir(parents=True)
    assert "no entry is needed" in shop.run("connect", "copilot").stdout
    assert not (shop.root / ".vscode").exists()


def test_random_edits_change_one_value_and_no_comment():
    chance = random.Random(4)

    def gap():
        return chance.choice(["", " ", "\n  ", ' /* "a": {, */ ', " // }, \n", "\n // own line\n  "])

    def written(depth):
        members = [
            f'{gap()}"{key}": {written(depth - 1) if depth else chance.choice(["1", "[2, 3,]", chr(34) * 2])}{gap()}'
            for key in chance.sample("abc", chance.randint(0, 3))
        ]
        return "{" + ",".join(members) + (chance.choice(["", ","]) if members else "") + gap() + "}"

    def comments(text):
        return text.count("/*"), text.count("//")

    for _ in range(500):
        text, outer, inner = gap() + written(1), chance.choice("abc"), chance.choice("abc")
        before = Document(text).parse()
        added = with_value(text, (outer, inner), {"x": [1]})
        assert Document(added).parse() == before | {outer: before.get(outer, {}) | {inner: {"x": [1]}}}, text
        removed = without_value(text, (outer, inner))
        before.get(outer, {}).pop(inner, None)
        assert Document(removed).parse() == before, text
        assert comments(added) == comments(removed) == comments(text), text


def test_instructions_in_a_legacy_encoding_keep_their_bytes(project):
    original = "# 中文说明\n".encode("gbk")
    project.write({"CLAUDE.md": original}).run("connect", "claude", "--instructions", check=True)
    assert (project.root / "CLAUDE.md").read_bytes().startswith(original)
    project.run("connect", "claude", "--undo", check=True)
    assert (project.root / "CLAUDE.md").read_bytes() == original
