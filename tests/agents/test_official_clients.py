"""The SDKs' own clients, and the conformance suite. Run `npm install` in this folder for those in TypeScript."""

import json
import os
import shutil
import subprocess
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp_types import ListRootsResult, Root

from support.project import SYNAPSES
from support.servers import Editor
from synapses.workspace.catalog import TOOL_NAMES

HERE = Path(__file__).parent
NODE = os.environ.get("SYNAPSES_TEST_NODE") or shutil.which("node")
needs_node = pytest.mark.skipif(
    not (NODE and (HERE / "node_modules").exists()), reason="needs Node, and `npm install` in tests/agents"
)
SCENARIOS = ("server-initialize", "ping", "tools-list", "server-sse-multiple-streams", "dns-rebinding-protection")


async def check_client(client):
    listed = (await client.list_tools()).tools
    assert tuple(tool.name for tool in listed) == TOOL_NAMES
    read_only = {tool.name for tool in listed if tool.annotations and tool.annotations.read_only_hint}
    assert read_only >= {"get_context", "search", "get_impact", "validate"}
    assert not read_only & {"tasks", "memory", "annotate"}
    answer = await client.call_tool("get_context", {"target": "Cart.total", "intent": "modify"})
    assert answer.content[0].text.startswith("Project: shop\n")
    assert "return cart.total()" in answer.content[0].text
    assert "shop" in (await client.read_resource((await client.list_resources()).resources[0].uri)).contents[0].text
    assert "total" in (await client.read_resource("synapses://outline/shop/cart.py")).contents[0].text
    refusal = await client.call_tool("get_context", {"target": "Cart.total", "intent": "admire"})
    assert refusal.is_error
    assert "modify" in refusal.content[0].text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_python_client_on_stdio_finds_the_project_by_its_roots(shop, mode):
    async def roots(context):
        return ListRootsResult(roots=[Root(uri=shop.root.as_uri())])

    server = StdioServerParameters(command=SYNAPSES, args=["mcp"], env=dict(os.environ), cwd="/")
    async with Client(server, mode=mode, list_roots_callback=roots) as client:
        await check_client(client)


async def test_python_client_on_http(shop, start):
    address = start(Editor, shop.root).address
    for mode in ("auto", "legacy"):
        async with (
            httpx2.AsyncClient(
                headers={"Authorization": f"Bearer {address.token}"}, timeout=60, trust_env=False
            ) as http,
            Client(streamable_http_client(address.url, http_client=http), mode=mode) as client,
        ):
            await check_client(client)


@needs_node
def test_typescript_client_on_stdio_and_http(shop, start):
    def check(*arguments):
        done = subprocess.run([NODE, HERE / "client.mjs", *arguments], capture_output=True, text=True, timeout=90)
        assert done.returncode == 0, done.stderr
        seen = json.loads(done.stdout)
        assert (tuple(seen["tools"]), seen["errors"]) == (TOOL_NAMES, [])
        assert "return cart.total()" in seen["text"]

    check("stdio", SYNAPSES, shop.root)
    address = start(Editor, shop.root).address
    check("http", address.url, address.token)


@needs_node
def test_conformance_scenarios(shop, start, tmp_path):
    if int(subprocess.check_output([NODE, "-p", "parseInt(process.versions.node)"])) < 22:
        pytest.skip("the suite needs Node 22: name one in SYNAPSES_TEST_NODE")
    proxy = proxy_that_adds_the_token(start(Editor, shop.root).address)
    suite = HERE / "node_modules/@modelcontextprotocol/conformance/dist/index.js"
    try:
        for scenario in SCENARIOS:
            command = [
                NODE,
                suite,
                "server",
                "--url",
                f"http://127.0.0.1:{proxy.server_port}/mcp",
                "--scenario",
                scenario,
            ]
            done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=90)
            assert done.returncode == 0, done.stdout + done.stderr
            assert "0 failed" in done.stdout
    finally:
        proxy.shutdown()


def proxy_that_adds_the_token(address):
    """The suite cannot send a header of ours. All else passes unchanged, Host and Origin included."""

    class Handler(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            upstream = HTTPConnection(address.host, address.port)
            upstream.request(
                self.command, self.path, body, {**self.headers, "Authorization": f"Bearer {address.token}"}
            )
            response = upstream.getresponse()
            self.send_response_only(response.status)
            for name, value in response.getheaders():
                if name.lower() not in ("transfer-encoding", "connection"):
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(response.read())
            upstream.close()

        do_GET = do_POST = do_DELETE = forward

    proxy = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=proxy.serve_forever, daemon=True).start()
    return proxy
