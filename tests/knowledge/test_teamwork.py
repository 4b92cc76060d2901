import time

import pytest

from support.knowledge import CART, Client
from support.project import Project
from synapses.knowledge.session import scale_of
from synapses.model.errors import UserError

PLAN = [{"title": "Add the rate", "symbols": ["Cart.total"]}, {"title": "Show it", "depends_on": [1]}]


def test_a_session_gives_the_project_and_its_working_state(shop, ask):
    shop.write({"shop/cart.py": CART + "\n", "new file.txt": "x"})
    shop.workspace.index.set_buffer("shop/mail.py", "")
    first = ask("session_init")
    assert (first.data["project"]["name"], first.data["project"]["scale"]) == ("shop", "micro")
    working = first.data["working"]
    assert (working["branch"], working["commits"][0]["subject"]) == ("main", "Open the shop")
    assert (working["modified"], working["open_in_editor"]) == (["new file.txt", "shop/cart.py"], ["shop/mail.py"])
    assert (first.data["agent_id"], ask("session_init").data["agent_id"]) == ("cline-1", "cline-2")
    assert [scale_of(n) for n in (99, 100, 499, 500, 1999, 2000)] == [
        *("micro", "small", "small", "medium", "medium", "large")
    ]


def test_modified_files_stay_current_in_a_large_project(project):
    project.write({f"app/m{n}.py": f"x = {n}\n" for n in range(510)}).commit()
    ask = Client(project.workspace)
    for change, modified in [
        ({}, []),
        ({"app/m1.py": "y = 1\n", "app/m2.py": None}, ["app/m1.py", "app/m2.py"]),
        ({"app/m1.py": "x = 1\n", "app/[new].py": ""}, ["app/[new].py", "app/m2.py"]),
    ]:
        project.write(change)
        assert ask("session_init").data["working"]["modified"] == modified


def test_the_next_session_picks_up_where_the_last_stopped(shop, ask):
    ask("session_init", agent_id="ann")
    ask("tasks", action="create_plan", title="Tax", tasks=PLAN, agent_id="ann")
    ask("tasks", action="update", id=1, status="in_progress", note="Rates are per country", agent_id="ann")
    ask.save("Members get a rebate", "Cart.total")
    ask.claim("ann", "shop/cart.py")
    assert ask("end_session", agent_id="ann", summary="Half way").data["released"] == ["shop/cart.py"]
    shop.git("checkout", "-q", "-b", "tax")
    shop.write({"shop/cart.py": CART.replace("else 0", "else 1")}).commit("Change the rebate")
    ask.claim("bob", "shop/mail.py")
    restarted = Project(shop.root, git=False)
    answer = Client(restarted.workspace)("session_init", agent_id="ann")
    restarted.close()
    changes = answer.data["changes"]
    assert (changes["earlier_branch"], changes["files"]) == ("main", ["shop/cart.py"])
    assert [commit["subject"] for commit in changes["commits"]] == ["Change the rebate"]
    for text in ("Half way", "Add the rate", "Rates are per country", "bob claimed", "(STALE): Members get"):
        assert text in answer.markdown


def test_a_session_works_without_git(tmp_path):
    plain = Project(tmp_path / "plain", git=False).write({"a.py": "x = 1\n"})
    ask = Client(plain.workspace)
    ask("session_init")
    plain.write({"a.py": "x = 2\n"})
    assert ask("session_init").data["changes"]["files"] == ["a.py"]
    assert [path.name for path in plain.root.iterdir()] == ["a.py"]
    plain.close()


def test_tasks_wait_for_each_other(ask):
    created = ask("tasks", action="create_plan", title="Tax", tasks=PLAN).data
    assert [(task["id"], task["waiting_for"], task["symbols"]) for task in created["tasks"]] == [
        (1, [], ["shop/cart.py::Cart.total"]),
        (2, [1], []),
    ]
    with pytest.raises(UserError, match="wait for each other"):
        ask("tasks", action="update", id=1, depends_on=[2])
    with pytest.raises(UserError, match="is a plan, not a task"):
        ask("tasks", action="update", id=created["plan_id"], status="done")
    assert "Now ready" in ask("tasks", action="update", id=1, status="done").markdown
    ask("tasks", action="add", id=created["plan_id"], tasks=[{"title": "Announce it"}])
    ask("tasks", action="update", id=2, status="blocked")
    assert [task["title"] for task in ask("tasks", action="pending").data["tasks"]] == ["Announce it", "Show it"]
    assert "1 of 3 done" in ask("tasks", action="list").markdown
    ask("memory", action="forget", id=created["plan_id"])
    assert ask("tasks", action="pending").data["tasks"] == []


def test_answers_stay_short_however_much_is_known(ask):
    ask("tasks", action="create_plan", title="Big", tasks=[{"title": "*" * 400, "note": "n" * 900}] * 60)
    number = ask.save("`" * 30_000)
    for _ in range(3):
        ask("coordinate", action="send", agent_id="bob", message="*" * 4000)
    answers = [ask("session_init"), ask("tasks", action="pending"), ask("memory", action="read", id=number)]
    inboxes = [ask("coordinate", action="inbox") for _ in range(3)]
    assert all(len(answer.markdown) <= 7900 for answer in answers + inboxes)
    assert sum(len(inbox.data["messages"]) for inbox in inboxes) == 3


def test_claims_conflict_by_path_and_through_the_graph(ask):
    assert ask.claim("ann", "Cart.total")["granted"]
    by_path = ask.claim("bob", "shop/")
    assert (by_path["granted"], by_path["free"][0]) == (False, "shop/mail.py")
    linked = ask.claim("bob", "round_price")
    assert not linked["granted"]
    assert linked["conflicts"][0]["link"] == "shop/cart.py::Cart.total calls shop/prices.py::round_price"
    assert ask.claim("bob", "round_price", allow_linked=True)["granted"]
    assert not ask.claim("bob", "Cart", allow_linked=True)["granted"]
    assert ask.claim("bob", "Cart.is_empty")["granted"]
    assert ask.claim("bob", "shop/tax/rates.py")["granted"]
    assert not ask.claim("ann", "shop/tax/")["granted"]
    assert ask("coordinate", action="release", agent_id="bob", scope="Cart.total").data["released"] == []
    assert len(ask("coordinate", action="release", agent_id="bob").data["released"]) == 3


def test_claims_expire(ask, monkeypatch):
    ask.claim("ann", "shop/cart.py", minutes=5)
    later = time.time() + 301
    monkeypatch.setattr(time, "time", lambda: later)
    assert ask.claim("bob", "shop/cart.py")["granted"]


def test_a_message_reaches_its_recipient_once(ask):
    def inbox(agent):
        return [message["text"] for message in ask("coordinate", action="inbox", agent_id=agent).data["messages"]]

    ask("coordinate", action="send", agent_id="ann", to="bob", message="For Bob")
    ask("coordinate", action="send", agent_id="ann", message="For all")
    assert [inbox(agent) for agent in ("bob", "bob", "eve", "ann")] == [["For Bob", "For all"], [], ["For all"], []]
    assert [event["text"] for event in ask("coordinate", action="events").data["events"]] == ["For all", "For Bob"]


def test_requests_are_listed_before_and_after_there_is_a_database(shop, ask):
    ask.context("Cart.total")
    assert [request.subject for request in shop.workspace.knowledge.agents()[0].requests] == ["Cart.total"]
    assert not (shop.root / ".git/synapses").exists()
    ask.save("x")
    assert [request.tool for request in shop.workspace.knowledge.agents()[0].requests] == ["memory", "get_context"]
