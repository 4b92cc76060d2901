import json
import re
from urllib.parse import unquote

from lsprotocol import types
from markdown_it import MarkdownIt

MARKUP = "[a](command:quit) ![b](http://example.invalid/b.png) <img src=x> <http://example.invalid> `` \n\n# c"


async def test_a_card_is_the_same_on_a_definition_and_a_use(editor):
    card = await editor.hover("services/checkout.py", 3, 6)
    assert card == await editor.hover("web/views.py", 4, 13)
    assert f"**Callers** [pay]({editor.uri('web/views.py')}#L5)" in card
    assert f"[save]({editor.uri('db/orders.py')}#L8)" in card
    assert "**Tests** [test_checkout]" in card

    assert "**Rule** `no-db-in-web` Go through a service." in await editor.hover("web/views.py", 3, 5)
    construction = await editor.hover("services/checkout.py", 4, 18)
    assert "class `Order`" in construction
    assert "One purchase." in construction
    assert "**Callers** [checkout]" in construction
    assert "__init__" not in construction

    assert await editor.hover("web/views.py", 4, 6) is None
    assert await editor.hover("web/views.py", 400, 6) is None
    assert await editor.hover("missing.py", 0, 0) is None
    assert await editor.hover("../outside.py", 0, 0) is None


async def test_a_card_fits_on_a_screen_and_keeps_text_as_text(project, start_editor):
    callers = "".join(f"def caller_{number}():\n    hub()\n" for number in range(300))
    project.write({"odd (name) [x].py": f'def hub():\n    """{MARKUP}"""\n{callers}'})
    editor = await start_editor(project.root)
    for number in range(8):
        await editor.request("annotate", target="hub", note=f"{MARKUP} {number}" * 20, agent_id="[x](y)")
    await editor.request("coordinate", action="claim", scope="hub", message=MARKUP)

    card = await editor.hover("odd (name) [x].py", 3 + MARKUP.count("\n"), 5)
    assert " +296" in card
    assert "**Working here**" in card
    assert len(card.splitlines()) < 15
    markdown = MarkdownIt()
    markdown.validateLink = lambda url: True
    html = markdown.render(card)
    assert set(re.findall(r"<(\w+)", html)) == {"p", "strong", "code", "a", "br"}
    assert {link.partition("#")[0] for link in re.findall(r'href="(.*?)"', html)} == {editor.uri("odd (name) [x].py")}


async def test_what_a_loop_runs_over_is_not_taken_for_the_method_that_the_loop_calls(project, start_editor):
    project.write({"a.py": "class Rows:\n    def __iter__(self): ...\ndef f(rows: Rows):\n    for row in rows: ...\n"})
    editor = await start_editor(project.root)
    assert "__iter__" in await editor.hover("a.py", 1, 10)
    assert await editor.hover("a.py", 3, 16) is None


async def test_a_guess_is_labelled(project, start_editor):
    project.write({"a.py": "class Cart:\n    def tally(self): ...\n\ndef show(thing):\n    thing.tally()\n"})
    editor = await start_editor(project.root)
    assert "possibly method `Cart.tally`" in await editor.hover("a.py", 4, 12)
    assert "**Possible callers** [show]" in await editor.hover("a.py", 1, 10)


async def test_lenses_open_what_they_count(editor):
    client = editor.client
    lenses = await client.text_document_code_lens_async(types.CodeLensParams(editor.document("db/orders.py")))
    commands = [(await client.code_lens_resolve_async(lens)).command for lens in lenses if lens.range.start.line == 7]
    assert [command.title for command in commands] == ["1 caller", "1 test"]

    await client.workspace_execute_command_async(types.ExecuteCommandParams(commands[0].command, commands[0].arguments))
    [shown] = editor.received[types.WINDOW_SHOW_DOCUMENT]
    assert (shown.uri, str(shown.selection)) == (editor.uri("services/checkout.py"), "4:11-4:15")


async def test_call_hierarchy(editor):
    client = editor.client
    [item] = await client.text_document_prepare_call_hierarchy_async(
        types.CallHierarchyPrepareParams(editor.document("web/views.py"), types.Position(4, 13))
    )
    incoming = await client.call_hierarchy_incoming_calls_async(types.CallHierarchyIncomingCallsParams(item))
    outgoing = await client.call_hierarchy_outgoing_calls_async(types.CallHierarchyOutgoingCallsParams(item))
    assert {call.from_.name: str(call.from_ranges[0]) for call in incoming} == {
        "pay": "4:11-4:19",
        "test_checkout": "4:11-4:19",
    }
    assert [call.to.name for call in outgoing] == ["save", "Order.__init__"]


