"""Models that run elsewhere, that think unasked, or whose names have capitals."""

import pytest

from support.brain import nearest, summary


@pytest.mark.parametrize("writer", ["big:120b-cloud", "big:Cloud", "copied"])
def test_a_cloud_model_gets_nothing_until_the_user_names_it(shop, stand_in, switch_on, writer):
    stand_in.models[writer] = "completion"
    stand_in.remote_models = {"copied", "embedder"}
    switch_on(stand_in.url, model=writer, allowed_cloud_models=["another:cloud"])
    for status in (shop.workspace.brain.catch_up(), shop.workspace.brain.diagnose()):
        assert ["allowed_cloud_models" in problem for problem in status.problems] == [True, True]
    assert {path for path, _ in stand_in.requests} == {"/api/tags"}
    switch_on(stand_in.url, model=writer, allowed_cloud_models=[writer, "embedder:latest"])
    assert not shop.workspace.brain.catch_up().problems
    assert summary(shop.workspace, "quote")


def test_a_model_that_becomes_remote_gets_no_more_code(shop, stand_in):
    shop.workspace.brain.catch_up()
    stand_in.remote_models = {"writer", "embedder"}
    shop.write({"shop/new.py": "def canary():\n    return 1\n"})
    summary(shop.workspace, "canary")
    assert "another machine" in shop.workspace.brain.catch_up().problems[0]
    assert "canary" not in str(stand_in.requests)


def test_a_model_that_thinks_unasked_is_given_room(shop, stand_in):
    stand_in.thinking_tokens = 1000
    assert not shop.workspace.brain.catch_up().problems
    assert summary(shop.workspace, "quote")


def test_a_model_that_only_thinks_is_reported(shop, stand_in):
    stand_in.thinking_tokens = 100_000
    assert "on thinking" in " ".join(shop.workspace.brain.catch_up().problems)


def test_prefixes_do_not_depend_on_letter_case(shop, stand_in, switch_on):
    stand_in.models["hf.co/x/Nomic-Embed-Text"] = "embedding"
    switch_on(stand_in.url, embedding_model="hf.co/x/Nomic-Embed-Text")
    shop.workspace.brain.catch_up()
    nearest(shop.workspace, "receipt")
    sent = [text for path, body in stand_in.requests if path == "/api/embed" for text in body["input"]]
    assert {text.partition(":")[0] for text in sent} == {"search_document", "search_query"}
