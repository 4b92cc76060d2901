import json
import socket

import pytest
from pygls.exceptions import JsonRpcException

from synapses.model.folders import settings_file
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


async def test_completion_gives_a_value_and_leaves_mistakes_to_the_server(editor):
    schema = await editor.request("settingsSchema")
    ban = schema["properties"]["rules"]["items"]["properties"]["forbidden_edge"]["properties"]
    assert ban["to_external"]["defaultSnippets"] == [{"body": "$1"}]
    assert '"required"' not in json.dumps(schema)
    assert '"additionalProperties": false' not in json.dumps(schema)


async def test_a_map_folds_tests_and_can_enter_a_folders_own_files(shop, start_editor):
    shop.write({f"db/kinds/kind{number}.py": "from db.orders import Order\n" for number in range(14)})
    shop.write({"db/base.py": "import db.orders\n", "db/test_orders.py": "import db.orders\n"})
    editor = await start_editor(shop.root)
    nodes = {node["label"]: node for node in (await editor.request("drawing"))["nodes"]}
    order = [label for label in nodes if label in ("web/", "services/", "db/ files")]
    assert order == ["web/", "services/", "db/ files"]
    assert [node["detail"] for node in nodes.values() if node["role"] == "test"] == ["Test code: 2 files"]
    inside = await editor.request("drawing", folder=nodes["db/ files"]["folder"])
    assert {node["label"] for node in inside["nodes"]} == {"base.py", "orders.py", "Tests"}


async def test_a_map_runs_from_entry_points_and_a_front_end_down_into_its_back_end(project, start_editor):
    routes = "from fastapi import FastAPI\nfrom server.store import rows\napp = FastAPI()\n"
    routes += "@app.get('/items')\ndef items():\n" + "    rows.load()\n" * 9
    files = {"server/api/items.py": routes, "server/store/rows.py": "def load(): ...\n", "notes/plan.md": "# Plan\n"}
    files |= {f"server/store/table{number}.py": "" for number in range(6)}
    files |= {"web/client/items.ts": "export function load() { return fetch('/items'); }\n"}
    page = "import { load } from '../client/items';\nload();\n"
    files |= {f"web/part{number}/page.ts": page for number in range(11)}
    files |= {"tool/run.py": "from server.store import rows\ndef main():\n    rows.load()\n"}
    editor = await start_editor(project.write(files).root)
    drawing = await editor.request("drawing")
    order = [node["label"] for node in drawing["nodes"]]
    assert (order[0], drawing["nodes"][0]["role"]) == ("tool/", "entry")
    assert order[-2:] == ["server/api/", "server/store/"]
    assert "without 1 that nothing joins" in drawing["note"]


async def test_errors_come_first_and_every_surface_counts_the_same(shop, start_editor):
    warning = {
        "id": "a-warning",
        "severity": "warning",
        "forbidden_edge": {"from_file_pattern": "db/**", "to_external": "os"},
    }
    settings = json.loads((shop.root / "synapses.json").read_text())
    settings["rules"].insert(0, warning)
    shop.write({"synapses.json": json.dumps(settings), "db/a.py": "import os\n", "web/z.py": "import db.orders\n"})
    editor = await start_editor(shop.root)
    rules = await editor.request("view", view="violations")
    assert [(rule["label"], len(rule["children"])) for rule in rules] == [("no-db-in-web", 1), ("a-warning", 1)]
    assert rules[0]["children"][0]["description"].startswith("Go through a service.")
    await editor.until(lambda: sum(map(len, editor.diagnostics.values())) == 2)
    assert len(json.loads(shop.run("check", "--format", "json").stdout)) == 2


async def test_a_drawing_follows_a_rename(editor):
    before = await editor.request("drawing", target="db/orders.py::save")
    editor.open("db/orders.py")
    editor.type("db/orders.py", "_now", (7, 8))
    editor.type("db/orders.py", "\n\n", (0, 0))
    after = await editor.request("drawing", target=before["target"], trace=before["trace"])
    assert after["target"] == "db/orders.py::save_now"


async def test_rows_say_what_became_of_a_record_a_task_and_a_rule(shop, start_editor):
    shop.git("config", "user.name", "tester")
    editor = await start_editor(shop.root, options={"statusNotifications": True})
    await editor.request("memory", action="save", kind="decision", content="Retry.", status="rejected")
    await editor.request("annotate", target="pay", note="Slow.")
    for _ in range(2):
        await editor.request("tasks", action="create_plan", title="Refunds", tasks=[{"title": "Add"}])
    plans = await editor.request("view", view="tasks")
    await editor.request("tasks", action="update", id=plans[0]["children"][0]["identifier"], status="done")
    plans = await editor.request("view", view="tasks")
    assert [(plan["description"], len(plan["children"])) for plan in plans] == [("0 of 1 done", 1), ("1 of 1 done", 1)]

    editor.open("web/views.py", "import db.orders  # synapses: ignore[gone]\n")
    [note], [decision] = (group["children"] for group in await editor.request("view", view="knowledge"))
    assert (note["role"], note["description"].endswith("tester")) == ("lostRecord", True)
    assert decision["label"] == "Rejected: Retry."

    ban = {"from_file_pattern": "db/**", "to_file_pattern": "services/**"}
    await editor.request("rules", action="add", rule={"id": "one-way", "forbidden_edge": ban})
    rules = await editor.request("view", view="violations")
    assert [rules[-1][field] for field in ("name", "role", "description")] == [
        "one-way",
        "addedRule",
        "kept · added by tester",
    ]
    listed = sum(len(rule["children"]) for rule in rules)
    await editor.until(lambda: editor.received["synapses/status"][-1]["projects"][0]["violations"] == listed)
    assert listed == len(editor.problems("web/views.py")) == 2


async def test_switching_summaries_on_names_the_next_step(editor):
    settings_file().parent.mkdir(parents=True, exist_ok=True)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings_file().write_text(json.dumps({"brain": {"ollama_url": f"http://127.0.0.1:{closed.getsockname()[1]}"}}))
        assert (await editor.request("switchBrain", enabled=True))["command"] == "ollama serve"
    settings_file().write_text('{"brain": {"ollama_url": "nowhere"}}')
    step = await editor.request("switchBrain", enabled=True)
    assert ("http://" in step["problem"], step["settings"]) == (True, str(settings_file()))