CALLED_IN_MANY_WAYS = {
    "app.py": """
        import click
        from library import Handler


        def twice(): ...
        def tested(): ...
        def named(): ...
        def idle(): ...


        @click.command()
        @click.option("--now")
        def run(now):
            twice()
            twice()


        class Listener(Handler):
            def on_event(self): ...
    """,
    "other.py": "from app import idle\n",
    "hooks.yaml": "after: app.named\n",
    "tests/test_app.py": "from app import tested, twice\n\n\ndef test_both():\n    tested()\n    twice()\n",
}


async def test_lenses_and_cards_count_tests_apart_and_never_say_zero(project, start_editor):
    editor = await start_editor(project.write(CALLED_IN_MANY_WAYS).root)
    titles = await editor.lens_titles("app.py")
    assert [titles[line][0] for line in (4, 5, 6, 7, 10, 18)] == [
        "2 calls",
        "only tests use it",
        "named on 1 line",
        "no use found",
        "may be called through @click.command",
        "may be used by Handler",
    ]
    assert [len(command.arguments[2]) for command in (await editor.lenses("app.py"))[4]] == [2, 1]
    card = await editor.hover("app.py", 4, 5)
    assert (card.count("[test_both]"), "Used by" in card) == (1, False)
    assert "@click.command" in (await editor.hover("app.py", 12, 5)).replace("\\", "")


async def test_a_project_with_only_test_helpers_gets_no_lens_for_tests_until_one_is_typed(project, start_editor):
    project.write({"a.py": "def pay(): ...\ndef buy():\n    pay()\n", "tests/helpers.py": "from a import pay\n"})
    editor = await start_editor(project.root)
    editor.open("a.py")
    editor.type("a.py", "\n", (3, 0))
    assert (await editor.lens_titles("a.py"))[0] == ["1 caller"]
    editor.open("tests/helpers.py")
    editor.type("tests/helpers.py", "def test_pay():\n    pay()\n", (1, 0))
    assert (await editor.lens_titles("a.py"))[0] == ["1 caller", "1 test"]


async def test_a_card_names_near_tests_and_its_own_first(project, start_editor):
    tests = (
        "from app import pay, round_up\n\n\ndef test_a_payment():\n    pay()\n\n\ndef test_cents():\n    round_up()\n"
    )
    tests += (
        "\n\ndef test_round_up():\n    def check():\n        round_up()\n    round_up()\n\n\ndef test_other(): ...\n"
    )
    project.write({"app.py": "def round_up(): ...\ndef pay():\n    round_up()\n", "tests/test_app.py": tests})
    editor = await start_editor(project.root)
    card = (await editor.hover("app.py", 0, 5)).replace("\\", "")
    assert re.findall(r"\[(test_\w+)\]", card) == ["test_round_up", "test_cents", "test_a_payment"]


async def test_the_rest_of_a_group_is_a_link(project, start_editor):
    callers = "".join(f"def caller_{number}():\n    hub()\n" for number in range(19))
    project.write({"a.py": f"def hub(): ...\n{callers}"})
    editor = await start_editor(project.root, options={"commandLinks": True})
    [address] = re.findall(r"\[\+15\]\(command:synapses.showGroup\?(.*?)\)", await editor.hover("a.py", 0, 5))
    assert len(await editor.request("group", **json.loads(unquote(unquote(address)))[0])) == 19


async def test_copied_context_has_the_whole_function(project, start_editor):
    body = "".join(f"    value_{number} = helper_with_a_long_name({number})\n" for number in range(600))
    editor = await start_editor(project.write({"a.py": f"def long():\n{body}"}).root)
    for intent in ("understand", "modify", "plan"):
        copied = await editor.request("contextToCopy", target="a.py::long", intent=intent)
        assert all(f"value_{number} =" in copied for number in range(600)) or intent == "plan"
        assert "token_budget" not in copied


async def test_an_open_bracket_leaves_the_other_lenses_as_they_were(project, start_editor):
    methods = "".join(f"    def step_{n}(self):\n        return self.step_{n + 1}()\n\n" for n in range(5))
    editor = await start_editor(project.write({"a.py": f"class Job:\n{methods}"}).root)
    editor.open("a.py")
    editor.type("a.py", "    def step_5(self): ...\n", (16, 0))
    before = await editor.lens_titles("a.py")
    assert before[16] == ["1 caller"]
    for typed, column in (("bool(", 15), ("[", 20)):
        editor.type("a.py", typed, (2, column))
        assert await editor.lens_titles("a.py") == before
