"""What spares a query work must not change its answer."""

from itertools import permutations

from synapses.query import routes


def test_walking_back_from_the_end_changes_no_route(shop, monkeypatch):
    with shop.workspace.reading() as graph:
        pairs = list(permutations(graph.all_nodes(), 2))
        found = [routes.find_routes(graph, *pair) for pair in pairs]
        monkeypatch.setattr(routes, "_VISITED_BEFORE_WALKING_BACK", 1)
        assert found == [routes.find_routes(graph, *pair) for pair in pairs]
    assert any(hop.edge and hop.edge.possible for each in found for hops in each.found for hop in hops)


def test_exact_search_finds_text_cut_anywhere(shop):
    line = 'ValueError("a price cannot be negative")'
    for start in range(0, 20, 3):
        for end in range(start + 12, len(line), 4):
            assert "round_price" in shop.ask("search", query=line[start:end], mode="exact"), line[start:end]
