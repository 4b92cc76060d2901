from textwrap import dedent

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from synapses.query.search.report_text import report_in

CHAT = "I tried this on the latest version and I think it is wrong, please see below."


def hits(project, report, **arguments):
    found = project.answer("search", query=dedent(report), **arguments).data["hits"]
    return {hit["qualified_name"]: hit["reason"] for hit in found}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_report_is_taken_apart(newline):
    text = """
        Totals are off by a cent
        <!-- Please describe
        your problem -->
        ### Steps to reproduce
        It happens with gift carts.
        ```py
        rate = 0.2
        ```
        >>> Cart().total()
            3.01
        Traceback (most recent call last):
          File "cart.py", line 3, in total
            return with_tax(prices)
        ValueError: a price cannot be negative
        | numpy | 1.26.4 |
        Python version: 3.11.2
        2024-05-01 10:00:00 INFO started the invoice worker
        """
    report = report_in(dedent(text).replace("\n", newline))
    assert report.title == "Totals are off by a cent"
    assert " ".join(report.prose.split()) == "It happens with gift carts. ValueError: a price cannot be negative"
    assert report.snippets == [("py", "rate = 0.2"), ("", "Cart().total()")]
    assert report.output.split() == ["3.01", "return", "with_tax(prices)"]
    assert report.errors == ["a price cannot be negative"]
    assert [frame.name for frame in report.frames] == ["total"]


@pytest.mark.parametrize("text", ["Cart.total", "where is the total\nof a cart", "fix(cart): round the total " * 4])
def test_a_question_is_no_report(text):
    assert report_in(text) is None


def test_a_trace_from_another_machine_leads_to_its_frames(shop):
    trace = """
        File "/srv/app/shop/web/checkout.py", line 7, in checkout
        File "/srv/app/shop/money.py", line 7, in round_price
        """
    assert list(hits(shop, trace).items())[:2] == [("round_price", "in the trace"), ("checkout", "in the trace")]
    assert '7: `raise ValueError("a price cannot be negative")`' in shop.ask("search", query=trace)


def test_an_error_leads_to_where_it_is_raised(shop):
    found = hits(shop, f"Help\n{CHAT}\nValueError: a price cannot be negative: '-3'")
    assert next(iter(found.items())) == ("round_price", "error text")


def test_the_fault_may_lie_below_what_is_named(shop):
    report = f"`handle_request` is off\n{CHAT}"
    assert hits(shop, report)["handle_request"] == "named"
    assert "`checkout`:5 (reached from `handle_request`)" in shop.ask("search", query=report)


def test_the_title_counts_most(empty):
    empty.write({"a.py": "def first():\n    'refund'\n\n\ndef second():\n    'invoice'\n\n\nx = y = z = 1\n"})
    assert next(iter(hits(empty, f"The invoice\n{CHAT} A refund."))) == "second"
    assert next(iter(hits(empty, f"The refund\n{CHAT} An invoice."))) == "first"


@pytest.mark.parametrize("used", ["Oven", "Kiln"])
@pytest.mark.parametrize(
    ("extension", "definition", "snippet"),
    [
        ("py", "class {0}:\n    def heat(self):\n        pass\n", "from {0} import {0}\nit = {0}()\nit.heat()"),
        ("ts", "export class {0} {{\n  heat() {{}}\n}}\n", "import {{ {0} }} from './{0}'\nnew {0}().heat()"),
    ],
)
def test_a_snippet_is_resolved_and_leaves_no_trace(empty, extension, definition, snippet, used):
    empty.write({f"{name}.{extension}": definition.format(name) for name in ("Oven", "Kiln")})
    found = hits(empty, f"Too cold\n{CHAT}\n```\n{snippet.format(used)}\n```")
    assert [name for name, reason in found.items() if reason == "named" and "heat" in name] == [f"{used}.heat"]
    with empty.workspace.reading() as graph:
        assert len(graph.files) == 2


def test_a_test_points_at_the_code_that_it_tests(empty):
    code = "def convert():\n    return 'currency'\n"
    empty.write({"a.py": code, "rates.py": code, "tests/test_rates.py": "def test_it():\n    'currency of zimbabwe'\n"})
    found = empty.answer("search", query=f"The currency of Zimbabwe\n{CHAT}").data["hits"]
    assert [hit["file"] for hit in found if hit["kind"] == "function"][:2] == ["rates.py", "a.py"]


def test_filters_hold_for_a_report(shop):
    report = f"The total of a cart\n{CHAT}"
    assert set(hits(shop, report, kind="class")) == {"Cart", "GiftCart", "EmptyCart"}
    assert next(iter(hits(shop, report, path="tests"))) == "test_total"


def test_a_report_sees_unsaved_text(own_shop):
    own_shop.workspace.index.set_buffer("shop/web/reports.py", "def weekly_digest():\n    return 'zebra crossing'\n")
    assert next(iter(hits(own_shop, f"No zebra\n{CHAT}\n```\nCart().add(1)\n```"))) == "weekly_digest"
    assert "count_events" not in hits(own_shop, f"No events are counted\n{CHAT}")


PIECES = ["```", "```py", "```json", ">>> Cart(", "<!--", "-->", 'File "cart.py", line 999, in total', "cart.py#L999"]
PIECES += ["KeyError: '", "    def f(:", "total", "\0", "NEAR(", CHAT]


@settings(max_examples=40, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(PIECES) | st.text(), min_size=3))
def test_any_text_is_a_report(shop, lines):
    assert 0 < len(shop.ask("search", query="\n".join([*lines, CHAT]))) < 8000
