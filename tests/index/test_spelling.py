"""Git, the disk and a client may each spell a name in its own way."""

import unicodedata

import pytest

from support.servers import Editor
from support.snapshot import callers
from synapses.model.errors import UserError
from synapses.project.roots import choose_root

CART = "def total(items):\n    return 0\n"
PAY = "from Shop.Cart import total\n\n\ndef pay():\n    return total([])\n"
DECOMPOSED = unicodedata.normalize("NFD", "café.ts")


@pytest.fixture
def renamed(project):
    """As on Windows and macOS, git does not notice that only the case has changed."""
    project.git("config", "core.ignorecase", "true")
    project.write({"shop/cart.py": CART, "pay.py": PAY}).commit()
    (project.root / "shop/cart.py").rename(project.root / "shop/Cart.py")
    (project.root / "shop").rename(project.root / "Shop")
    assert project.git("ls-files", "--cached", "--others").split() == ["pay.py", "shop/cart.py"]
    return project


def test_a_file_that_git_spells_in_another_case_keeps_its_edges_and_hovers(renamed):
    with renamed.workspace.reading() as graph:
        assert (list(graph.files), callers(graph, "total")) == (["Shop/Cart.py", "pay.py"], ["pay"])
    editor = Editor(renamed.root)
    try:
        assert "pay" in editor.hover(renamed.root / "Shop/Cart.py", 0, 5)["contents"]["value"]
    finally:
        editor.kill()


def test_it_is_compared_with_what_git_has_under_the_other_name(renamed):
    assert renamed.run("validate").returncode == 0
    done = renamed.write({"Shop/Cart.py": CART.replace("items", "items, tax")}).run("validate")
    assert (done.returncode, "pay.py:5" in done.stdout) == (1, True)


def test_an_import_finds_a_decomposed_name_where_the_file_system_does(project):
    project.write({DECOMPOSED: "export function brew() {}\n"}).commit()
    name = "café.ts" if (project.root / "café.ts").exists() else DECOMPOSED
    project.write({"order.ts": f"import {{ brew }} from './{name[:-3]}';\nfunction order() {{ brew(); }}\n"})
    index = project.workspace.index
    with index.reading() as graph:
        assert (list(graph.files), callers(graph, "brew")) == ([name, "order.ts"], ["order"])
    assert (index.path_for(project.root / DECOMPOSED), index.locate(name).name) == (name, DECOMPOSED)
    assert "brew" in project.run("context", "café.ts").stdout


def test_a_projects_path_may_be_in_another_case_unless_that_is_another_folder(project):
    other = project.root.with_name("SHOP")
    assert choose_root([project.root], str(other / "cart.py")) == project.root
    if not other.exists():
        other.mkdir()
        with pytest.raises(UserError, match="in no open project"):
            choose_root([project.root], str(other))
