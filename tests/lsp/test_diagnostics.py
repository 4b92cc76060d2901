import json

import pytest
from lsprotocol import types

BANNED = "from db import orders\n"


async def test_a_violation_follows_typing_and_can_be_suppressed(editor, shop):
    editor.open("web/views.py")
    editor.type("web/views.py", BANNED, (0, 0))
    [problem] = await editor.until(lambda: editor.problems("web/views.py"))
    assert (problem.code, problem.source, problem.severity) == ("no-db-in-web", "synapses", 1)
    assert "Go through a service." in problem.message
    assert BANNED not in (shop.root / "web/views.py").read_text()

    suppress, open_rule = await editor.client.text_document_code_action_async(
        types.CodeActionParams(editor.document("web/views.py"), problem.range, types.CodeActionContext([problem]))
    )
    [rule] = open_rule.command.arguments[2]
    assert (rule["uri"], rule["range"]["start"]["line"]) == (editor.uri("synapses.json"), 1)
    [edit] = suppress.edit.changes[editor.uri("web/views.py")]
    editor.type("web/views.py", edit.new_text, (edit.range.start.line, 0))
    await editor.until(lambda: not editor.problems("web/views.py"))

    editor.type("web/views.py", "", (0, 0), (1, 0))
    await editor.until(lambda: editor.problems("web/views.py"))
    editor.close("web/views.py")
    await editor.until(lambda: not editor.problems("web/views.py"))


async def test_a_suppression_of_an_import_over_several_lines_stands_above_it(editor):
    editor.open("web/views.py", "import os\nfrom db import (\n    orders,\n)\n")
    [problem] = await editor.until(lambda: editor.problems("web/views.py"))
    suppress, _ = await editor.client.text_document_code_action_async(
        types.CodeActionParams(editor.document("web/views.py"), problem.range, types.CodeActionContext([problem]))
    )
    [edit] = suppress.edit.changes[editor.uri("web/views.py")]
    assert edit.range.start.line == 1
    editor.type("web/views.py", edit.new_text, (1, 0))
    await editor.until(lambda: not editor.problems("web/views.py"))


@pytest.mark.parametrize(
    ("line", "left"),
    [
        ("# synapses: ignore[no-db-in-web] why\n", ""),
        ("import os  # synapses: ignore[no-db-in-web] why\n", "import os\n"),
        (
            "from db import orders  # synapses: ignore[old, no-db-in-web]\n",
            BANNED[:-1] + "  # synapses: ignore[no-db-in-web]\n",
        ),
    ],
)
async def test_an_unused_suppression_can_be_removed(editor, line, left):
    editor.open("web/views.py", line)
    [problem] = await editor.until(lambda: editor.problems("web/views.py"))
    [remove] = await editor.client.text_document_code_action_async(
        types.CodeActionParams(editor.document("web/views.py"), problem.range, types.CodeActionContext([problem]))
    )
    [edit] = remove.edit.changes[editor.uri("web/views.py")]
    assert (edit.range.start.line, edit.range.end.line, edit.new_text) == (0, 1, left)


async def test_closed_files_follow_the_disk_and_chains_are_related_information(editor, shop):
    await editor.until(lambda: editor.received[types.CLIENT_REGISTER_CAPABILITY])
    edge = {"from_file_pattern": "web/**", "to_file_pattern": "db/**", "edge_type": "IMPORTS"}
    shop.write({"synapses.json": json.dumps({"rules": [{"id": "far", "forbidden_edge": edge, "transitive": True}]})})
    editor.notify_changed("synapses.json")
    [problem] = await editor.until(lambda: editor.problems("web/views.py"))
    steps = [step.location.uri for step in problem.related_information]
    assert steps == [editor.uri("web/views.py"), editor.uri("services/checkout.py")]

    shop.write({"web/views.py": None})
    editor.notify_changed("web/views.py")
    await editor.until(lambda: not editor.problems("web/views.py"))


async def test_broken_settings_are_underlined_and_the_last_good_rules_stay(editor, shop):
    editor.open("web/views.py", BANNED)
    await editor.until(lambda: editor.problems("web/views.py"))
    broken = '{\n  "rulez": []\n}'
    editor.open("synapses.json", broken)
    [problem] = await editor.until(lambda: editor.problems("synapses.json"))
    assert problem.range.start.line == 1
    assert '"rules"' in problem.message

    shop.write({"synapses.json": broken})
    editor.close("synapses.json")
    editor.open("web/views.py", f"\n{BANNED}")
    await editor.until(lambda: [found for found in editor.problems("web/views.py") if found.range.start.line == 1])
    assert editor.problems("synapses.json") == [problem]


async def test_an_annotation_follows_its_symbol_and_goes_stale(editor):
    await editor.request("annotate", target="save", note="Not thread-safe.")
    [note] = await editor.until(lambda: editor.problems("db/orders.py"))
    assert (str(note.range), note.severity) == ("7:4-7:8", types.DiagnosticSeverity.Information)
    assert "**Note** Not thread-safe." in await editor.hover("services/checkout.py", 4, 12)
    # There the editor shows the diagnostic in the same hover.
    on_definition = await editor.hover("db/orders.py", 7, 5)
    assert "**Callers**" in on_definition and "Not thread-safe" not in on_definition

    editor.open("db/orders.py")
    editor.type("db/orders.py", "    order.items.clear()\n", (9, 0))
    editor.type("db/orders.py", "\n", (0, 0))
    await editor.until(lambda: "stale" in editor.problems("db/orders.py")[0].message)
    await editor.until(lambda: str(editor.problems("db/orders.py")[0].range) == "8:4-8:8")


@pytest.mark.parametrize(("encoding", "snake"), [("utf-8", 4), ("utf-16", 2), ("utf-32", 1)])
async def test_positions_are_in_the_clients_units(shop, start_editor, encoding, snake):
    editor = await start_editor(shop.root, encoding=encoding)
    start = len('s = ""; ') + 2 * snake
    editor.open("web/views.py", '# \f and \u2028 end no line\r\ns = "🐍🐍"; \r\n')
    editor.type("web/views.py", "import db.orders; db.orders.save(s)", (1, start))
    [problem] = await editor.until(lambda: editor.problems("web/views.py"))
    assert problem.range.end == types.Position(1, start + len("import db.orders"))
    assert "function `save`" in await editor.hover("web/views.py", 1, start + len("import db.orders; db.orders."))


async def test_unused_code_is_faded(project, start_editor):
    rules = json.dumps({"rules": [{"id": "no-dead-code", "unused": "**"}]})
    editor = await start_editor(project.write({"a.py": "def _idle(): ...\n", "synapses.json": rules}).root)
    [problem] = await editor.until(lambda: editor.problems("a.py"))
    assert list(problem.tags) == [types.DiagnosticTag.Unnecessary]
