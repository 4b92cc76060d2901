import json

import pytest
from pygls.exceptions import JsonRpcException

from synapses.workspace.catalog import TOOL_NAMES


def labels(items):
    return {item["label"]: labels(item["children"]) for item in items}


async def test_every_tool_is_a_request(editor):
    arguments = {
        "get_context": {"target": "save"},
        "search": {"query": "order"},
        "get_impact": {"target": "save"},
        "rules": {"action": "list"},
        "tasks": {"action": "pending"},
        "memory": {"action": "save", "content": "Orders are immutable."},
        "annotate": {"target": "save", "note": "Slow."},
        "coordinate": {"action": "status"},
    }
    for name in TOOL_NAMES:
        if name != "lookup_docs":
            answer = await editor.request(name, **arguments.get(name, {}))
            assert answer.keys() == {"markdown", "data"}
            assert answer["markdown"]
    for name, given, message in [
        ("lookup_docs", {}, "url"),
        ("get_context", {"target": "chekout"}, "Did you mean"),
        ("search", {"query": "a", "limit": []}, "limit"),
        ("view", {"view": "nope"}, "must be one of"),
        ("drawing", {"target": "save", "intent": "nope"}, "Unknown intent"),
        ("symbol", {}, "not in the graph"),
    ]:
        with pytest.raises(JsonRpcException, match=message) as failure:
            await editor.request(name, **given)
        assert failure.value.data is None


async def test_the_side_bar(editor):
    assert await editor.request("view", view="knowledge") == []
    editor.open("web/views.py", "import db.orders\n")
    await editor.request("tasks", action="create_plan", title="Refunds", tasks=[{"title": "Add refund"}])
    await editor.request("memory", action="save", kind="decision", content="Never retry.", anchors=["save"])
    await editor.request("coordinate", action="claim", scope="db/orders.py", agent_id="ann")

    cursor = {"uri": editor.uri("db/orders.py"), "position": {"line": 9, "character": 5}}
    assert (await editor.request("symbol", **cursor))["target"] == "db/orders.py::save"
    context = labels(await editor.request("view", view="context", **cursor))
    assert {"save", "ann is working here", "Never retry."} <= context.keys()
    assert (context["Callers"], context["Types"]) == ({"checkout": {}}, {"Order": {}})
    assert labels(await editor.request("view", view="violations")) == {"no-db-in-web": {"views.py:1": {}}}
    assert labels(await editor.request("view", view="tasks")) == {"Refunds": {"Add refund": {}}}
    assert "db/orders.py" in labels(await editor.request("view", view="agents"))["ann"]
    [hit, *_] = await editor.request("view", view="search", query="purchase")
    assert (hit["label"], hit["location"]["uri"]) == ("Order", editor.uri("db/orders.py"))

    editor.open("db/orders.py", "def save(order):\n    return [order]\n")
    [decisions] = await editor.request("view", view="knowledge")
    [record] = decisions["children"]
    assert record["role"] == "staleRecord"
    await editor.request("memory", action="confirm", id=record["identifier"], project=record["project"])
    assert (await editor.request("view", view="knowledge"))[0]["children"][0]["role"] == "record"


async def test_drawings(editor):
    drawing = await editor.request("drawing", target="db/orders.py::save", intent="modify")
    arrows = {(edge["source"].partition("::")[2], edge["target"].partition("::")[2]) for edge in drawing["edges"]}
    assert {("checkout", "save"), ("pay", "checkout")} <= arrows

    editor.open("web/views.py", "import services.checkout\nimport db.orders\n")
    drawing = await editor.request("drawing")
    [broken] = [edge for edge in drawing["edges"] if edge["violation"]]
    assert (broken["source"].split("/")[0], broken["target"].split("/")[0]) == ("web", "db")
    assert broken["location"]["range"]["start"]["line"] == 1
    assert {edge[end] for edge in drawing["edges"] for end in ("source", "target")} == {
        node["id"] for node in drawing["nodes"]
    }
    assert (await editor.request("drawing", folder="missing"))["nodes"] == []


async def test_lint_reaches_the_quality_gate(editor):
    problem = {"line": 10, "severity": "error", "source": "ruff", "message": "Undefined name"}
    editor.client.protocol.notify(
        "synapses/lint", {"files": [{"uri": editor.uri("db/orders.py"), "problems": [problem]}]}
    )
    assert "Undefined name" in (await editor.request("get_context", target="save", intent="modify"))["markdown"]


async def test_suggested_rules_are_added_to_the_text(project, start_editor):
    for number in range(4):
        project.write(
            {
                f"app/db/table{number}.py": "def read(): ...\n",
                f"app/services/job{number}.py": f"from app.db.table{number} import read\n",
                f"app/web/page{number}.py": f"from app.services import job{number}\n",
            }
        )
    editor = await start_editor(project.root)
    [first, *_] = await editor.request("suggestRules")
    text = await editor.request("withRules", ids=[first["id"]], text="")
    assert [rule["id"] for rule in json.loads(text)["rules"]] == [first["id"]]
    assert "rules" in (await editor.request("settingsSchema"))["properties"]
