"""One question is enough: targets as people have them, and answers that are whole."""

import pytest

from synapses.model.errors import UserError


def test_product_code_wins_over_its_doubles_which_are_named(empty):
    lock = "class Lock:\n    def is_fresh(self):\n        return {}\n"
    empty.write({"lock.py": lock.format(42), "tests/test_lock.py": lock.format(0)})
    for tool in ("get_context", "get_impact"):
        answer = empty.answer(tool, target="Lock.is_fresh")
        assert answer.data["target"]["file"] == "lock.py"
        assert "in tests or built code: `tests/test_lock.py::Lock.is_fresh`" in answer.markdown
    empty.write({"other.py": lock.format(1)})
    with pytest.raises(UserError, match="ambiguous"):
        empty.ask("get_context", target="Lock.is_fresh")


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("GiftCart.describe", "shop/cart.py::Cart.describe"),
        ("shop/cart.py::GiftCart.add", "shop/cart.py::Cart.add"),
        ("GiftCart.total", "shop/cart.py::GiftCart.total"),
        ("/usr/src/site/shop/money.py:7", "shop/money.py::round_price"),
        ("D:\\build\\shop\\money.py::with_tax", "shop/money.py::with_tax"),
        ("/deployed/web/reports.py", "shop/web/reports.py"),
    ],
)
def test_inherited_members_and_paths_of_other_machines(shop, text, key):
    assert shop.answer("get_context", target=text).data["target"]["target"] == key


def test_a_file_name_alone_does_not_make_a_foreign_path_ours(shop):
    with pytest.raises(UserError, match="outside the project"):
        shop.ask("get_context", target="/usr/lib/site-packages/babel/money.py:3")


def test_map_prefers_a_folder(empty):
    empty.write({"app/api/a.py": "def f(): ...\n", "app/main.py": "def api(): ...\n"})
    assert "`app/api/`" in empty.ask("get_context", mode="map", target="api").splitlines()[0]


@pytest.mark.parametrize("targets", [["with_tax", "apologise"], "with_tax, apologise", "with_tax\napologise"])
def test_several_targets(shop, targets):
    answer = shop.answer("get_context", target=targets)
    assert [each["target"]["name"] for each in answer.data["answers"]] == ["with_tax", "apologise"]
    assert "def with_tax(amount):" in answer.markdown
    assert 'return "sorry"' in answer.markdown
    assert shop.ask("get_impact", target=targets).count("# Impact of") == 2
    assert all(len(shop.ask("get_impact", target=targets, token_budget=n)) <= 4 * n for n in range(1, 400, 7))


def test_one_absent_target_does_not_lose_the_others(shop):
    answer = shop.run("context", "with_tacks", "apologise").stdout
    assert "`with_tacks` was not found" in answer
    assert 'return "sorry"' in answer


def test_a_name_that_nothing_defines_is_still_looked_for(shop):
    with pytest.raises(UserError, match="It is written on 2 lines"):
        shop.ask("get_impact", target="cart_totalled")


TRACE = """Traceback (most recent call last):
  File "/usr/lib/python3.12/site-packages/flask/app.py", line 880, in dispatch
    return view()
  File "/srv/site/shop/cart.py", line 16, in total
    return with_tax(sum(self.prices))
  File "/srv/site/shop/money.py", line 7, in round_price
    raise ValueError("a price cannot be negative")
ValueError: a price cannot be negative
"""


def test_a_stack_trace_gives_the_frames_of_the_project_with_their_code(shop):
    answer = shop.answer("get_context", target=TRACE)
    assert [(frame["name"], frame["site"]) for frame in answer.data["frames"]] == [("round_price", 7), ("total", 16)]
    assert "2 frames in the project, and 1 outside it" in answer.markdown
    assert "    if amount < 0:" in answer.markdown
    assert shop.answer("get_impact", target=TRACE).data["target"]["name"] == "round_price"
    assert shop.run("context", "-", input=TRACE).stdout.strip() == answer.markdown
    assert all(len(shop.ask("get_context", target=TRACE, token_budget=n)) <= 4 * n for n in range(1, 200, 3))
    with pytest.raises(UserError, match="none is in this project"):
        shop.ask("get_context", target="\n".join(TRACE.splitlines()[:3]))


