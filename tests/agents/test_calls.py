"""Batches, cancelling and hints, and that `synapses mcp` by itself answers as a server on the SDK does."""

import asyncio
import json
import sys
import threading
from contextlib import closing

import attrs
import httpx
import pytest

from support.servers import PATIENCE, Agent, Daemon, wait_for
from synapses.mcp import sdk_server
from synapses.mcp.endpoint import Endpoint
from synapses.mcp.messages import CAPABILITIES_KEY, STATELESS_VERSION, VERSION_KEY
from synapses.model.cancellation import Cancellation, Cancelled
from synapses.project.caller import Caller
from synapses.workspace.catalog import tool_named
from synapses.workspace.projects import Projects
from synapses.workspace.workspace import Workspace

SEARCH = {"name": "search", "arguments": {"query": "Cart"}}
BATCH = [
    {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": SEARCH},
    {"jsonrpc": "2.0", "method": "notifications/roots/list_changed"},
    {"jsonrpc": "2.0", "id": "two", "method": "ping"},
    {"jsonrpc": "2.0", "id": 3, "method": "prompts/list"},
]


def check_batch(responses):
    by_id = {response["id"]: response for response in responses}
    assert len(responses) == 3
    assert "shop/cart.py" in Agent.text_of(by_id[1])
    assert (by_id["two"]["result"], by_id[3]["error"]["code"]) == ({}, -32601)


def test_a_batch_on_stdio(shop, start):
    agent = start(Agent, shop.root)
    agent.send_line(json.dumps(BATCH[1:2]).encode())
    agent.send_line(json.dumps(BATCH).encode())
    check_batch(agent.response())


def test_a_batch_on_http(shop, start):
    address = start(Daemon, shop.root).address
    headers = {"Authorization": f"Bearer {address.token}", "Accept": "application/json, text/event-stream"}
    hello = {"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": {"name": "old", "version": "1"}}
    with httpx.Client(headers=headers, trust_env=False, timeout=PATIENCE) as http:
        greeting = http.post(address.url, json={"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello})
        http.headers["Mcp-Session-Id"] = greeting.headers["Mcp-Session-Id"]
        ready = {"jsonrpc": "2.0", "method": "notifications/initialized"}
        assert http.post(address.url, json=[ready]).status_code == 202
        check_batch(http.post(address.url, json=BATCH).json())
        assert http.post(address.url, json=[]).status_code == 400
        assert http.post(address.url, json=BATCH, headers={"Mcp-Session-Id": "gone"}).status_code == 404


def test_the_relay_answers_as_the_sdk_does_without_loading_it(shop, start, tmp_path):
    def answers(agent):
        meta = {"_meta": {VERSION_KEY: STATELESS_VERSION, CAPABILITIES_KEY: {}}}
        requests = {
            "tools/list": {},
            "resources/list": {},
            "resources/templates/list": {},
            "resources/read": {"uri": "synapses://map"},
            "tools/call": SEARCH,
        }
        return [agent.request(method, params | meta)["result"] for method, params in requests.items()]

    with (tmp_path / "imports").open("w") as log:
        command = [sys.executable, "-X", "importtime", "-m", "synapses", "mcp"]
        agent = start(Agent, shop.root, command=command, stderr=log)
        alone = answers(agent)
    imported = {line.rpartition("|")[2].strip() for line in (tmp_path / "imports").read_text().splitlines()}
    assert "synapses.mcp.tools" in imported
    assert not imported & {"mcp", "pydantic"}
    start(Daemon, shop.root)
    assert answers(agent) == alone
    for tool in alone[0]["tools"]:
        hints = tool["annotations"]
        assert (hints["destructiveHint"], hints["openWorldHint"]) == (False, tool["name"] == "lookup_docs")


class CancelledAfter(Cancellation):
    """Counts as requested once it has been looked at so many times."""

    def __init__(self, looks):
        self._looks = looks

    @property
    def is_requested(self):
        self._looks -= 1
        return self._looks < 0


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("search", {"query": "price of the cart"}),
        ("get_context", {"target": "Cart.total"}),
        ("get_impact", {"diff": "HEAD"}),
        ("validate", {}),
    ],
)
def test_a_question_that_is_cancelled_at_any_point_spoils_no_later_answer(shop, tool, arguments):
    rule = {"id": "leaf", "forbidden_edge": {"from_file_pattern": "shop/new*", "to_file_pattern": "shop/cart.py"}}
    shop.write({"synapses.json": json.dumps({"rules": [rule]})}).commit()
    operation = tool_named(tool)

    def answer(workspace):
        return operation.run(workspace, Caller("tester", is_agent=False), operation.arguments(**arguments)).markdown

    cancelled = 0
    for looks in (0, 1, 2, 3, 5, 8, 13, 21, 34):
        shop.write({"shop/new.py": f"from shop.cart import Cart\ndef price{looks}(cart: Cart): cart.total()\n"})
        try:
            with CancelledAfter(looks).in_force():
                answer(shop.workspace)
        except Cancelled:
            cancelled += 1
        with closing(Workspace(shop.root)) as fresh:
            assert answer(shop.workspace) == answer(fresh)
    assert cancelled >= 2


async def test_cancelling_reaches_the_work_in_an_editor(shop, start, monkeypatch):
    started, stopped = threading.Event(), threading.Event()

    def endless(workspace, caller, arguments):
        try:
            with workspace.reading() as graph:
                started.set()
                wait_for(lambda: not graph.lines("shop/cart.py"))
        except Cancelled:
            stopped.set()
            raise

    real = sdk_server.tool_named
    monkeypatch.setattr(
        sdk_server, "tool_named", lambda name: attrs.evolve(real(name), run=endless) if name == "search" else real(name)
    )
    projects = Projects()
    projects.add(shop.root)
    endpoint = Endpoint(projects)
    await endpoint.start()

    def cancel_and_go_on():
        agent = start(Agent, shop.root)
        agent.send({"id": "slow", "method": "tools/call", "params": SEARCH})
        assert started.wait(PATIENCE)
        agent.send({"method": "notifications/cancelled", "params": {"requestId": "slow"}})
        assert stopped.wait(PATIENCE)
        assert "return cart.total()" in agent.call("get_context", target="pay")

    try:
        await asyncio.to_thread(cancel_and_go_on)
    finally:
        await endpoint.stop()
        projects.close()
