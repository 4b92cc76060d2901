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


def function(name, *lines):
    return f"def {name}():\n" + "".join(f"    {line}\n" for line in lines) + "\n\n"


@pytest.fixture
def crowd(empty):
    """In a project of two functions no word is rare."""
    return empty.write({"crowd.py": "".join(function(f"other{n}", f"return {n}") for n in range(40))})


@pytest.mark.parametrize("prefix", ["lexer: ", "fix(lexer): ", "feat(lexer)!: "])
def test_a_prefix_names_the_part_of_the_project(crowd, prefix):
    crowd.write(
        {
            "output/a.py": function("write", "return 'a comma for the lexer'"),
            "lexer/a.py": function("read", "return 'comma'"),
        }
    )
    assert names(crowd, f"{prefix}accept a trailing comma")[0] == "read"


def test_the_sort_of_change_is_not_searched_for(crowd):
    crowd.write({"perf.py": function("perf_counter", "pass"), "z.py": function("read", "return 'comma'")})
    assert names(crowd, "perf: skip each comma") == ["read"]
    assert names(crowd, "perf:") != []


def test_a_sentence_favours_the_function_that_does_more(crowd):
    crowd.write({"a.py": function("brief", "'refund'") + function("busy", "'refund'", *["x = 1"] * 20)})
    assert names(crowd, "a refund goes missing sometimes") == ["busy", "brief"]


def test_a_sentence_finds_the_setting_that_it_names(crowd):
    users = "".join(function(f"step{n}", "print(SESSION_COOKIE_AGE)", *["print(1)"] * 5) for n in range(12))
    crowd.write({"a.py": f"SESSION_COOKIE_AGE = 3\n\n\n{users}"})
    assert names(crowd, "the age of the session cookie")[0] == "SESSION_COOKIE_AGE"


def test_a_name_written_in_a_sentence_beats_its_other_forms(crowd):
    crowd.write({"a.py": function("loadUser", "pass") + function("load_user", "pass")})
    assert names(crowd, "crash in load_user after a restart") == ["load_user", "loadUser"]


@pytest.mark.parametrize("unsaved", [False, True])
def test_words_near_each_other_beat_the_same_words_apart(crowd, unsaved):
    text = function("apart", "'stale aa bb cc dd ee lock'") + function("close", "'aa bb cc dd lock ee stale'")
    crowd.write({"a.py": "" if unsaved else text})
    if unsaved:
        crowd.workspace.index.set_buffer("a.py", text)
    assert names(crowd, "stale lock") == ["close", "apart"]


def test_what_the_best_hit_calls_beats_its_like(crowd):
    helpers = function("first", "'invoice'") + function("second", "'invoice'")
    crowd.write({"a.py": helpers + function("print_overdue_invoice", "second()")})
    assert names(crowd, "overdue invoice") == ["print_overdue_invoice", "second", "first"]


def test_a_method_gains_from_what_its_class_says(crowd):
    text = "class {}:\n    '{}'\n\n    def flush(self):\n        pass\n\n\n"
    crowd.write({"a.py": text.format("First", "Keeps pictures.") + text.format("Second", "Keeps receipts.")})
    found = names(crowd, "receipts are lost on flush")
    assert found.index("Second.flush") < found.index("First.flush")


def test_filters(shop):
    assert names(shop, "total", path="tests", kind="function") == ["test_total"]
    assert names(shop, "totalled", path="**/rep*.py") == ["count_events"]
    assert set(names(shop, "cart", kind="class", language="Python")) == {"Cart", "GiftCart", "EmptyCart"}


@pytest.mark.parametrize("mode", ["hybrid", "exact"])
def test_a_negated_path_leaves_out_what_the_pattern_matches(empty, mode):
    empty.write(
        {f"{place}/a.py": function(place.replace("/", "_"), "'needle'") for place in ("src", "src/tests", "tests")}
    )
    for path in ("!tests/", "!tests", "!tests/**", "!**/tests/*.py", "!tests\\"):
        assert names(empty, "needle", mode=mode, path=path) == ["src"]
    assert names(empty, "needle", mode=mode, path="!src/") == ["tests"]
    assert len(names(empty, "needle", mode=mode, path="!vendor/")) == 3
    with pytest.raises(UserError, match="No indexed file"):
        names(empty, "needle", mode=mode, path="!*.py")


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
    assert "Left out: at least" in shop.ask("search", query="with_tax", limit=1)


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
            return {row[0]: row[1] for row in graph.derived(TextIndex).best(["price", "rounding", "tax"], 50)}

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


@pytest.mark.parametrize("unsaved", [False, True])
def test_a_synonym_finds_a_name(crowd, unsaved):
    text = function("remove", "pass") + function("bulk_create", "pass") + function("bulk_update", "pass")
    crowd.write({"a.py": "" if unsaved else text})
    if unsaved:
        crowd.workspace.index.set_buffer("a.py", text)
    assert "(function; has remove for delete)" in crowd.ask("search", query="delete")
    assert names(crowd, "bulk insert")[0] == "bulk_create"


def test_a_docstring_that_says_just_that_comes_first(crowd):
    words = "'retry the upload after a timeout'"
    busy = function("worker", "log('retry')", "log('the upload is late')", "log('timeout')", *["log(1)"] * 10)
    crowd.write(
        {
            "a.py": busy + function("again", '"""Retries an upload after a timeout."""'),
            "tests/conftest.py": function("upload_timeout", words),
            "tests/test_a.py": function("test_retry_upload_after_timeout", words),
        }
    )
    assert names(crowd, "retry an upload after a timeout")[0] == "again"


def test_only_a_clear_leader_comes_with_its_source(shop):
    for query in ("round_price", "rounding to cents"):
        assert "Source of 1:\n```python\ndef round_price(amount):" in shop.ask("search", query=query)
    assert "Source of" not in shop.ask("search", query="total")
