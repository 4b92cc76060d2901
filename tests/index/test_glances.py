from pathlib import Path

import pytest

from synapses.index.cache import database_path
from synapses.index.index import Index
from synapses.model.errors import IndexBusy

FILES = {"prices.py": "def price(): ...\n", "cart.py": "from prices import price\ndef total():\n    price()\n"}
RENAMED = FILES["cart.py"].replace("total", "subtotal")


def glance_at_callers(index, path="prices.py"):
    with index.glancing(path) as (graph, is_current):
        [price] = graph.nodes_named("price")
        callers = [graph.node(edge.source).name for edge in graph.incoming(price.id) if edge.kind.runs_target]
        return callers, is_current


def take_a_turn(index):
    with index.reading():
        pass


@pytest.fixture
def index(project):
    index = project.write(FILES).workspace.index
    index.allow_glances()
    take_a_turn(index)
    return index


def test_a_glance_in_the_middle_of_an_update_sees_the_state_before_it(project):
    seen = {}

    def look(stage, done, total):
        if index.last_update.parsed:
            seen[stage] = glance_at_callers(index)

    index = Index(project.write(FILES).root, progress=look)
    index.allow_glances()
    take_a_turn(index)
    project.write({"cart.py": RENAMED})
    index.notice_disk_change()
    take_a_turn(index)
    assert seen == {"Parsing": (["total"], False), "Resolving": (["total"], False)}
    assert glance_at_callers(index) == (["subtotal"], True)
    index.close()


def test_a_glance_says_when_it_lacks_an_edit_and_refuses_the_edited_file(index):
    index.set_buffer("cart.py", RENAMED)
    assert glance_at_callers(index) == (["total"], False)
    with pytest.raises(IndexBusy):
        glance_at_callers(index, "cart.py")
    take_a_turn(index)
    assert glance_at_callers(index, "cart.py") == (["subtotal"], True)
    index.drop_buffer("cart.py")
    with pytest.raises(IndexBusy):
        glance_at_callers(index, "cart.py")


def test_a_glance_never_gives_newer_text_for_older_positions(project, index):
    project.write({"cart.py": "moved = 1\n"})
    with index.glancing("prices.py") as (graph, _):
        assert graph.lines("cart.py")[2] == ""
    project.write(FILES)
    with index.glancing("prices.py") as (graph, _):
        assert graph.lines("cart.py")[2] == "    price()"


def test_a_glance_never_mixes_in_what_another_process_stored(project, index):
    project.write({"cart.py": RENAMED}).run("index", check=True)
    with pytest.raises(IndexBusy):
        glance_at_callers(index)
    take_a_turn(index)
    assert glance_at_callers(index) == (["subtotal"], True)


def test_glances_go_on_after_a_rebuild(project, index):
    index.rebuild()
    with pytest.raises(IndexBusy):
        glance_at_callers(index)
    project.write({"cart.py": RENAMED})
    take_a_turn(index)
    assert glance_at_callers(index) == (["subtotal"], True)


def test_the_log_of_the_database_does_not_grow_with_each_update(project, index):
    log, sizes = Path(f"{database_path(project.root)}-wal"), []
    for number in range(12):
        project.write({"cart.py": FILES["cart.py"].replace("total", f"total{number}")})
        index.notice_disk_change()
        take_a_turn(index)
        sizes.append(log.stat().st_size)
    assert sizes[-1] == sizes[5]
