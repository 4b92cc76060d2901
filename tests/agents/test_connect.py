import json
import os
import random
import shutil
import subprocess
import tomllib
from types import SimpleNamespace

import pytest

from support.servers import Agent
from synapses.clients import launcher
from synapses.clients.catalog import CLIENTS
from synapses.settings.document import Document
from synapses.settings.editing import with_value, without_value

CLINE = ".cline/data/settings/cline_mcp_settings.json"
FILES = {"claude": ".mcp.json", "cursor": ".cursor/mcp.json", "copilot": ".vscode/mcp.json"}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    for variable in ("XDG_CONFIG_HOME", "CLINE_DIR", "CLINE_DATA_DIR", "CLINE_MCP_SETTINGS_PATH"):
        monkeypatch.delenv(variable, raising=False)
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
    assert shop.run("connect", client, "--undo").stdout.count("Removed") == 3
    assert shop.git("status", "--porcelain") + shop.git("clean", "-ndx") == ""


def test_the_entry_opens_the_right_project_from_nowhere_and_after_an_update(shop, start, synapses_home):
    shop.write({".gitignore": "*.gen.py\n", "tracked.gen.py": "def known_to_git_alone(): pass\n"})
    shop.git("add", "-f", "tracked.gen.py")
    shop.run("connect", "claude")
    (script,) = (synapses_home / "data/bin").iterdir()
    script.write_text("#!/bin/sh\nexec /an/install/that/is/gone\n")
    launcher.refresh_launcher()
    agent = start_as_configured(start, entry_in(shop.root / ".mcp.json"))
    assert "tracked.gen.py" in agent.call("get_context", target="known_to_git_alone")

    shop.write({"click.py": "raise SystemExit('the project was imported')\n"})
    assert subprocess.run([script, "--version"], cwd=shop.root, capture_output=True).returncode == 0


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


THEIR_HOOK = '{"hooks": [{"type": "command", "command": "lint"}]}'
THEIR_FILES = {
    ".mcp.json": b'{"mcpServers":{"db":{"command":"db","env":{"TOKEN":"CANARY"}}}}',
    ".claude/settings.local.json": f'{{ "hooks": {{"PostToolUse": [ {THEIR_HOOK} ]}} }}\r\n'.encode(),
    ".codex/config.toml": b'# Ours\nmodel = "m"\n[mcp_servers.db]  # why\ncommand = "db"\n[tui]\nx = 1',
    ".codex/hooks.json": b"",
    ".cursor/hooks.json": b'{"version": 1, "hooks": {"postToolUse": [{"command": "lint"}]}}',
    ".cursor/mcp.json": b'{"mcpServers": {}}',
    ".gemini/settings.json": '{"ui": {"theme": "é"}}'.encode("utf-16"),
    ".vscode/mcp.json": b"{\n}\n",
    "opencode.jsonc": b'// Ours\n{"mcp": null,}',
    ".zed/settings.json": b"// only a comment",
    ".devin/hooks.v1.json": f'{{"PostToolUse": [{THEIR_HOOK}]}}'.encode(),
    ".clinerules": b"Be brief.",
    "AGENTS.md": b"# Ours\r\nmixed\nendings",
}


def files_of(project):
    paths = [path for path in project.root.rglob("*") if ".git" not in path.parts or path.name == "exclude"]
    return {str(path.relative_to(project.root)): path.is_file() and path.read_bytes() for path in paths}


def connect_all(project):
    for client in CLIENTS:
        project.run("connect", client, "--instructions", check=True)


@pytest.mark.parametrize("files", [{}, THEIR_FILES], ids=["none", "theirs"])
def test_undo_restores_every_byte_for_every_client(shop, files, synapses_home):
    before = files_of(shop.write(files))
    connect_all(shop)
    assert all(content != before.get(name) for name, content in files_of(shop).items() if name in files)
    journals = b"".join(file.read_bytes() for file in (synapses_home / "data/connections").iterdir())
    assert b"CANARY".hex().encode() not in journals
    shop.run("connect", "--undo", check=True)
    assert files_of(shop) == before