def test_path_gives_other_branches_too(empty):
    code = "def end(): ...\ndef a(): end()\ndef c(): end()\ndef b(): c()\ndef start():\n    a()\n    b()\n    end()\n"
    data = empty.write({"m.py": code}).answer("get_context", target="start", to="end").data
    routes = [[hop["name"] for hop in hops] for hops in (data["hops"], *data["other_routes"])]
    assert routes == [["start", "end"], ["start", "a", "end"], ["start", "b", "c", "end"]]
    assert empty.answer("get_context", target="b", to="end").data["other_routes"] == []


def test_impact_gives_every_call_site_with_its_code_in_tests_too(empty):
    tests = "".join(f"def test_a_long_name_that_says_much_{n}():\n    pay({n})\n    pay(-{n})\n" for n in range(60))
    empty.write({"a.py": "def pay(n):\n    pay(n - 1)\n", "tests/test_a.py": f"from a import pay\n{tests}"})
    answer = empty.ask("get_impact", target="pay")
    assert "`pay`:2 `pay(n - 1)`" in answer
    assert all(f"{3 * n + 3}: `pay({n})`\n  - {3 * n + 4}: `pay(-{n})`" in answer for n in range(60))
    assert "`tests/test_a.py` ×60" in answer


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "def pay(): ...\n", "b.py": "from a import (\n    pay,\n)\n"},
        {"a.ts": "export function pay() {}\n", "b.ts": "import {\n  pay,\n} from './a'\n"},
    ],
)
def test_an_import_is_not_a_caller(empty, files):
    answer = empty.write(files).answer("get_impact", target="pay")
    assert answer.data["proven"] == []
    assert [found["line"] for found in answer.data["imports"]] == [2]
    assert "Imported by 1 file" in answer.markdown
    assert "## Users" not in answer.markdown


def test_a_default_export_and_its_imports_are_neither_callers_nor_mentions(empty):
    empty.write({"a.ts": "const pay = () => 1\nexport default pay\n", "b.ts": "import pay from './a'\npay()\n"})
    answer = empty.answer("get_impact", target="pay")
    assert "## Callers: 1 site" in answer.markdown
    assert "Imported by 1 file" in answer.markdown
    assert "Exported at line 2" in answer.markdown
    assert "may or may not mean it" not in answer.markdown


def test_source_is_whole_before_anything_else_and_more_needs_a_budget(empty):
    body = "".join(f"    step_{n} = shared_rare_name_{n % 5}({'1, ' * 10})\n" for n in range(115))
    alike = "".join(f"def alike_{n}():\n    return shared_rare_name_{n % 5}\n" for n in range(30))
    empty.write({"a.py": f"def long():\n{body}{alike}"})
    answer = empty.answer("get_context", target="long", intent="modify")
    assert body in answer.markdown
    assert answer.markdown.count("`alike_") <= 5
    assert "packet quality" not in answer.markdown
    assert answer.data["packet_quality"] > 0
    assert empty.ask("get_context", target="long", intent="modify", token_budget=4000).count("`alike_") > 15


def test_a_chain_says_which_namesake_it_goes_through(empty):
    empty.write(
        {
            "disk.py": "def sync(): ...\ndef flush():\n    sync()\n",
            "memory.py": "def flush(): ...\n",
            "main.py": "import disk\ndef stop():\n    disk.flush()\n",
        }
    )
    assert "`sync`:1 through `disk.py` `flush`:2" in empty.ask("get_context", target="stop", token_budget=1000)


def test_outlines_keep_decorators(empty):
    empty.write({"a.py": '@app.get("/cart")\n@login_required\ndef show(): ...\n'})
    assert '- `@app.get("/cart")` `@login_required` `show()`:3' in empty.ask(
        "get_context", target="a.py", mode="outline"
    )


STORE = {
    "go.mod": "module shop\n",
    "store.go": "package shop\ntype Store interface{ Purge() }\nfunc Clean(s Store) { s.Purge() }\n",
    "disk.go": "package shop\ntype Disk struct{}\nfunc (Disk) Purge() {}\n",
    "disk_test.go": "package shop\nfunc TestPurge(t *T) { Disk{}.Purge() }\n",
}


