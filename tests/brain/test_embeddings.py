import random

import pytest

from support.brain import nearest
from support.servers import wait_for
from synapses.brain.ollama_server import quantised
from synapses.brain.store.cache import BrainCache
from synapses.brain.store.vectors import Embedder, VectorTables
from synapses.model.errors import UserError


def test_only_what_changed_is_embedded_again(shop, stand_in):
    workspace = shop.workspace
    workspace.brain.catch_up()
    assert nearest(workspace, "email the receipt")[0] == "send_receipt"
    before = len(stand_in.embedded())
    cart = (shop.root / "shop/cart.py").read_text()
    shop.write({"shop/mail.py": None, "shop/cart.py": f"{cart}\ndef post_letter(stamp): pass\n"})
    assert "send_receipt" not in nearest(workspace, "email the receipt")
    workspace.brain.catch_up()
    assert nearest(workspace, "letter stamp")[0] == "post_letter"
    assert len(stand_in.embedded()) == before + 1
    with workspace.reading() as graph:
        assert workspace.brain.files_not_embedded(graph) == 0


def test_a_change_of_model_embeds_everything_again(shop, stand_in, switch_on):
    shop.workspace.brain.catch_up()
    switch_on(stand_in.url, embedding_model="other-embedder")
    shop.workspace.brain.catch_up()
    assert sorted(stand_in.embedded("other-embedder")) == sorted(stand_in.embedded()) != []
    assert nearest(shop.workspace, "email the receipt")[0] == "send_receipt"


def test_memories_are_found_by_their_vectors(shop, stand_in):
    brain, texts = shop.workspace.brain, {1: "deploys happen on fridays", 2: "prices are in whole cents"}
    brain.catch_up()
    found = wait_for(lambda: brain.nearest_texts(brain.embed_query("cents prices"), texts, 5))
    assert [id_ for id_, _ in found] == [2, 1]
    assert found[0][1] > 0.5 > found[1][1]


def test_semantic_search_says_what_it_lacks(shop, stand_in, switch_on):
    result = shop.run("search", "receipt", "--mode", "semantic")
    assert "synapses brain run" in result.stderr
    switch_on(stand_in.url, enabled=False)
    with pytest.raises(UserError, match="synapses brain on"):
        nearest(shop.workspace, "receipt")
    assert stand_in.requests == []


@pytest.mark.parametrize("dimensions", [100, 384])
def test_the_shortlist_holds_the_nearest_vector(tmp_path, dimensions):
    chance = random.Random(dimensions)
    vectors = [[chance.gauss(0, 1) for _ in range(dimensions)] for _ in range(1000)]
    tables = VectorTables(BrainCache.for_writing(tmp_path / "brain", None).connection)
    embedder = Embedder("model", "", len(quantised(vectors[0])))
    tables.use_embedder(embedder)
    tables.add_symbols(embedder, [("a.py", b"%d" % n, str(n), quantised(vector)) for n, vector in enumerate(vectors)])
    for number in chance.sample(range(len(vectors)), 20):
        query = quantised([value + chance.gauss(0, 1) for value in vectors[number]])
        assert tables.nearest_symbols(query, 1)[0][2] == str(number)


def test_a_narrow_filter_looks_past_the_nearest(shop, stand_in):
    near = "".join(f'def mail_{n}():\n    """Email the receipt."""\n' for n in range(450))
    shop.write({"near.py": near}).workspace.brain.catch_up()
    assert "add_tax" in shop.run("search", "email the receipt", "--mode", "semantic", "--path", "shop/tax.py").stdout
