import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from synapses.extract.search_terms import terms
from synapses.model.errors import UserError
from synapses.query.text_index import TextIndex


def names(project, query, **arguments):
    return [hit["qualified_name"] for hit in project.answer("search", query=query, **arguments).data["hits"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("getForm", "get form getform_"),
        ("__get_form__", "get form getform_"),
        ("parseHTTPHeader2", "parse http header2 parsehttpheader2_"),
        ("userIDs", "user ids userids_"),
        ("return the self", ""),
        ("Größe—ok", "grösse ok"),
        ("计算总价", "计算 算总 总价"),
    ],
)
def test_terms(text, expected):
    assert terms(text).strip() == expected


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("Cart", "Cart"),
        ("GiftCart.total", "GiftCart.total"),
        ("total", "Cart.total"),
        ("send http request", "sendHTTPRequest"),
        ("rounding to cents", "round_price"),
        ("a price cannot be negative", "round_price"),
        ("apolog", "apologise"),
    ],
)
def test_the_best_hit_comes_first(shop, query, first):
    assert names(shop, query)[0] == first


def test_a_hit_shows_why_it_matched(shop):
    answer = shop.ask("search", query="negative prices")
    assert "`shop/money.py` `round_price(amount)`:4 (function; has negative, prices)" in answer
    assert '7: `raise ValueError("a price cannot be negative")`' in answer


def test_tests_rank_below_the_code(empty):
    body = "def {}():\n    return 'refund the customer'\n"
    empty.write({"tests/test_a.py": body.format("test_it"), "z.py": body.format("pay_back")})
    assert names(empty, "refund customer") == ["pay_back", "test_it"]


def test_filters(shop):
    assert names(shop, "total", path="tests", kind="function") == ["test_total"]
    assert names(shop, "totalled", path="**/rep*.py") == ["count_events"]
    assert set(names(shop, "cart", kind="class", language="Python")) == {"Cart", "GiftCart", "EmptyCart"}


@pytest.mark.parametrize(
    "arguments", [{"path": "nowhere"}, {"path": "../x"}, {"kind": "gadget"}, {"language": "cobol"}, {"limit": 0}]
)
def test_a_filter_that_cannot_match_is_refused(shop, arguments):
    with pytest.raises(UserError):
        shop.ask("search", query="total", **arguments)


def test_exact_finds_literal_text(shop):
    assert names(shop, '"cart_totalled"', mode="exact") == ["Cart.total", "count_events"]
    assert names(shop, "rt_totall", mode="exact") == ["Cart.total", "count_events"]
    assert names(shop, "< 0", mode="exact") == ["round_price"]
    assert names(shop, "with_tax", mode="exact") == ["with_tax", "shop/cart.py", "Cart.total"]
    assert names(shop, "negative price", mode="exact") == []


def test_what_is_past_the_limit_is_counted(shop):
    assert "Left out: at least 2 more" in shop.ask("search", query="with_tax", mode="exact", limit=1)


def test_semantic_says_how_to_switch_the_brain_on(shop):
    with pytest.raises(UserError, match="brain"):
        shop.ask("search", query="money", mode="semantic")


@pytest.mark.parametrize("mode", ["hybrid", "exact"])
def test_unsaved_edits_are_seen(own_shop, mode):
    index = own_shop.workspace.index
    index.set_buffer("shop/web/reports.py", "def weekly_digest():\n    return 'zebra crossing'\n")
    assert names(own_shop, "zebra", mode=mode) == ["weekly_digest"]
    assert "count_events" not in names(own_shop, "cart_totalled", mode=mode)
    index.drop_buffer("shop/web/reports.py")
    assert names(own_shop, "zebra", mode=mode) == []


def test_unsaved_text_scores_as_saved_text_does(own_shop):
    def scores():
        with own_shop.workspace.reading() as graph:
            return graph.derived(TextIndex).best(["price", "rounding", "tax"], 50)

    saved = scores()
    own_shop.workspace.index.set_buffer("shop/money.py", (own_shop.root / "shop/money.py").read_text() + "\n")
    assert scores() == pytest.approx(saved)


@settings(max_examples=60, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.sampled_from(['"', "*", "(", "NEAR", "OR", "name:", "-", "cart", "\\", "%", "\0", "\n"]) | st.text()),
    st.sampled_from(["hybrid", "exact", "fulltext"]),
)
def test_any_text_is_a_query(shop, parts, mode):
    assert 0 < len(shop.ask("search", query=" ".join(parts), mode=mode)) < 8000
