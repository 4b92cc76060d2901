import os

from mcp import Client, StdioServerParameters

from support.project import SYNAPSES


async def test_a_second_server_knows_what_the_first_was_told(shop):
    server = StdioServerParameters(command=SYNAPSES, args=["mcp", str(shop.root)], env=dict(os.environ))

    async def call(client, tool, **arguments):
        result = await client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        return result.content[0].text

    async with Client(server) as first:
        await call(first, "tasks", action="create_plan", title="Tax", tasks=[{"title": "Add"}, {"title": "Show it"}])
        await call(first, "tasks", action="update", id=1, status="done")
        await call(first, "memory", action="save", content="Members get a rebate", anchors=["Cart.total"])
        await call(first, "annotate", target="Cart.total", note="Not thread-safe")
        await call(first, "end_session", summary="Half way")
    async with Client(server) as second:
        briefing = await call(second, "session_init")
        context = await call(second, "get_context", target="Cart.total")
        found = await call(second, "memory", action="search", query="rebates")
    assert all(text in briefing for text in ("#2 (pending) Show it", "Half way"))
    assert all(text in context for text in ("Members get a rebate", "Not thread-safe"))
    assert "Members get a rebate" in found
