from lsprotocol import types

APP = {
    "api/main.py": """
        from fastapi import FastAPI
        from fastapi.templating import Jinja2Templates

        from api.prices import price_of

        app = FastAPI()


        @app.get("/items/{name}")
        def read_item(name):
            return price_of(name)
    """,
    "api/prices.py": "def price_of(name):\n    return len(name)\n",
    "api/report.py": "from api.prices import price_of\n\n\ndef report():\n    return price_of('a') + price_of('b')\n",
    "web/items.ts": """
        export function loadItem(name: string) {
          return fetch(
            `/items/${name}`,
          );
        }
    """,
    "tests/test_prices.py": "from api.prices import price_of\n\n\ndef test_price():\n    assert price_of('a')\n",
    "notes.yaml": "hook: api.prices.price_of\n",
}


async def changes(editor):
    groups = await editor.request("view", view="changes")
    return {group["label"]: [row["label"] for row in group["children"]] for group in groups}


async def test_the_view_follows_typing_and_closed_files_are_underlined(project, start_editor):
    project.write(APP).commit()
    editor = await start_editor(project.root, options={"statusNotifications": True})
    assert await changes(editor) == {}

    editor.open("api/prices.py")
    editor.type("api/prices.py", "2 * ", (1, 11))
    assert await changes(editor) == {
        "Changed": ["price_of"],
        "Callers to look at": ["read_item", "report"],
        "Routes": ["GET /items/{name}"],
        "Tests": ["test_price"],
    }
    [command] = (await editor.request("testCommands"))["commands"]
    assert "test_price" in " ".join(command["parameters"])

    editor.type("api/prices.py", ", currency", (0, 17))
    shown = await changes(editor)
    assert (shown["Broken"], shown["Broken in tests"]) == (["main.py:11", "report.py:5"], ["test_prices.py:5"])
    assert "Callers to look at" not in shown
    [problem] = await editor.until(lambda: editor.problems("api/main.py"))
    assert (problem.code, str(problem.range)) == ("broken-use", "10:11-10:19")
    assert "currency" in problem.message
    await editor.until(lambda: editor.received["synapses/status"][-1]["projects"][0]["broken"] == 3)

    editor.type("api/prices.py", "cost_of(name", (0, 4), (0, 27))
    assert (await changes(editor))["Old name still written"] == ["notes.yaml:1"]
    editor.close("api/prices.py")
    await editor.until(lambda: not editor.problems("api/main.py"))


async def test_a_request_in_another_language_breaks_with_its_route(project, start_editor):
    project.write(APP).commit()
    editor = await start_editor(project.root)
    editor.open("api/main.py")
    editor.type("api/main.py", "goods", (8, 11), (8, 16))
    [problem] = await editor.until(lambda: editor.problems("web/items.ts"))
    assert "/items/" in problem.message


async def test_namesakes_are_told_apart_by_their_folders(project, start_editor):
    tool = "from prices import price_of\n\n\ndef main():\n    price_of('a')\n"
    project.write({"prices.py": APP["api/prices.py"], "tools/pull/main.py": tool, "tools/push/main.py": tool}).commit()
    editor = await start_editor(project.root)
    assert "[main (pull/main.py)]" in await editor.hover("prices.py", 0, 5)
    drawing = await editor.request("drawing", target="price_of")
    assert {node["label"] for node in drawing["nodes"]} == {"price_of", "main\npull/main.py", "main\npush/main.py"}
    editor.open("prices.py")
    editor.type("prices.py", "currency, ", (0, 13))
    assert (await changes(editor))["Broken"] == ["pull/main.py:5", "push/main.py:5"]
    [problem] = await editor.until(lambda: editor.problems("tools/pull/main.py"))
    assert problem.message == "price_of needs currency"


async def test_a_syntax_error_is_left_to_the_languages_own_server(project, start_editor):
    project.write(APP).commit()
    editor = await start_editor(project.root, options={"statusNotifications": True})
    editor.open("api/prices.py")
    editor.type("api/prices.py", "bool(", (1, 11))
    await editor.until(lambda: any(s["projects"][0]["broken"] for s in editor.received["synapses/status"]))
    assert (await changes(editor))["Broken"] == ["prices.py:2"]
    assert not editor.problems("api/prices.py")


async def test_without_git_the_view_says_why(tmp_path, start_editor):
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain/a.py").write_text("def a(): ...\n")
    editor = await start_editor(tmp_path / "plain")
    [row] = await editor.request("view", view="changes")
    assert (row["icon"], "git" in row["label"]) == ("warning", True)


async def test_routes_are_listed_and_lead_to_their_other_end(project, start_editor):
    editor = await start_editor(project.write(APP).root)
    [route] = await editor.request("view", view="routes")
    assert (route["label"], route["description"]) == ("GET /items/{name}", "read_item")
    assert await editor.lens_titles("api/main.py") == {8: ["GET /items/{name}", "1 request", "no test found"]}
    card = await editor.hover("api/main.py", 9, 6)
    assert "**Serves** [GET /items/{name}]" in card
    assert f"**Requested by** [loadItem]({editor.uri('web/items.ts')}#L2)" in card

    async def definitions(path, line, character):
        at = types.DefinitionParams(editor.document(path), types.Position(line, character))
        found = await editor.client.text_document_definition_async(at)
        return [(link.target_uri, link.target_range.start.line) for link in found or ()]

    assert await definitions("web/items.ts", 2, 8) == [(editor.uri("api/main.py"), 9)]
    assert [uri for uri, _ in await definitions("api/main.py", 8, 13)] == [editor.uri("web/items.ts")]
    assert await definitions("api/main.py", 10, 13) == []


async def test_templates_and_events_lead_to_their_other_end(project, start_editor):
    view = "from flask import render_template\n\n\ndef home():\n    return render_template('home.html', title='Hi')\n"
    bus = """
        import { EventEmitter } from "events";
        const bus = new EventEmitter();
        function onPaid() {}
        bus.on("paid", onPaid);
        export function pay() { bus.emit("paid", "now"); }
    """
    editor = await start_editor(project.write({"app.py": view, "templates/home.html": "<p></p>", "bus.ts": bus}).root)
    await editor.request("view", view="routes")
    for path, position, ends in [
        ("app.py", (4, 30), [("templates/home.html", 0)]),
        ("app.py", (4, 47), []),
        ("bus.ts", (4, 36), [("bus.ts", 2)]),
        ("bus.ts", (3, 10), [("bus.ts", 4)]),
    ]:
        at = types.DefinitionParams(editor.document(path), types.Position(*position))
        found = await editor.client.text_document_definition_async(at) or ()
        assert [(link.target_uri, link.target_range.start.line) for link in found] == [
            (editor.uri(end), line) for end, line in ends
        ]
