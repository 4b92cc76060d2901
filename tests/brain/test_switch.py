"""Who can switch the brain on, and that it costs nothing until then."""

import json
import subprocess
import sys
import threading

from support.brain import summary
from support.ollama_stand_in import StandIn
from support.servers import wait_for

_USE_WHILE_OFF = """
import sys, threading
from pathlib import Path
from synapses.workspace.workspace import Workspace
workspace = Workspace(Path.cwd(), long_lived=True)
with workspace.reading() as graph:
    assert workspace.brain.summaries(graph, graph.all_nodes()) == {}
    assert workspace.brain.nearest(graph, workspace.brain.embed_query("tax"), 5) == []
assert workspace.brain.diagnose().state == "off"
print(sorted({"ollama", "sqlite_vec", "psutil", "httpx", "synapses.brain.engine"} & set(sys.modules)))
print([thread.name for thread in threading.enumerate() if "brain" in thread.name])
workspace.close()
"""


def test_off_it_imports_starts_and_writes_nothing(shop, synapses_home):
    done = subprocess.run([sys.executable, "-c", _USE_WHILE_OFF], cwd=shop.root, capture_output=True, text=True)
    assert done.stdout.split() == ["[]", "[]"], done.stderr
    assert list(synapses_home.rglob("*.brain*")) == []


def test_a_project_can_neither_switch_it_on_nor_point_it_elsewhere(shop, stand_in, switch_on):
    elsewhere = StandIn()
    brain = {"enabled": True, "ollama_url": elsewhere.url, "model": "writer", "embedding_model": "embedder"}
    shop.write({"synapses.json": json.dumps({"brain": brain}), "settings.json": json.dumps({"brain": brain})})
    switch_on(stand_in.url, enabled=False)
    assert shop.workspace.brain.catch_up().state == "off"
    assert stand_in.requests == []
    switch_on(stand_in.url)
    wait_for(lambda: summary(shop.workspace, "quote"))
    assert elsewhere.requests == []
    elsewhere.close()


def test_the_switch_keeps_the_rest_of_the_settings_and_takes_effect_at_once(shop, stand_in, synapses_home):
    text = '{\n  // mine\n  "brain": {"ollama_url": "%s", "model": "writer", "embedding_model": "embedder",},\n}\n'
    (synapses_home / "settings.json").write_text(text % stand_in.url)
    before = set(threading.enumerate())
    assert shop.run("brain", "on").returncode == 0
    assert "// mine" in (synapses_home / "settings.json").read_text()
    wait_for(lambda: summary(shop.workspace, "quote"))
    assert shop.workspace.brain.switch(False).state == "off"
    assert summary(shop.workspace, "quote") is None
    wait_for(lambda: all(thread.name != "synapses-brain" for thread in set(threading.enumerate()) - before))


def test_a_command_that_answers_and_exits_leaves_ollama_alone(shop, stand_in):
    assert "add_tax" in shop.run("context", "quote").stdout
    assert "add_tax" in shop.run("search", "tax").stdout
    assert stand_in.requests == []
