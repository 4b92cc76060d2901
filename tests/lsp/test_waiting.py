"""What a hover does while the graph is busy."""

import asyncio

from lsprotocol import types

from synapses.editor.card import card_for
from synapses.index.cache import database_path, update_lock
from synapses.lsp.folder import LONG_UPDATE_FILES, Folder, Standing


async def test_a_card_does_not_wait_for_another_question(shop):
    workspace = shop.workspace
    folder = Folder(workspace, shop.root)
    folder.is_watched = True

    def describe(graph, standing):
        card = card_for(workspace, graph, graph.nodes_named("checkout")[0], in_turn=standing == Standing.IN_TURN)
        return card, standing

    with workspace.reading():
        _, before_rules_are_checked = await folder.ask_without_delay("services/checkout.py", describe)
    assert before_rules_are_checked == Standing.OUTDATED
    card, standing = await folder.ask_without_delay("services/checkout.py", describe)
    assert standing == Standing.IN_TURN
    with workspace.reading():
        assert await folder.ask_without_delay("services/checkout.py", describe) == (card, Standing.OUT_OF_TURN)
        workspace.index.set_buffer("web/views.py", "")
        assert await folder.ask_without_delay("services/checkout.py", describe) == (card, Standing.OUTDATED)
        of_the_edited_file = asyncio.create_task(folder.ask_without_delay("web/views.py", describe))
        await asyncio.sleep(0)
    later, _ = await of_the_edited_file
    assert [group.title for group in card.groups if group not in later.groups] == ["Callers"]


async def test_untouched_code_keeps_its_card_during_a_large_update(editor, shop):
    editor.open("synapses.json", "{")
    await editor.until(lambda: editor.problems("synapses.json"))
    before = await editor.hover("web/views.py", 4, 12)
    assert "no-db-in-web" in await editor.hover("web/views.py", 3, 5)
    added = {f"more{n}.py": "from services.checkout import checkout\ncheckout()\n" for n in range(LONG_UPDATE_FILES)}

    async def hover_now(path, line, character):
        place = types.HoverParams(editor.document(path), types.Position(line, character))
        return (await editor.client.text_document_hover_async(place)).contents.value

    # While this process holds the lock, the server's update cannot end.
    with update_lock(database_path(shop.root)):
        shop.write(added | {"db/orders.py": "def save(order): ...\n"})
        events = [types.FileEvent(editor.uri(path), types.FileChangeType.Created) for path in added]
        editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams(events))
        during = await hover_now("web/views.py", 4, 12)
        assert during != before == during.replace(" · *the latest changes are not in yet*", "")
        assert "no-db-in-web" in await hover_now("web/views.py", 3, 5)
        assert (await hover_now("db/orders.py", 0, 5)).startswith("Synapses is indexing")
    assert "more0.py" in await editor.hover("web/views.py", 4, 12)
