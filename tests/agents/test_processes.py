"""What our processes do to the machine: when they start together, when they idle, and when they end."""

import asyncio
import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from support.servers import Agent, Editor, is_gone, wait_for
from synapses.mcp.endpoint import Endpoint
from synapses.workspace.projects import Projects


def write_many_files(project):
    body = "".join(f"def step_{n}(value):\n    return step_{n + 1}(value) + len(value)\n" for n in range(300))
    project.write({f"bulk/part_{n}.py": body for n in range(200)})


@pytest.mark.parametrize("end", ["close its input", "kill it", "terminate it"])
def test_nothing_outlives_a_client_that_leaves_during_the_first_index(shop, start, end):
    write_many_files(shop)
    agent = start(Agent, shop.root)
    agent.send({"id": 9, "method": "tools/call", "params": {"name": "search", "arguments": {"query": "Cart"}}})
    relay = psutil.Process(agent.process.pid)

    def workers():
        try:
            return [child for child in relay.children() if "worker" in " ".join(child.cmdline())]
        except psutil.Error:
            return []

    ours = [relay, *wait_for(workers)]
    {"close its input": agent.process.stdin.close, "kill it": relay.kill, "terminate it": relay.terminate}[end]()
    assert wait_for(lambda: all(map(is_gone, ours)), seconds=30)


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for git is a shell script")
def test_a_git_that_reads_its_input_takes_nothing_from_the_protocol(shop, start, tmp_path):
    git = tmp_path / "bin/git"
    git.parent.mkdir()
    git.write_text(f'#!/bin/sh\ncat >> "{tmp_path}/swallowed"\nexec "{shutil.which("git")}" "$@"\n')
    git.chmod(0o755)
    agent = start(Agent, shop.root, env=os.environ | {"PATH": f"{git.parent}{os.pathsep}{os.environ['PATH']}"})
    assert "Cart" in agent.call("search", query="Cart")
    assert "jsonrpc" not in (tmp_path / "swallowed").read_text()


def test_an_editor_and_agents_start_together_and_then_rest(shop, start, synapses_home):
    shop.commit().write({"shop/uncommitted.py": "def pending():\n    pass\n"})

    def editor():
        started = start(Editor, shop.root)
        return started, str(wait_for(lambda: started.hover(shop.root / "shop/checkout.py", 3, 18)))

    def agent():
        started = start(Agent, shop.root)
        return started, started.call("get_context", target="Cart.total")

    with ThreadPoolExecutor(5) as threads:
        results = list(threads.map(lambda run: run(), [editor, agent, agent, agent]))
    assert all("total" in answer for _, answer in results)

    def activity():
        processes = [psutil.Process(server.process.pid) for server, _ in results]
        files = [*synapses_home.rglob("*"), *shop.root.rglob("*")]
        written = {file: file.stat().st_mtime_ns for file in files if file.is_file()}
        return [(process.cpu_times()[:2], process.num_ctx_switches()) for process in processes], written

    def rests():
        before = activity()
        time.sleep(1.5)
        return activity() == before

    assert wait_for(rests, seconds=40)
    assert shop.git("status", "--porcelain") == "?? shop/uncommitted.py\n"


def test_through_an_editor_the_relay_loads_neither_the_sdk_nor_the_graph(shop, start, tmp_path):
    start(Editor, shop.root)
    with (tmp_path / "imports").open("w") as log:
        agent = start(
            Agent, shop.root, command=[sys.executable, "-X", "importtime", "-m", "synapses", "mcp"], stderr=log
        )
        assert agent.request("tools/list", {})["result"]["tools"]
        assert "Cart" in agent.call("search", query="Cart")
    imported = {line.rpartition("|")[2].strip() for line in (tmp_path / "imports").read_text().splitlines()}
    assert "synapses.mcp.relay.remote" in imported
    assert not imported & {"mcp", "pydantic", "apsw", "attrs", "asyncio"}


async def test_a_call_during_the_first_index_reports_progress_and_gets_the_whole_graph(shop, start):
    projects = Projects()
    projects.add(shop.root)
    endpoint = Endpoint(projects)
    await endpoint.start()
    agent = await asyncio.to_thread(start, Agent, shop.root)
    # The index stands still after its first file, until the client has heard of it twice.
    projects.progress_listeners.append(lambda *_: wait_for(lambda: len(agent.notifications) >= 2))
    call = {"name": "get_impact", "arguments": {"target": "Cart.total"}, "_meta": {"progressToken": "mine"}}
    try:
        response = await asyncio.to_thread(agent.request, "tools/call", call)
    finally:
        await endpoint.stop()
        projects.close()
    assert "shop/checkout.py" in agent.text_of(response)
    first, second = (notice["params"] for notice in agent.notifications[:2])
    assert (first["progressToken"], first["progress"] < second["progress"]) == ("mine", True)
    assert first["message"].startswith("Parsing shop: 1 of ")
