"""What a person does to the records, plans and claims that agents left."""

import pytest

from support.knowledge import Client
from synapses.model.errors import UserError
from synapses.project.caller import Caller


@pytest.fixture
def person(shop):
    client = Client(shop.workspace)
    client.caller = Caller("ann", is_agent=False)
    return client


def test_an_edit_of_an_older_version_is_refused(ask, person):
    number = ask.save("First", title="Cents")
    ask("memory", action="edit", id=number, content="Second")
    with pytest.raises(UserError, match="version 2, by cline"):
        person("memory", action="edit", id=number, content="Mine", version=1)
    edited = person("memory", action="edit", id=number, title="Whole cents", version=2).data
    assert (edited["title"], edited["content"]) == ("Whole cents", "Second")


def test_a_lost_note_is_attached_again(shop, ask, person):
    number = ask("annotate", target="send_receipt", note="Slow").data["id"]
    shop.write({"shop/mail.py": "class Outbox:\n    size = 3\n"})
    assert person.read(number)["lost"]
    with pytest.raises(UserError, match="attach it again") as refusal:
        person("memory", action="confirm", id=number)
    assert "memory(" not in str(refusal.value)
    person("memory", action="edit", id=number, anchors=["Outbox"])
    assert [person.read(number)[field] for field in ("lost", "stale")] == [False, False]


def test_plans_with_one_title_stay_apart_and_can_be_deleted(shop, ask, person):
    first, second = (ask("tasks", action="create_plan", title="Tax", tasks=[{"title": t}]).data for t in "AB")
    ask("tasks", action="update", id=3, depends_on=[1])

    def plans():
        with shop.workspace.reading() as graph:
            found = shop.workspace.knowledge.plans(graph)
        return [(plan.record.title, [(task.record.title, task.waiting_for) for task in plan.tasks]) for plan in found]

    assert plans() == [("Tax", [("B", (1,))]), ("Tax", [("A", ())])]
    person("tasks", action="delete", id=first["plan_id"])
    person("tasks", action="update", id=second["plan_id"], title="VAT")
    ask("tasks", action="update", id=3, status="done")
    assert plans() == [("VAT", [("B", ())])]
    assert not shop.workspace.knowledge.has_open_tasks()
    person("memory", action="restore", id=first["plan_id"])
    assert plans() == [("Tax", [("A", ())]), ("VAT", [("B", (1,))])]


def test_an_agent_is_told_when_someone_else_releases_its_claim(ask, person):
    ask.claim("bob", "shop/mail.py")
    ask.claim("bob", "shop/prices.py")
    assert person("coordinate", action="release", to="bob", scope="shop/mail.py").data["released"] == ["shop/mail.py"]
    assert (
        "ann to bob: I released your claim on shop/mail" in ask("coordinate", action="inbox", agent_id="bob").markdown
    )
    assert [claim["scope"] for claim in ask("coordinate", action="status").data["claims"]] == ["shop/prices.py"]
