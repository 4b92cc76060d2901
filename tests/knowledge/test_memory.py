import random

import pytest

from support.knowledge import CART, PRICES, Client
from support.project import Project
from synapses.model.errors import UserError
from synapses.model.graph import MANUAL, EdgeKind
from synapses.render.export import exported_rows
from synapses.workspace.impact import ImpactArguments, get_impact
from synapses.workspace.workspace import Workspace

EDITED = CART.replace("else 0", "else 1")


def place(ask, number):
    record = ask.read(number)
    (anchor,) = record["anchors"]
    return anchor["target"] if anchor["line"] else None, record["stale"]


def test_search_ranks_stems_and_splits_words(ask):
    retry = ask.save("Uploads are retried three times by retryPolicy")
    other = ask.save("Uploads go to the archive", kind="decision", tags=["storage"])
    chinese = ask.save("上传会重试三次")
    assert ask.found("how do we retry an upload?") == [retry, other]
    assert ask.found("policy") == [retry]
    assert ask.found("storage") == ask.found("uploads", kind="decision") == [other]
    assert ask.found("重试") == [chinese]


def test_any_text_is_stored_searched_and_shown_as_text(ask):
    seeded = random.Random(7)
    pieces = ['"', "'", "*", "NEAR(", " OR ", "-", "%", "\\", "<b>", "`", "\n", "\0", "🐍", "kind:", "{", "x"]
    for round_ in range(25):
        text = f"word{round_} " + "".join(seeded.choices(pieces, k=8)) + " end"
        number = ask.save(text)
        assert ask.read(number)["content"] == text
        assert number in ask.found(text, limit=50)
        assert "<b>" not in ask("memory", action="search", query=text).markdown


def test_edits_keep_versions_and_forgetting_can_be_undone(ask):
    number = ask.save("Prices are in cents")
    ask("memory", action="edit", id=number, content="Prices are in euros", agent_id="ann")
    assert ask.found("cents") == []
    assert [(v["content"], v["editor"]) for v in ask.read(number)["versions"]] == [
        ("Prices are in cents", "cline"),
        ("Prices are in euros", "ann"),
    ]
    ask("memory", action="forget", id=number)
    assert ask.found("prices") == ask("memory", action="list").data["records"] == []
    ask("memory", action="restore", id=number, version=1)
    assert ask.found("cents") == [number]
    assert ask.read(number)["version"] == 4


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"action": "save", "content": " "}, "needs `content`"),
        ({"action": "save", "content": "x" * 100_001}, "limit is 100,000"),
        ({"action": "save", "content": "x", "anchors": ["totl"]}, "not found"),
        ({"action": "save", "content": "x", "anchors": ["../outside.py"]}, "outside the project"),
        ({"action": "save", "content": "x", "kind": "gap", "status": "accepted"}, "open, closed"),
        ({"action": "edit", "id": 9, "content": "x"}, "no record or task #9"),
        ({"action": "forget"}, "needs `id`"),
        ({"action": "search"}, "needs a `query`"),
    ],
)
def test_bad_input_is_explained_and_saves_nothing(ask, arguments, complaint):
    with pytest.raises(UserError, match=complaint):
        ask("memory", **arguments)
    assert ask("memory", action="list").data["records"] == []


@pytest.mark.parametrize(
    ("target", "change", "expected"),
    [
        ("Cart.total", {"shop/cart.py": "# A cart.\n" + CART.replace(" * ", "*")}, ("shop/cart.py::Cart.total", False)),
        ("Cart.total", {"shop/cart.py": EDITED}, ("shop/cart.py::Cart.total", True)),
        ("Cart.total", {"shop/cart.py": CART.replace("def total", "def due")}, ("shop/cart.py::Cart.due", False)),
        ("Cart.total", {"shop/cart.py": CART.replace("Cart", "Basket")}, ("shop/cart.py::Basket.total", False)),
        ("Cart.total", {"shop/cart.py": None, "core/basket.py": CART}, ("core/basket.py::Cart.total", False)),
        ("Cart.total", {"shop/cart.py": None, "core/basket.py": EDITED}, ("core/basket.py::Cart.total", True)),
        ("Cart.total", {"shop/cart.py": EDITED.replace("def total", "def due")}, ("shop/cart.py::Cart.due", True)),
        ("Cart.total", {"shop/cart.py": "class Cart:\n    def size(self):\n        return 3\n"}, (None, True)),
        ("shop/cart.py", {"shop/cart.py": None, "shop/basket.py": CART}, ("shop/basket.py", False)),
        ("shop/cart.py", {"shop/cart.py": None, "shop/basket.py": EDITED}, ("shop/basket.py", True)),
    ],
)
def test_an_anchor_follows_its_code(shop, ask, target, change, expected):
    number = ask.save("Members get a rebate", target)
    shop.write(change)
    shown_at = expected[0] or "shop/cart.py"
    assert "Members get a rebate" in ask.context(shown_at)
    assert ("STALE" in ask.context(shown_at)) == expected[1]
    assert place(ask, number) == expected


def test_an_anchor_follows_its_folder(shop, ask):
    number = ask.save("Nothing here talks to the network", "shop/")
    (shop.root / "shop").rename(shop.root / "store")
    assert "talks to the network" in ask.context("round_price")
    assert place(ask, number) == ("store", False)


