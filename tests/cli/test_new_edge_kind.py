import json

from support.altered_build import with_line_replaced

END_OF_THE_TABLE = "\n\n    verb: str\n"
ROW = '\n    WATCHES = 99, "guard", EdgeFamily.REFERENCE, _USE | _NAMED'
# Something has to make such an edge. A framework can, with no code.
FRAMEWORK = {
    "title": "Watcher",
    "family": "python",
    "imports": ["watcher"],
    "rules": [{"on": "watcher.watch", "does": "link", "kind": "WATCHES", "target": "0"}],
}


def test_one_row_makes_a_kind_of_edge_that_all_answers_know(project, tmp_path):
    environment = with_line_replaced(tmp_path, "model/edge_kinds.py", END_OF_THE_TABLE, ROW + END_OF_THE_TABLE)
    (folder := tmp_path / "synapses/frameworks/watcher").mkdir()
    (folder / "framework.json").write_text(json.dumps(FRAMEWORK))
    # The function is handed over through a table, so that `audit` has no other edge to it.
    project.write(
        {
            "pay.py": "def pay(): ...\n",
            "jobs.py": "from pay import pay\nJOBS = {'pay': pay}\n",
            "audit.py": "from watcher import watch\nfrom jobs import JOBS\ndef audit():\n    watch(JOBS['pay'])\n",
        }
    )

    def answer(*arguments):
        done = project.run(*arguments, env=environment)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    rows = [json.loads(line) for line in answer("export", "--format", "jsonl").splitlines()]
    assert [(row["from"], row["to"]) for row in rows if row["kind"] == "WATCHES"] == [
        ("audit.py::audit", "pay.py::pay")
    ]
    assert "WATCHES" in answer("export", "--format", "graphml")
    assert "`audit`:4" in answer("impact", "pay.py::pay").partition("## Further out")[0]
    assert "`audit`:3 guards at 4" in answer("context", "audit.py::audit", "--to", "pay.py::pay")
