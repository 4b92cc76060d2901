import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from synapses.lsp.positions import changed_text
from synapses.model.limits import MAX_REQUEST_BYTES

CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
lines = st.text("aé🐍\f\u2028\x85 ", max_size=5)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(lines, min_size=1, max_size=4), st.sampled_from(["\n", "\r\n", "\r"]), lines, st.data())
def test_an_edit_lands_where_the_client_made_it(rows, line_break, inserted, data):
    encoding = data.draw(st.sampled_from(list(CODECS)))
    codec, width = CODECS[encoding]
    places = [(number, column) for number, row in enumerate(rows) for column in range(len(row) + 1)]
    ends = sorted(data.draw(st.sampled_from(places)) for _ in range(2))
    start, end = (len("".join(row + line_break for row in rows[:number])) + column for number, column in ends)
    span = types.Range(*(types.Position(at, len(rows[at][:column].encode(codec)) // width) for at, column in ends))
    text = line_break.join(rows)
    change = types.TextDocumentContentChangePartial(range=span, text=inserted)
    assert changed_text(text, change, encoding) == text[:start] + inserted + text[end:]


async def test_a_question_sees_an_edit_at_once(editor):
    editor.open("web/views.py")
    editor.type("web/views.py", "def refund():\n    checkout()\ndef half_typed(", (5, 0))
    assert "[refund]" in await editor.hover("services/checkout.py", 3, 6)
    assert "refund" in (await editor.request("get_impact", target="db/orders.py::save"))["markdown"]
    editor.close("web/views.py")
    assert "[refund]" not in await editor.hover("services/checkout.py", 3, 6)


async def test_a_folder_opened_through_a_link_keeps_its_spelling(shop, start_editor, tmp_path):
    shop.write({"web/direct.py": "import db.orders\n"})
    (tmp_path / "link").symlink_to(shop.root)
    editor = await start_editor(tmp_path / "link")
    await editor.until(lambda: editor.problems("web/direct.py"))
    assert editor.uri("web/views.py") in await editor.hover("services/checkout.py", 3, 6)


async def test_a_secret_in_an_open_file_is_never_shown(shop, start_editor, capfd):
    shop.write({"config.yaml": "password: hunter2\n", ".env": "PASSWORD=hunter2\n"})
    editor = await start_editor(shop.root)
    editor.open("config.yaml")
    editor.open(".env")
    cursor = {"uri": editor.uri("config.yaml"), "position": {"line": 0, "character": 2}}
    shown = [
        await editor.hover("config.yaml", 0, 2),
        await editor.hover(".env", 0, 2),
        await editor.request("view", view="context", **cursor),
        await editor.request("search", query="password"),
        await editor.request("view", view="search", query="password"),
    ]
    assert "hunter2" not in f"{shown}{capfd.readouterr()}"


async def test_a_message_past_the_limit_is_refused_and_the_server_goes_on(editor):
    with pytest.raises(JsonRpcException, match="larger than the limit"):
        await editor.request("search", query="a" * MAX_REQUEST_BYTES)
    editor.open("web/views.py", "def unsaved(): ...\n")
    assert "`unsaved`" in await editor.hover("web/views.py", 0, 5)
    editor.type("web/views.py", "#" * MAX_REQUEST_BYTES, (0, 0))
    assert "`pay`" in await editor.hover("web/views.py", 3, 5)
