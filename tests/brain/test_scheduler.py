"""Order, pressure, faults, and processes that share a project."""

import subprocess
import threading
from collections import Counter

import pytest

from support.brain import explanation, nearest, summary
from support.ollama_stand_in import FAULTS
from support.project import SYNAPSES
from support.servers import wait_for
from synapses.brain.health import Pulse
from synapses.brain.notes import BrokenRule
from synapses.model.errors import UserError


def test_violations_in_open_files_go_first_then_what_was_asked_then_the_most_used(shop, stand_in):
    workspace = shop.workspace
    stand_in.gate.clear()
    with workspace.reading():
        pass
    wait_for(stand_in.questions)
    workspace.index.set_buffer("shop/cart.py", (shop.root / "shop/cart.py").read_text())
    explanation(workspace, BrokenRule("no-tax", "", "cart imports tax", "shop/cart.py", 1))
    summary(workspace, "send_receipt")
    stand_in.gate.set()
    workspace.brain.catch_up()
    order = [question.get("name") or question["rule"] for question in stand_in.questions()]
    assert order[:3] == ["add_tax", "no-tax", "send_receipt"]
    assert len(order) == len(set(order)) == 6


def test_low_memory_pauses_background_work_only(shop, stand_in, monkeypatch):
    with monkeypatch.context() as low:
        low.setattr("synapses.brain.health.MIN_FREE_BYTES", 1 << 60)
        wait_for(lambda: summary(shop.workspace, "quote"))
        wait_for(lambda: shop.workspace.brain.status().text == "Brain paused: memory is low")
        assert [question["name"] for question in stand_in.questions()] == ["quote"]
    wait_for(lambda: len(stand_in.questions()) == 5)


def test_a_jump_in_latency_is_pressure_and_a_slow_machine_is_not(stand_in):
    pulse = Pulse()
    for seconds in (20, 25, 30):
        pulse.record(seconds)
    assert (pulse.pressure(), pulse.patience) == ("", 150)
    pulse.record(140)
    assert pulse.pressure() == "Ollama is busy"


@pytest.mark.parametrize("stand_in", FAULTS, indirect=True)
def test_no_answer_waits_for_a_faulty_ollama_and_the_work_resumes(shop, stand_in, monkeypatch):
    monkeypatch.setattr("synapses.brain.lanes.CHECK_SECONDS", 1)
    monkeypatch.setattr("synapses.brain.health.MAX_BACKOFF_SECONDS", 0.2)
    workspace, events = shop.workspace, []
    workspace.brain.subscribe(events.append)
    violation = BrokenRule("no-tax", "", "cart imports tax", "shop/cart.py", 1)
    assert explanation(workspace, violation) is None
    assert wait_for(lambda: workspace.brain.status().problems)

    with monkeypatch.context() as watched:
        watched.setattr("concurrent.futures.Future.result", lambda *arguments: pytest.fail("an answer waited"))
        assert summary(workspace, "quote") is None
        assert nearest(workspace, "email the receipt", required=False) == []
        with pytest.raises(UserError, match="Ollama"):
            nearest(workspace, "email the receipt")

    stand_in.recover()
    wait_for(lambda: "violation" in events and events.count("summary") >= 5)
    assert explanation(workspace, violation)
    wait_for(lambda: nearest(workspace, "email the receipt", required=False)[:1] == ["send_receipt"])
    wait_for(lambda: workspace.brain.status()[:3] == ("idle", "Brain ready", ()))


def test_after_ollama_hangs_only_one_search_waits_for_it(shop, stand_in, monkeypatch):
    shop.workspace.brain.catch_up()
    assert nearest(shop.workspace, "receipt", required=False)
    stand_in.fault = "hung"
    with monkeypatch.context() as patched:
        patched.setattr("synapses.brain.query_embedder.QUICK_SECONDS", 0.05)
        assert nearest(shop.workspace, "first", required=False) == []
        patched.setattr("synapses.brain.query_embedder.REQUIRED_SECONDS", 0.05)
        with pytest.raises(UserError, match="not answering"):
            nearest(shop.workspace, "semantic")
        # Were the next search to wait, it would outlast the suite.
        patched.setattr("synapses.brain.query_embedder.REQUIRED_SECONDS", 3600)
        with pytest.raises(UserError, match="not answering"):
            nearest(shop.workspace, "semantic again")
        patched.setattr("synapses.brain.query_embedder.QUICK_SECONDS", 3600)
        assert nearest(shop.workspace, "second", required=False) == []
    stand_in.recover()
    wait_for(lambda: nearest(shop.workspace, "third", required=False))


def test_a_missing_model_is_named_and_does_not_stop_the_other(shop, stand_in):
    del stand_in.models["writer"]
    assert shop.workspace.brain.catch_up().problems == (
        "Ollama does not have the model writer. Run `ollama pull writer`.",
    )
    assert nearest(shop.workspace, "email the receipt")[0] == "send_receipt"
    status = shop.run("brain", "status")
    assert (status.returncode, "ollama pull writer" in status.stdout) == (1, True)
    stand_in.models["writer"] = "completion"
    wait_for(lambda: len(stand_in.questions()) == 5)


def test_a_chat_model_is_refused_for_embedding(shop, stand_in, switch_on):
    switch_on(stand_in.url, embedding_model="writer")
    assert "not a model for embedding" in shop.workspace.brain.catch_up().problems[0]
    assert stand_in.embedded("writer") == []


def test_several_processes_do_each_piece_of_work_once(shop, stand_in):
    shop.write({"shop/many.py": "".join(f"def step_{number}(): return {number}\n" for number in range(20))})
    stand_in.gate.clear()
    others = [subprocess.Popen([SYNAPSES, "brain", "run", shop.root], stdout=subprocess.DEVNULL) for _ in range(2)]
    wait_for(stand_in.questions)
    summary(shop.workspace, stand_in.questions()[0]["name"])
    stand_in.gate.set()
    assert [other.wait() for other in others] == [0, 0]
    shop.workspace.brain.catch_up()
    assert set(Counter(question["name"] for question in stand_in.questions()).values()) == {1}
    assert len(stand_in.questions()) == len(stand_in.embedded()) == 25


def test_the_work_of_a_killed_process_is_taken_over(shop, stand_in):
    stand_in.gate.clear()
    with subprocess.Popen([SYNAPSES, "brain", "run", shop.root]) as other:
        wait_for(stand_in.questions)
        other.kill()
    stand_in.gate.set()
    shop.workspace.brain.catch_up()
    assert summary(shop.workspace, "add_tax")


def test_an_idle_brain_sleeps_until_it_is_asked(shop, stand_in, monkeypatch):
    waits, wait = [], threading.Event.wait

    def watched(event, timeout=None):
        if threading.current_thread().name == "synapses-brain":
            waits.append(timeout)
        return wait(event, timeout)

    monkeypatch.setattr(threading.Event, "wait", watched)
    shop.workspace.brain.catch_up()
    wait_for(lambda: waits[-1:] == [None])
    before = len(stand_in.requests)
    assert summary(shop.workspace, "quote")
    assert len(stand_in.requests) == before
