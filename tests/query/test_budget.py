"""No answer exceeds its budget, and what is left out is counted."""

import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from synapses.model.errors import UserError
from synapses.render.text import Page, code, escape

CALLERS = 40
INTENTS = ["modify", "debug", "review", "add", "plan", "understand"]
QUICK = settings(max_examples=150, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))


@pytest.fixture(scope="module")
def crowded(shared_shop):
    long_body = "".join(f"    step_{number} = 'é' * {number}\n" for number in range(300))
    files = {
        "busy/hub.py": f"def hub(value):\n{long_body}    return '{'x' * 400}'\n",
        "busy/gone.py": "def gone(): pass\n",
    }
    for file in range(8):
        callers = "".join(f"def caller_{file}_{number}():\n    return hub({number}), gone()\n" for number in range(5))
        files[f"busy/{'deep/' * file}users_{file}.py"] = (
            f"from busy.hub import hub\nfrom busy.gone import gone\n{callers}"
        )
    return shared_shop.write(files).commit().write({"busy/gone.py": None})


TARGETS = st.sampled_from(["busy/hub.py::hub", "Cart", "Cart.total", "TAX_RATE", "shop/cart.py", "busy", "."])
QUESTIONS = st.one_of(
    st.tuples(st.just("get_context"), st.fixed_dictionaries({"target": TARGETS, "intent": st.sampled_from(INTENTS)})),
    st.tuples(
        st.just("get_context"), st.fixed_dictionaries({"target": TARGETS, "mode": st.sampled_from(["outline", "map"])})
    ),
    st.tuples(st.just("get_context"), st.fixed_dictionaries({"target": TARGETS, "to": TARGETS})),
    st.tuples(st.just("get_impact"), st.fixed_dictionaries({"target": TARGETS})),
)


@settings(QUICK, max_examples=400)
@given(QUESTIONS, st.integers(1, 150) | st.integers(1, 5000))
def test_no_answer_exceeds_its_budget(crowded, question, budget):
    tool, arguments = question
    answer = crowded.ask(tool, **arguments, token_budget=budget)
    assert 0 < len(answer) <= 4 * budget
    assert len(re.findall(r"^```", answer, re.MULTILINE)) % 2 == 0


@settings(QUICK, max_examples=8)
@given(st.integers(1, 3000))
def test_nor_does_the_impact_of_a_diff(crowded, budget):
    assert len(crowded.ask("get_impact", diff="HEAD", token_budget=budget)) <= 4 * budget


@QUICK
@given(st.sampled_from(INTENTS), st.integers(60, 3000))
def test_context_counts_the_callers_and_lines_that_it_leaves_out(crowded, intent, budget):
    answer = crowded.ask("get_context", target="busy/hub.py::hub", intent=intent, token_budget=budget)
    assert sites_accounted_for(answer) == CALLERS
    if "the source" not in answer:
        lines = re.search(r"```python\n(.*?)\n```", answer, re.DOTALL)[1].count("\n") + 1
        assert lines + number(r"(\d+) left out", answer) == 302


@QUICK
@given(st.integers(100, 3000))
def test_impact_counts_what_it_leaves_out(crowded, budget):
    answer = crowded.ask("get_impact", target="busy/hub.py::hub", token_budget=budget)
    assert sites_accounted_for(answer) == CALLERS


@QUICK
@given(st.lists(st.text("ab", min_size=1, max_size=30), max_size=20), st.integers(0, 300))
def test_a_section_counts_the_lines_that_it_leaves_out(lines, characters):
    page = Page(characters)
    left_out = page.add_section("T", lines)
    assert len(page.text()) <= characters
    assert len(re.findall(r"^[ab]+$", page.text(), re.MULTILINE)) + left_out == len(lines)


@pytest.mark.parametrize("budget", [0, -5, 10**9])
def test_a_budget_out_of_range_is_refused(crowded, budget):
    with pytest.raises(UserError, match="token_budget"):
        crowded.ask("get_context", target="Cart", token_budget=budget)


def test_text_stays_text():
    assert escape("# <img> [a](b) *x* __init__ a_b\n&lt;") == r"\# \<img\> \[a\](b) \*x\* \_\_init\_\_ a_b \&lt;"
    assert code("a `b`\nc") == "`` a `b` c ``"


def sites_accounted_for(answer):
    """Listed with their code, listed by number, or counted."""
    section = "".join(re.findall(r"^## Callers.*?(?=^## |\Z)", answer, re.DOTALL | re.MULTILINE))
    numbers = ", ".join(re.findall(r"lines? ([\d, ]+)$", section, re.MULTILINE))
    listed = len(re.findall(r"`caller_\d_\d`:|^  - \d+:", section, re.MULTILINE)) + len(re.findall(r"\d+", numbers))
    return listed + number(r"Left out: (\d+) more", section) + number(r"Left out: (\d+) site", answer)


def number(pattern, text):
    match = re.search(pattern, text)
    return int(match[1]) if match else 0
