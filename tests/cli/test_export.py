import io
import json
import shutil
import subprocess

import networkx
import pytest

from support.project import SYNAPSES, Project

FILES = {
    "app/db/query.py": """
        class QuerySet:
            def filter(self):
                return self

        def load():
            return 1

        def load():
            return 2
        """,
    "app/admin.py": """
        from app.db.query import QuerySet

        def make():
            return 1

        def keep(value):
            pass

        def listing(rows: QuerySet, anything):
            rows.filter()
            rows.filter()
            anything.filter()
            keep(make())
        """,
    'odd "<b>" & é.py': "def ünï():\n    ünï()\n",
}


@pytest.fixture
def shop(project):
    return project.write(FILES)


def exported(project, *options):
    done = project.run("export", *options, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_jsonl_rows(shop):
    rows = [json.loads(line) for line in exported(shop, "--format", "jsonl").splitlines()]
    nodes = {row["id"]: row for row in rows if row["type"] == "node"}
    edges = [tuple(row.values())[1:] for row in rows if row["type"] == "edge"]
    assert len(nodes) + len(edges) == len(rows)
    method, listing = "app/db/query.py::QuerySet.filter", "app/admin.py::listing"
    assert nodes[method] == {
        "type": "node",
        "id": method,
        "kind": "method",
        "name": "filter",
        "qualified_name": "QuerySet.filter",
        "file": "app/db/query.py",
        "line": 2,
        "end_line": 3,
        "language": "python",
        "exported": True,
    }
    assert (nodes["app/db/"]["kind"], nodes["app/admin.py"]["line"]) == ("package", 1)
    assert nodes["app/db/query.py::load#2"]["line"] == 8
    assert [edge for edge in edges if edge[0] == "CALLS" and edge[2] == method] == [
        ("CALLS", listing, method, "app/admin.py", 10, "resolved"),
        ("CALLS", listing, method, "app/admin.py", 11, "resolved"),
        ("CALLS", listing, method, "app/admin.py", 12, "possible"),
    ]
    assert {edge[:3] for edge in edges} >= {
        ("CONTAINS", "app/", "app/db/"),
        ("CONTAINS", "app/db/", "app/db/query.py"),
        ("CONTAINS", "app/db/query.py::QuerySet", method),
        ("IMPORTS", "app/admin.py", "app/db/query.py"),
        ("DATA_FLOWS", "app/admin.py::make", "app/admin.py::keep"),
    }
    assert all(edge[1] in nodes and edge[2] in nodes for edge in edges)


def test_the_same_tree_gives_the_same_bytes_however_it_came_about(shop, tmp_path):
    grown = Project(tmp_path / "elsewhere")
    for path in reversed(FILES):
        grown.write({path: FILES[path]}).run("index")
    for format_name in ("jsonl", "graphml", "mermaid"):
        assert exported(grown, "--format", format_name) == exported(shop, "--format", format_name)


def test_graphml_holds_the_same_graph(shop):
    rows = [json.loads(line) for line in exported(shop).splitlines()]
    graph = networkx.read_graphml(io.BytesIO(exported(shop, "--format", "graphml").encode()))
    assert set(graph) == {row["id"] for row in rows if row["type"] == "node"}
    assert graph.number_of_edges() == sum(row["type"] == "edge" for row in rows)
    assert graph.nodes["app/admin.py::keep"]["line"] == 6


def test_mermaid_draws_symbols_then_files_then_folders(shop):
    symbols = exported(shop, "--format", "mermaid")
    assert '["QuerySet.filter"]' in symbols and "-->|calls|" in symbols
    assert '["odd #34;#60;b#62;#34; #38; é.py"]' in symbols
    shop.write({"app/many.py": "".join(f"def step_{n}(): pass\n" for n in range(200))})
    files = exported(shop, "--format", "mermaid")
    assert '["app/db/query.py"]' in files and "QuerySet" not in files
    shop.write({f"web/views/view_{n}.py": "import app.admin\n" for n in range(200)})
    assert '["web/views/"]' in exported(shop, "--format", "mermaid")


@pytest.mark.skipif(not shutil.which("head"), reason="needs head")
def test_a_reader_that_stops_early_causes_no_noise(shop):
    shop.write({"many.py": "".join(f"def step_{n}(): pass\n" for n in range(2000))})
    done = subprocess.run(f'"{SYNAPSES}" export | head -1', shell=True, cwd=shop.root, capture_output=True, text=True)
    assert (done.stdout.count("\n"), done.stderr) == (1, "")