def test_undo_after_other_edits_takes_only_our_parts(shop):
    connect_all(shop.write(THEIR_FILES))
    for name in (".codex/config.toml", ".claude/settings.local.json", ".cursor/hooks.json", ".gemini/settings.json"):
        file = shop.root / name
        file.write_bytes((b"# later\n" if name.endswith("toml") else b"// later\n") + file.read_bytes())
    edited = files_of(shop)
    for client in ("codex", "claude", "cursor", "gemini"):
        assert "already" in shop.run("connect", client).stdout
    assert files_of(shop) == edited
    shop.run("connect", "codex", "--undo", check=True)
    assert "synapses:start" in (shop.root / "AGENTS.md").read_text(), "OpenCode reads it too"
    shop.run("connect", "--undo", check=True)
    assert not [name for name, content in files_of(shop).items() if content and b"synapses" in content]
    toml = (shop.root / ".codex/config.toml").read_text()
    assert tomllib.loads(toml) == tomllib.loads(THEIR_FILES[".codex/config.toml"].decode())
    assert toml.count("#") == 3
    for name in (".claude/settings.local.json", ".cursor/hooks.json", ".gemini/settings.json"):
        text = (shop.root / name).read_text()
        assert (text.startswith("// later"), Document(text).parse()) == (True, json.loads(THEIR_FILES[name]))


@pytest.mark.parametrize(
    ("client", "name", "text"),
    [
        ("claude", ".mcp.json", '{"mcpServers": {"synapses": {"command": "synapses", "args": ["mcp"]}}}'),
        ("claude", ".mcp.json", '{"mcpServers": {"synapses": {"url": "http://localhost:7457/mcp"}}}'),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": {"synapses": {"command": "/home/x/synapses/bin/synapses"}}}'),
        ("codex", ".codex/config.toml", 'mcp_servers.synapses = {command = "uvx", args = ["synapses", "mcp"]}'),
        ("cline", ".clinerules/hooks/PostToolUse", "#!/bin/sh\nlint\n"),
    ],
)
def test_what_a_team_wrote_is_neither_replaced_nor_removed(shop, client, name, text):
    shop.write({name: text}).commit()
    assert "of its own" in shop.run("connect", client, check=True).stdout
    assert (shop.root / name).read_text() == text
    shop.run("connect", client, "--undo", check=True)
    assert shop.git("status", "--porcelain") == ""


def test_an_entry_of_ours_is_repaired_after_the_data_folder_moves(shop, synapses_home):
    entry = {"command": "/gone/data/bin/synapses", "args": ["mcp"], "env": {"A": "1"}}
    shop.write({".mcp.json": json.dumps({"mcpServers": {"synapses": entry}})}).run("connect", "claude", check=True)
    repaired = entry_in(shop.root / ".mcp.json")
    assert (repaired["command"], repaired["env"]) == (str(synapses_home / "data/bin/synapses"), {"A": "1"})


def test_with_no_client_those_that_are_found_are_connected(shop, home):
    environment = os.environ | {"PATH": str(home)}
    (home / "git").symlink_to(shutil.which("git"))
    assert "No agent was found" in shop.run("connect", env=environment).stderr
    older_cline = home / ".vscode-server/data/User/globalStorage/saoudrizwan.claude-dev"
    for folder in (home / ".codex", home / ".cursor", older_cline):
        folder.mkdir(parents=True)
    shop.commit().write({".codex/config.toml": "[broken"})
    done = shop.run("connect", env=environment | {"CLINE_DIR": str(home / "moved")})
    assert (done.returncode, "config.toml was left as it is" in done.stderr) == (2, True)
    for file in (older_cline, home / "moved/data"):
        assert entry_in(file / "settings/cline_mcp_settings.json")["args"] == ["mcp"]
    to_commit = [line[3:] for line in shop.git("status", "--porcelain", "-uall").splitlines()]
    assert to_commit == [".clinerules/synapses.md", ".codex/config.toml", ".cursor/mcp.json"]


def test_hooks_can_be_left_out_and_taken_out(shop):
    shop.run("connect", "claude", "--no-hooks", check=True)
    assert not (shop.root / ".claude").exists()
    shop.run("connect", "claude", check=True)
    assert "Removed the hooks" in shop.run("connect", "claude", "--no-hooks").stdout
    assert (entry_in(shop.root / ".mcp.json")["type"], (shop.root / ".claude").exists()) == ("stdio", False)


def test_windows_gets_a_launcher_that_git_bash_finds(monkeypatch, synapses_home):
    monkeypatch.setattr(launcher, "os", SimpleNamespace(name="nt", sep="\\", environ=os.environ, path=os.path))
    assert launcher.launcher_command()[-1].endswith("synapses.cmd")
    found = subprocess.run(["/bin/sh", "-c", "synapses --version"], env={"PATH": str(synapses_home / "data/bin")})
    assert found.returncode == 0
