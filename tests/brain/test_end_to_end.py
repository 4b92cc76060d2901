"""Every tier, from the user's settings file to an agent's answers and the editor's hovers, lenses and diagnostics."""

import asyncio
import json
import os
import time

import pytest
from lsprotocol import types
from pytest_lsp import make_test_lsp_client

from support.ollama import CHAT_MODEL, EMBEDDING_MODEL, real_ollama
from support.project import SYNAPSES
from support.servers import Agent, ToolError

MARK = "(model-written)"
RULE = {
    "id": "no-tax-in-cart",
    "description": "The cart gets its tax from the pricing service.",
    "forbidden_edge": {"from_file_pattern": "shop/cart.py", "to_file_pattern": "shop/tax.py", "edge_type": "IMPORTS"},
}
STATES = "".join(f'    if state == "state {number}":\n        return {number}\n' for number in range(15))
SHIPPING = f'def shipping_cost(state):\n    """The cost of shipping an order to a state."""\n{STATES}'


@pytest.fixture(params=["stand-in", "real"])
def ollama(request, switch_on, tmp_path):
    if request.param == "stand-in":
        request.getfixturevalue("stand_in")
        yield request.param
    elif program := os.environ.get("SYNAPSES_TEST_OLLAMA"):
        with real_ollama(program, tmp_path) as url:
            switch_on(url, model=CHAT_MODEL, embedding_model=EMBEDDING_MODEL)
            yield request.param
    else:
        pytest.skip("SYNAPSES_TEST_OLLAMA does not name an Ollama program")


@pytest.fixture
async def editor(shop, ollama):
    shop.write({"synapses.json": json.dumps({"rules": [RULE]}), "post/shipping.py": SHIPPING})
    client = make_test_lsp_client()
    await client.start_io(SYNAPSES, "lsp")
    folders = [types.WorkspaceFolder(shop.root.as_uri(), "shop")]
    await client.initialize_session(types.InitializeParams(types.ClientCapabilities(), workspace_folders=folders))
    yield client
    await client.shutdown_session()
    await client.stop()


@pytest.fixture
def ask(shop, editor):
    agent = Agent(shop.root)

    async def call(tool, /, **arguments):
        try:
            return await asyncio.to_thread(agent.call, tool, **arguments)
        except ToolError as error:
            return str(error)

    yield call
    agent.kill()


async def until(wanted, question):
    deadline = time.monotonic() + 180
    while wanted not in (answer := str(await question())):
        assert time.monotonic() < deadline, answer
        await asyncio.sleep(0.2)
    return answer


async def test_every_tier(shop, ollama, editor, ask):
    cart, mail = (types.TextDocumentIdentifier((shop.root / "shop" / name).as_uri()) for name in ("cart.py", "mail.py"))
    opened = types.TextDocumentItem(cart.uri, "python", 1, (shop.root / "shop/cart.py").read_text())
    editor.text_document_did_open(types.DidOpenTextDocumentParams(opened))

    # Tier 1. Nothing is asked for here: the diagnostic is published again when its explanation is ready.
    await until(MARK, lambda: asyncio.sleep(0, editor.diagnostics.get(cart.uri)))
    await until(MARK, lambda: ask("validate"))

    # Tier 0
    await until(MARK, lambda: editor.text_document_hover_async(types.HoverParams(mail, types.Position(0, 6))))
    await until(MARK, lambda: editor.text_document_code_lens_async(types.CodeLensParams(mail)))
    assert MARK in await ask("search", query="send_receipt", limit=1)
    assert MARK in await ask("get_context", target="send_receipt")

    # Embeddings. For the real model, the queries share no word with what they must find.
    is_real = ollama == "real"
    query = "message a buyer proof of purchase" if is_real else "email the receipt"
    await until("send_receipt", lambda: ask("search", query=query, mode="semantic", limit=1))
    await ask("memory", action="save", content="Prices are stored in whole cents.")
    if is_real:
        await until("whole cents", lambda: ask("memory", action="search", query="money amount currency"))

    # Tier 2
    await until(MARK, lambda: _section(ask("get_context", target="shipping_cost"), "insight"))

    # Tier 3
    await until("About its package", lambda: ask("get_context", target="quote", intent="plan"))
    await until(MARK, lambda: ask("get_context", mode="map", token_budget=300))
    await ask("coordinate", action="claim", scope="shop/tax.py", message="change the tax rate", agent_id="ann")
    reasons = ["add discounts to the cart", "rename the shop's files", "add types to the tax code"]

    async def claims():
        return [await ask("coordinate", action="claim", scope="shop", message=why, agent_id="bob") for why in reasons]

    await until(MARK, claims)
    assert "Brain ready" in (await asyncio.to_thread(shop.run, "doctor")).stdout


async def _section(answer, title):
    return [section for section in (await answer).split("\n## ") if title in section.partition("\n")[0].lower()]
