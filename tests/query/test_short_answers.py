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