def test_an_interfaces_method_yields_to_its_only_implementation_whose_product_callers_lead(empty):
    answer = empty.write(STORE).answer("get_impact", target="Purge")
    assert answer.data["target"]["file"] == "disk.go"
    assert answer.markdown.index("s.Purge()") < answer.markdown.index("Disk{}.Purge()")
    empty.write({"cloud.go": "package shop\ntype Cloud struct{}\nfunc (Cloud) Purge() {}\n"})
    with pytest.raises(UserError, match="ambiguous"):
        empty.ask("get_impact", target="Purge")


def test_a_namesake_of_something_inside_a_function_is_not_its_caller(empty):
    storage = "export function makeStorage() { return { dropItem() {} } }\n"
    empty.write({"storage.ts": storage, "list.ts": "export function clear(list: any) { list.dropItem() }\n"})
    assert "Possible" not in empty.ask("get_impact", target="makeStorage")


def test_an_inherited_member_wins_over_a_generated_copy(empty):
    models = "class Base:\n    email: str\nclass NewUser(Base):\n    password: str\n"
    empty.write({"models.py": models, "client.gen.ts": "// @generated\nexport type NewUser = { email: string }\n"})
    answer = empty.answer("get_context", target="NewUser.email")
    assert "`models.py` `Base.email`" in answer.markdown and "client.gen.ts" in answer.markdown


@pytest.mark.parametrize(
    "text", ["shop/cart.py Cart.total", "`shop/cart.py` `Cart.total`:13-16", "cart.py Cart.total:14"]
)
def test_a_definition_can_be_named_as_answers_print_it(shop, text):
    assert shop.answer("get_impact", target=text).data["target"]["target"] == "shop/cart.py::Cart.total"


def test_locals_of_the_same_name_neither_make_a_target_ambiguous_nor_crowd_its_answer(empty):
    page = "export function Page() {\n  const [rows, setRows] = useState();\n  setRows([]);\n}\n"
    form = "export function Form() {\n  const setRows = () => 1;\n  return setRows();\n}\n"
    empty.write({"rows.js": "export function setRows() {}\n", "page.js": page, "form.js": form})
    answer = empty.ask("get_impact", target="setRows")
    assert answer.startswith("# Impact of `rows.js`") and "`Form.setRows`" in answer
    assert "As a plain word (2): `page.js` 2, 3" in answer


def test_guesses_about_a_members_callers_are_not_given_as_the_classs(shop):
    assert "## Possible callers of its members (matched by name only)" in shop.ask("get_impact", target="EmptyCart")


@pytest.mark.parametrize(
    ("path", "files"),
    [
        ("**/*.{ts,tsx}", {"web/a.ts", "web/b.tsx", "web/old/c.ts"}),
        ("web, api", {"web/a.ts", "web/b.tsx", "web/old/c.ts", "api/d.py"}),
        ("{web,api},!old,!*.{tsx,jsx}", {"web/a.ts", "api/d.py"}),
        ("a,b", {"a,b/e.py"}),
    ],
)
def test_a_search_takes_several_paths(empty, path, files):
    empty.write(dict.fromkeys(["web/a.ts", "web/b.tsx", "web/old/c.ts", "api/d.py", "a,b/e.py"], "needle()\n"))
    assert {
        each["file"] for each in empty.answer("search", query="needle", mode="exact", path=path).data["matches"]
    } == files
    with pytest.raises(UserError, match="matches the path 'wbe'"):
        empty.ask("search", query="needle", mode="exact", path="api,wbe")


def test_a_placeholder_or_a_routes_handler_is_not_hidden_as_a_secret(empty):
    lines = ['post "/hook/:secret" => "hooks#run"', 'run = {"api_key": "#{user.key}"}', 'run = {"api_key": "hunter2"}']
    answer = empty.write({"a.rb": "\n".join(lines)}).ask("search", query="run", mode="exact")
    assert lines[0] in answer and lines[1] in answer and "hunter2" not in answer