def test_an_anchor_never_jumps_to_a_twin_that_was_always_there(shop, ask):
    shop.write({"shop/old.py": PRICES})
    number = ask.save("Rounds up", "shop/prices.py::round_price")
    shop.write({"shop/prices.py": "RATE = 1\n"})
    assert place(ask, number) == (None, True)


def test_a_switch_of_branch_loses_nothing_and_marks_nothing(shop, ask, tmp_path):
    number = ask.save("Members get a rebate", "Cart.total")
    shop.git("worktree", "add", "-q", "-b", "feature", str(tmp_path / "feature"))
    feature = Project(tmp_path / "feature", git=False).write({"shop/cart.py": EDITED})
    there = Client(feature.workspace)
    assert (there.read(number)["stale"], ask.read(number)["stale"]) == (True, False)
    assert [record["id"] for record in there("memory", action="list", only="stale").data["records"]] == [number]
    there("memory", action="confirm", id=number)
    assert (there.read(number)["stale"], ask.read(number)["stale"]) == (False, False)
    feature.close()
    shop.git("checkout", "-q", "-b", "bare")
    shop.write({"shop/cart.py": None}).commit()
    assert place(ask, number) == (None, True)
    shop.git("checkout", "-q", "main")
    assert place(ask, number) == ("shop/cart.py::Cart.total", False)


def test_projects_in_one_repository_keep_their_records_apart(shop, ask):
    inner = Project(shop.root / "shop", git=False)
    Client(inner.workspace).save("Only for the inner project")
    inner.close()
    assert ask.found("inner") == []
    assert shop.git("status", "--porcelain") == ""


def test_search_can_include_linked_projects(shop, tmp_path):
    library = Project(tmp_path / "library").write({"a.py": "x = 1\n"})
    Client(library.workspace).save("Dates are in UTC")
    library.close()
    workspace = Workspace(shop.root)
    workspace.linked_folders = [library.root]
    ask = Client(workspace)
    assert ask.found("UTC") == []
    assert "linked project library" in ask("memory", action="search", query="UTC", linked=True).markdown
    workspace.close()


def test_a_note_is_found_on_its_symbol_and_a_link_survives_a_rebuild(shop, ask):
    ask("annotate", target="Cart.total", note="Not thread-safe")
    ask("annotate", target="Cart.total", link_to="send_receipt", note="Through the event bus")
    shop.workspace.index.rebuild()
    with shop.workspace.reading() as graph:
        (edge,) = graph.manual_edges
        source, target = graph.node(edge.source), graph.node(edge.target)
        notes = shop.workspace.knowledge.records(graph, ("note",))
    assert (source.name, edge.kind, target.name, edge.flags) == ("total", EdgeKind.CALLS, "send_receipt", MANUAL)
    assert [(each.record.content, each.places[0].node) for each in notes] == [("Not thread-safe", source)]
    assert "total" in ask.context("send_receipt")
    assert "Not thread-safe" in ask("annotate", target="Cart.total").markdown


def test_a_link_shows_at_once_in_impact_paths_and_the_export(shop, ask):
    def path():
        return ask("get_context", target="Cart.total", mode="path", to="send_receipt").markdown

    assert "recorded link" not in path()
    ask("annotate", target="Cart.total", link_to="send_receipt")
    assert "calls (a recorded link)" in path()
    impact = get_impact(shop.workspace, ask.caller, ImpactArguments("send_receipt"))
    assert "total" in [found["name"] for found in impact.data["proven"]]
    with shop.workspace.reading() as graph:
        (row,) = [row for row in exported_rows(graph) if row.get("manual")]
    assert (row["kind"], row["from"][-10:], row["to"][-12:]) == ("CALLS", "Cart.total", "send_receipt")


def test_gaps_are_detected_and_closed_by_knowledge(shop, ask):
    callers = "".join(f"def notify{n}():\n    send_receipt({n})\n" for n in range(5))
    shop.write({"shop/notify.py": f"from shop.mail import send_receipt\n{callers}"})
    ask("session_init")
    ask("search", query="kubernetes")
    ask("search", query="hunter2hunter2", mode="exact")
    gaps = ask("memory", action="gaps").data
    assert gaps["detected"] == [
        {"target": "shop/mail.py::send_receipt", "callers": 5, "lacks": ["test", "description"]}
    ]
    assert gaps["questions"] == {"kubernetes": 1}
    assert not any(b"hunter2" in file.read_bytes() for file in (shop.root / ".git/synapses").iterdir())
    ask.save("Prints only; Kubernetes collects the output", "send_receipt")
    gaps = ask("memory", action="gaps").data
    assert (gaps["detected"][0]["lacks"], gaps["questions"]) == (["test"], {})


def test_indentation_makes_a_record_stale_only_when_it_moves_a_statement(shop, ask):
    code = "def first(rows):\n    for row in rows:\n        check(row)\n    return row\n"
    shop.write({"rows.py": code})
    number = ask.save("Gives the last row", "first")
    shop.write({"rows.py": code.replace("    ", "\t").replace("(row)", "(\n\trow\n)")})
    assert ask.read(number)["stale"] is False
    shop.write({"rows.py": code.replace("    return", "        return")})
    assert ask.read(number)["stale"] is True
