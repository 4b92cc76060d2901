"""`synapses mcp`: its protocol, its choice of project, and its choice of server."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from support.project import Project
from support.servers import Agent, Editor, ToolError
from synapses.mcp.addresses import Address, publish
from synapses.model.limits import MAX_REQUEST_BYTES

UNSAVED = "def typed_but_not_saved():\n    pass\n"


def test_protocol_and_bad_requests(shop, start):
    agent = start(Agent, shop.root)
    assert agent.greeting["protocolVersion"] == "2025-06-18"
    listed = agent.request("tools/list", {})["result"]
    assert len(json.dumps(listed)) < 10_000
    assert all("project" in tool["inputSchema"]["properties"] for tool in listed["tools"])

    for line, code in [(b"{oops", -32700), (b"\xff\xfe\xfd", -32700), (b"[]", -32600), (b'{"id": 7}', -32600)]:
        agent.send_line(line)
        assert agent.response()["error"]["code"] == code
    assert agent.request("prompts/list", {})["error"]["code"] == -32601
    for uri in ("synapses://outline/../../secret.py", "file:///shop", "synapses://[", "synapses://map?project=/"):
        assert agent.request("resources/read", {"uri": uri})["error"]["code"] == -32602
    assert "get_context" in agent.request("tools/call", {"name": "get_contxt"})["error"]["message"]
    assert agent.request("tools/call", {"name": "search", "arguments": "cart"})["error"]["code"] == -32602
    oversized = {"name": "search", "arguments": {"query": "x" * MAX_REQUEST_BYTES}}
    for request in ({"id": 8, "method": "tools/call", "params": oversized}, {"params": oversized, "id": 8}):
        agent.send(request)
        refusal = agent.response()
        assert (refusal["id"], "larger than the limit" in refusal["error"]["message"]) == (8, True)
    with pytest.raises(ToolError, match='"query" is missing'):
        agent.call("search")
    assert "Cart" in agent.call("search", query="Cart \ud83d")

    for budget in (100, 200, 300):
        assert len(agent.call("get_context", target="shop", token_budget=budget)) <= 4 * budget
    shop.write({"shop/fresh.py": "def written_just_now():\n    pass\n"})
    assert "shop/fresh.py" in agent.call("get_context", target="written_just_now")


def test_refusals_keep_to_the_budget_and_broken_settings_are_mentioned(shop, start):
    shop.write({f"shop/part{number}.py": "def twin():\n    pass\n" for number in range(30)})
    agent = start(Agent, shop.root)
    with pytest.raises(ToolError, match=r"(?s)one of these 30.*part0.*Raise token_budget") as refusal:
        agent.call("get_context", target="twin", token_budget=60)
    assert len(str(refusal.value)) <= 240
    with pytest.raises(ToolError, match="not a valid file URI"):
        agent.call("search", query="twin", project="file://[x")
    assert "settings have errors" not in agent.call("search", query="twin")
    shop.write({"synapses.json": '{"exclude": '})
    assert "settings have errors" in agent.call("search", query="twin")


def test_a_fixed_folder_confines_the_agent(shop, library, start):
    agent = start(Agent, shop.root)
    for inside in (shop.root / "shop/cart.py", "shop", "shop/cart.py", ".", shop.root.as_uri()):
        assert "Cart" in agent.call("search", query="Cart", project=str(inside))
    for outside in (library.root, "../library", "/"):
        with pytest.raises(ToolError, match="is in no open project"):
            agent.call("search", query="lend_book", project=str(outside))


@pytest.mark.parametrize("folder", ["/", "home"])
def test_it_does_not_crawl_the_top_or_home_folder(shop, start, tmp_path, synapses_home, folder):
    (tmp_path / "loose.py").write_text("def loose(): pass\n")
    (tmp_path / "private").mkdir()
    agent = start(Agent, cwd=tmp_path if folder == "home" else "/", env=os.environ | {"HOME": str(tmp_path)})
    with pytest.raises(ToolError, match="Pass `project` with the absolute path"):
        agent.call("search", query="loose")
    for place in (tmp_path, tmp_path / "private"):
        with pytest.raises(ToolError, match="is in no project"):
            agent.call("search", query="loose", project=str(place))
    assert not list(synapses_home.glob("cache/graphs/*/*"))
    assert "Cart" in agent.call("search", query="Cart", project=str(shop.root / "shop/cart.py"))


def test_a_working_folder_with_no_repository_is_a_project_if_it_holds_code(start, tmp_path):
    folder = Project(tmp_path / "sketch", git=False).write({"notes.json": "{}"})
    agent = start(Agent, cwd=folder.root)
    with pytest.raises(ToolError, match="not a project"):
        agent.call("search", query="sketch")
    folder.write({"draw/lines.py": "def sketch(): pass\n"})
    assert "draw/lines.py" in agent.call("search", query="sketch")


def test_roots_come_before_the_working_folder_and_two_are_never_guessed_between(shop, library, start):
    agent = start(Agent, cwd=shop.root / "shop", roots=[library.root])
    assert agent.call("search", query="lend_book").startswith("Project: library\n")
    agent.roots = [library.root, shop.root]
    agent.send({"method": "notifications/roots/list_changed"})
    with pytest.raises(ToolError) as refusal:
        agent.call("search", query="Cart")
    assert str(shop.root) in str(refusal.value) and str(library.root) in str(refusal.value)
    assert agent.call("search", query="Cart", project="library").startswith("Project: library\n")
    agent.roots = []
    agent.send({"method": "notifications/roots/list_changed"})
    assert agent.call("search", query="Cart").startswith("Project: shop\n")


def test_it_follows_the_editor_in_and_out(shop, library, start):
    agent = start(Agent, shop.root, name="clïne")
    assert "Cart" in agent.call("search", query="Cart")

    editor = start(Editor, shop.root)
    editor.type(shop.root / "shop/checkout.py", UNSAVED)
    assert "shop/checkout.py" in agent.call("get_context", target="typed_but_not_saved")
    agent.call("annotate", target="Cart.total", note="Prices are in cents.")
    assert "clïne" in agent.call("memory", action="search", query="cents")

    adrift = start(Agent, cwd="/")
    assert "shop/checkout.py" in adrift.call("get_context", target="typed_but_not_saved")
    loyal = start(Agent, cwd="/")
    loyal.call("search", query="Cart")
    other_editor = start(Editor, library.root)
    with pytest.raises(ToolError, match="Several projects"):
        adrift.call("search", query="Cart")

    editor.kill()
    assert "Prices are in cents." in agent.call("get_context", target="Cart.total", intent="modify")
    with pytest.raises(ToolError):
        agent.call("get_context", target="typed_but_not_saved")
    assert adrift.call("search", query="lend_book").startswith("Project: library\n")
    other_editor.kill()
    with pytest.raises(ToolError, match="Several projects"):
        adrift.call("search", query="Cart")
    assert "cart.py" in loyal.call("search", query="Cart")


def test_a_worktree_inside_the_open_folder_is_another_project(shop, start):
    shop.write({".gitignore": "trees/\n"}).commit().git("worktree", "add", "-q", "trees/draft")
    shop.write({"trees/draft/shop/draft.py": "def draft():\n    pass\n"})
    start(Editor, shop.root)
    agent = start(Agent, "--any-worktree", shop.root, cwd=shop.root / "trees/draft/shop")
    assert agent.call("get_context", target="draft").startswith("Project: draft\n")
    adrift = start(Agent, cwd="/")
    assert "shop/draft.py" in adrift.call("get_context", target="draft", project=str(shop.root / "trees/draft/shop"))
    with pytest.raises(ToolError):
        adrift.call("get_context", target="draft")


@pytest.fixture
def faulty_server(shop):
    """Claims the project, and hangs up on every call."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            server.headers_seen.append(str(self.headers))
            challenge = parse_qs(urlsplit(self.path).query)["challenge"][0]
            body = json.dumps({"proof": server.prover.proof(challenge)}).encode()
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))

        def do_POST(self):
            server.headers_seen.append(str(self.headers))
            server.calls.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["params"]["name"])
            self.close_connection = True

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.headers_seen, server.calls = [], []
    server.prover = Address("editor", os.getpid(), "127.0.0.1", server.server_port, "the-token", (shop.root,))
    publish(server.prover)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()


def test_a_lost_read_is_repeated_and_a_lost_write_is_not(shop, start, faulty_server):
    agent = start(Agent, shop.root)
    assert "Cart" in agent.call("search", query="Cart")
    with pytest.raises(ToolError, match="may or may not have taken effect"):
        agent.call("annotate", target="Cart.total", note="Written once at most.")
    assert "Written once" not in agent.call("get_context", target="Cart.total", intent="modify")
    assert faulty_server.calls == ["search", "annotate", "get_context"]


def test_a_stranger_at_a_leftover_address_gets_no_token(shop, start, faulty_server, synapses_home):
    faulty_server.prover = faulty_server.prover._replace(token="a guess")
    (synapses_home / "data/servers/damaged.json").write_text('{"kind": "editor", "port"')
    agent = start(Agent, shop.root)
    agent.call("annotate", target="Cart.total", note="Saved by the relay itself.")
    assert "Saved by the relay itself." in agent.call("get_context", target="Cart.total", intent="modify")
    assert faulty_server.headers_seen
    assert not faulty_server.calls
    assert "the-token" not in "".join(faulty_server.headers_seen)
