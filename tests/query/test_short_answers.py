"""A default answer gives what was asked for, and a few lines for the rest."""

COMMENT = "".join(f"// documented at length, line {number}\n" for number in range(30))
STORE = f"""package shop

type Store interface {{ Save(name string) error }}

type Disk struct{{}}

func (d *Disk) Save(name string) error {{ return nil }}

{COMMENT}func Keep(store Store, name string) error {{
	if name == "" {{
		panic("nameless order")
	}}
	return store.Save(name)
}}
"""


def test_a_long_comment_is_cut_only_for_reading(empty):
    empty.write({"go.mod": "module shop\n", "store.go": STORE})
    answer = empty.ask("get_context", target="Keep")
    assert "line 2\n…\nfunc Keep(" in answer
    assert "all of it is on lines 9-38" in answer
    assert "return store.Save(name)" in answer
    for arguments in ({"intent": "modify"}, {"token_budget": 2000}, {"target": "store.go:20"}):
        assert COMMENT in empty.ask("get_context", **{"target": "Keep"} | arguments)


def test_a_call_through_an_interface_names_where_it_ends_up(empty):
    empty.write({"go.mod": "module shop\n", "store.go": STORE})
    assert "## Implementations of those\n- `store.go` `Disk.Save`:7" in empty.ask("get_context", target="Keep")


def test_a_hit_shows_the_condition_that_its_line_is_under(empty):
    empty.write({"go.mod": "module shop\n", "store.go": STORE})
    assert '40: `if name == "" {`\n   41: `panic("nameless order")`' in empty.ask("search", query="nameless order")


def test_a_crowd_of_tests_is_counted_for_reading_and_listed_for_a_change(empty):
    tests = "from a import f\n" + "".join(f"def test_{number}():\n    f()\n" for number in range(9))
    empty.write({"a.py": "def f(): ...\ndef g():\n    f()\n", "tests/test_a.py": tests})
    answer = empty.ask("get_context", target="f")
    assert "## Callers: 1 site outside tests" in answer
    assert "## In tests: 9 sites\n- `tests/test_a.py`" in answer
    assert "## Callers: 10 sites" in empty.ask("get_context", target="f", intent="modify")


def test_the_signatures_of_overloads_are_the_definition(empty):
    code = "export function pick(a: string): void\nexport function pick<T>(a: T[]): void\n"
    empty.write({"a.ts": code + "export function pick(a: unknown) {}\n", "b.md": "function pick(a)\n"})
    mentions = empty.answer("get_impact", target="pick").data["mentions"]
    assert mentions["definitions"] == 3
    assert [each["file"] for each in mentions["others"]] == ["b.md"]


def test_a_long_chain_of_guesses_is_no_path(empty):
    steps = "".join(f"class C{n}:\n    def step_{n}(self, x):\n        x.step_{n + 1}(x)\n" for n in range(6))
    empty.write({"a.py": steps})
    assert len(empty.answer("get_context", target="step_0", to="step_3").data["hops"]) == 4
    assert "No path was found" in empty.ask("get_context", target="step_0", to="step_5")


def test_a_budget_for_several_targets_is_only_a_ceiling(shop):
    asked = {"target": ["checkout", "with_tax"]}
    assert shop.ask("get_context", **asked, token_budget=5000) == shop.ask("get_context", **asked)


def test_the_value_of_a_constant_comes_with_the_code_that_names_it(shop):
    assert "`TAX_RATE = 0.2`:1" in shop.ask("get_context", target="with_tax")
    assert "`TAX_RATE = 0.2`:1" in shop.ask("search", query="with_tax")


def test_a_path_through_another_type_or_a_module_is_no_possible_use(empty):
    code = "pub struct P { pub pager: u8 }\nimpl P { pub fn new() {} }\nfn f() { g(Vec::new); other::pager::get(); }\n"
    empty.write({"Cargo.toml": '[package]\nname = "p"\n', "src/lib.rs": code})
    for target in ("P::new", "P.pager"):
        assert empty.answer("get_impact", target=target).data["possible"] == []


def test_a_terminals_escapes_in_a_line_are_not_passed_on(empty):
    empty.write({"a.py": "def pay_now(): ...\n", "out.ansi": "\x1b[31m a.pay_now() \x1b[0m\n"})
    answer = empty.ask("get_impact", target="pay_now")
    assert "a.pay_now()" in answer
    assert "\x1b" not in answer
