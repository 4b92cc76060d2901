import json
import os
import shutil
import socket
import stat
from http.client import HTTPConnection

import pytest

from support.servers import Agent, Daemon, Editor, ToolError, wait_for
from synapses.mcp.addresses import published_addresses
from synapses.model.limits import MAX_REQUEST_BYTES

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "tester", "version": "1"}}


def status_of(address, path, **headers):
    connection = HTTPConnection(address.host, address.port, timeout=60)
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO})
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"} | headers
    connection.request(*(("POST", path, body) if path == "/mcp" else ("GET", path)), headers=headers)
    return connection.getresponse().status


@pytest.mark.parametrize("kind", [Editor, Daemon])
def test_who_may_call(shop, start, synapses_home, kind):
    address = start(kind, shop.root).address
    token = f"Bearer {address.token}"
    assert address.host == "127.0.0.1"
    assert status_of(address, "/health") == 200
    assert status_of(address, "/mcp", Authorization=token) == 200
    assert status_of(address, "/mcp") == 401
    assert status_of(address, "/projects") == 401
    assert status_of(address, "/mcp", Authorization="Bearer é") == 401
    assert status_of(address, "/mcp", Authorization=token, Host="example.invalid") == 421
    assert status_of(address, "/mcp", Authorization=token, Origin="https://example.invalid") == 403
    assert status_of(address, "/mcp", Authorization=token, **{"Content-Length": str(MAX_REQUEST_BYTES + 1)}) == 413
    if os.name == "posix":
        holders = [
            file
            for file in (synapses_home / "data").rglob("*")
            if file.is_file() and address.token.encode() in file.read_bytes()
        ]
        assert {stat.S_IMODE(file.stat().st_mode) for file in holders} == {0o600}


def test_projects_come_and_go_while_it_runs(shop, library, start, tmp_path):
    daemon = start(Daemon, shop.root, tmp_path / "nowhere", "--idle-minutes", "0.01")
    assert "nowhere, is missing" in daemon.said
    assert shop.run("projects").stdout.split() == ["unloaded", str(shop.root)]
    agent = start(Agent, cwd="/")
    assert agent.call("search", query="Cart").startswith("Project: shop\n")
    wait_for(lambda: shop.run("projects", "list").stdout.startswith("unloaded"))

    library.write({"synapses.json": '{"exclud": []}'})
    assert "exclud" in shop.run("projects", "add", "../library").stdout
    with pytest.raises(ToolError, match="Several projects"):
        agent.call("search", query="Cart")
    assert "shelf.py" in agent.call("search", query="lend_book", project="library")
    assert "shelf.py" not in agent.call("search", query="lend_book", project="shop")

    shutil.rmtree(library.root)
    with pytest.raises(ToolError, match="is missing"):
        agent.call("search", query="lend_book", project="library")
    assert f"missing   {library.root}" in shop.run("projects").stdout
    assert "cart.py" in agent.call("search", query="Cart", project="shop")
    assert str(library.root) not in shop.run("projects", "remove", "../library").stdout
    assert "does not serve" in shop.run("projects", "remove", "../library").stderr

    token = daemon.address.token
    daemon.process.terminate()
    assert daemon.process.wait(60) == 0
    assert b"Traceback" not in daemon.process.stderr.read()
    assert published_addresses() == []
    assert "No daemon is running" in shop.run("projects").stderr
    assert start(Daemon).address.token == token


def test_an_editor_comes_before_the_daemon(shop, start):
    start(Daemon, shop.root)
    editor = start(Editor, shop.root)
    editor.type(shop.root / "shop/checkout.py", "def only_in_the_editor():\n    pass\n")
    agent = start(Agent, shop.root)
    assert "checkout.py" in agent.call("get_context", target="only_in_the_editor")
    assert shop.run("projects").stdout.startswith("unloaded")
    editor.kill()
    assert "checkout.py" in agent.call("get_context", target="pay")
    assert shop.run("projects").stdout.startswith("loaded")


def test_a_port_in_use_and_a_weak_token_are_refused(shop):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = shop.run("serve", ".", "--port", str(port), timeout=60)
    assert (done.returncode, done.stderr) == (2, f"Error: Port {port} is already in use. Choose another with --port.\n")
    done = shop.run("serve", ".", "--port", "0", env=os.environ | {"SYNAPSES_TOKEN": "abc"}, timeout=60)
    assert "at least 16" in done.stderr
