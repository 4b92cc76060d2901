"""Gemini CLI, Codex and OpenCode read what `connect` wrote, and hand our report to a scripted model.

Each runs with an empty environment and a scratch home, in a network namespace that has only loopback.
"""

import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.project import Project
from synapses.workspace.catalog import TOOL_NAMES

HERE = Path(__file__).parent
PACKAGES = HERE / "node_modules"
OPENCODE = PACKAGES / "opencode-linux-x64/bin/opencode"
MODEL = f"http://127.0.0.1:{runpy.run_path(str(HERE / 'scripted_model.py'))['PORT']}"
NODE = os.environ.get("SYNAPSES_TEST_NODE") or shutil.which("node")
ISOLATED = [shutil.which("unshare"), "--map-root-user", "--net"]

pytestmark = pytest.mark.skipif(
    not (NODE and ISOLATED[0] and (PACKAGES / "@openai").exists()),
    reason="needs Linux, Node, and `npm install` in tests/agents",
)


@pytest.fixture
def home(tmp_path):
    if subprocess.run([*ISOLATED, "true"]).returncode:
        pytest.skip("this machine allows no network namespace")
    return Project(tmp_path / "home", git=False)


@pytest.fixture
def store(project):
    files = {
        "stock.py": "def count():\n    return 1\n",
        "report.py": "import stock\n\ndef daily():\n    stock.count()\n",
    }
    return project.write(files).commit().write({"draft.py": ""})


def requests_of(store, home, *arguments, **variables):
    command = [*ISOLATED, sys.executable, "-I", HERE / "scripted_model.py"]
    environment = {"HOME": str(home.root), "PATH": os.defpath, **variables}
    done = subprocess.run([*command, *arguments], cwd=store.root, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    requests = [json.dumps(request) for request in json.loads(done.stdout)]
    assert "def amount" in (store.root / "stock.py").read_text(), done.stderr
    assert "draft.py" in requests[0].partition("From Synapses")[2][:600]
    assert "newly broken" not in requests[-2]
    assert "Synapses: 1 newly broken use.\\n- `report.py:4`" in requests[-1]
    return requests


def test_gemini(store, home):
    store.run("connect", "gemini", check=True)
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "tools": {"useRipgrep": False},
    }
    trusted = {str(store.root): "TRUST_FOLDER"}
    home.write({".gemini/settings.json": json.dumps(settings), ".gemini/trustedFolders.json": json.dumps(trusted)})
    arguments = ["--model", "gemini-2.5-flash", "--approval-mode", "yolo", "--prompt", "Rename count"]
    variables = {"GEMINI_API_KEY": "none", "GOOGLE_GEMINI_BASE_URL": MODEL, "GEMINI_CLI_NO_RELAUNCH": "true"}
    first, *_ = requests_of(
        store, home, NODE, PACKAGES / "@google/gemini-cli/bundle/gemini.js", *arguments, **variables
    )
    declared = {tool["name"] for tool in json.loads(first)["tools"][0]["functionDeclarations"]}
    assert declared >= {f"mcp_synapses_{name}" for name in TOOL_NAMES}


def test_codex(store, home):
    store.run("connect", "codex", check=True)
    settings = f"""
        model = "gpt-5.5"
        model_provider = "scripted"
        check_for_update_on_startup = false
        analytics.enabled = false
        feedback.enabled = false
        otel = {{exporter = "none", metrics_exporter = "none"}}
        features = {{apps = false, plugins = false, daemon_auto_start = false, daemon_updates = false}}
        model_providers.scripted = {{name = "scripted", base_url = "{MODEL}", wire_api = "responses"}}
        projects.{json.dumps(str(store.root))}.trust_level = "trusted"
        """
    home.write({".codex/config.toml": settings})
    # The flag stands in for a person's approval of the hooks that `connect` has just written.
    arguments = ["exec", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust", "Rename count"]
    # The scripted model answers at once, so Codex must wait for the server as it would not for a real one.
    arguments += ["--config", "mcp_servers.synapses.required=true"]
    *_, last = requests_of(store, home, NODE, PACKAGES / "@openai/codex/bin/codex.js", *arguments)
    outputs = {item["call_id"]: json.dumps(item["output"]) for item in json.loads(last)["input"] if "output" in item}
    # It shows the model a server's tools only when the model looks for them.
    (found,) = (item["tools"] for item in json.loads(last)["input"] if item.get("type") == "tool_search_output")
    assert {tool["name"] for server in found for tool in server["tools"]} >= set(TOOL_NAMES)
    assert "report.py" in outputs["search"]
    assert "#1" in outputs["memory"], "a tool that writes needed approval"


@pytest.mark.skipif(not OPENCODE.exists(), reason="needs Linux on x64")
def test_opencode(store, home):
    store.run("connect", "opencode", check=True)
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": MODEL}, "models": {"script": {}}}
    settings = {"autoupdate": False, "share": "disabled", "model": "local/script", "provider": {"local": provider}}
    home.write({".config/opencode/opencode.json": json.dumps(settings)})
    switches = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    # It would fetch type definitions for plugins, which ours does not import.
    variables = {f"OPENCODE_DISABLE_{switch}": "true" for switch in switches} | {"npm_config_offline": "true"}
    first, *_ = requests_of(store, home, OPENCODE, "run", "--title", "Rename", "Rename count", **variables)
    declared = {tool["function"]["name"] for tool in json.loads(first)["tools"]}
    assert declared >= {f"synapses_{name}" for name in TOOL_NAMES}
