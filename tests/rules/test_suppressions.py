import pytest

BAN = {"forbidden_edge": {"from_file_pattern": "app/web/**", "to_file_pattern": "app/db/**"}}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_one_of_two_imports_in_a_function_is_suppressed(shop, encoding):
    text = "def f():\r\n    import app.db.store  # synapses: ignore[r] legacy\r\n    from app.db.store import save\r\n"
    shop.write({"app/web/x.py": text.encode(encoding)})
    shop.rules(BAN)
    assert (shop.sites(), shop.notices()) == (["app/web/x.py:3"], [])


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        ("x.py", "# synapses: ignore[r] why\n# more\nfrom app.db import (\n    store,\n)\nimport app.db.store\n", [6]),
        ("x.py", "import app.db.store\nimport app.db\n# synapses: ignore-file[r]\n", []),
        ("x.py", 'import app.db.store; s = "# synapses: ignore[r]"\n', [1]),
        ("x.py", "import app.db.store  # synapses: ignore[other]\n", [1]),
        ("x.ts", "// synapses: ignore[r]\nimport {\n  a,\n} from '../db/a';\nimport '../db/a';\n", [5]),
    ],
)
def test_what_a_comment_covers(shop, name, text, left):
    shop.write({f"app/web/{name}": text, "app/db/a.ts": "export const a = 1;\n"})
    shop.rules(BAN)
    assert sorted({violation.line for violation in shop.report().violations}) == left


def test_suppressing_one_link_breaks_the_cycle(shop):
    shop.write({"p/a.py": "import p.b\n", "p/b.py": "import p.a  # synapses: ignore[r]\n"})
    shop.rules({"acyclic": "p/*"})
    assert (shop.sites(), shop.notices()) == ([], [])


def test_the_quick_fix_clears_the_violation_in_the_buffer(shop):
    lines = ["def f():\n", "    import os, \\\n", "        app.db.store\n"]
    shop.write({"app/web/x.py": "".join(lines)})
    shop.rules(BAN)
    workspace = shop.project.workspace
    with workspace.reading() as graph:
        line, text = workspace.rules.suppression_edit(graph, shop.report().violations[0], "two\nlines")
    assert (line, text) == (2, "    # synapses: ignore[r] two lines\n")
    workspace.index.set_buffer("app/web/x.py", "".join([*lines[: line - 1], text, *lines[line - 1 :]]))
    assert shop.sites() == []
    workspace.index.drop_buffer("app/web/x.py")
    assert shop.sites() == ["app/web/x.py:3"]
