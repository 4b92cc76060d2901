"""After any edits, what was carried over equals a fresh check; and the cycles agree with networkx."""

import random

import networkx
import pytest

from synapses.rules.evaluation import Evaluation

FILES = [f"p/{folder}/{name}.py" for folder in "abcd" for name in "xy"]
A_TO_D = {"from_file_pattern": "p/a/**", "to_file_pattern": "p/d/**"}
RULES = [
    {"acyclic": "p/**"},
    {"acyclic": "p/*"},
    {"forbidden_edge": A_TO_D},
    {"forbidden_edge": A_TO_D, "transitive": True},
    {"forbidden_edge": A_TO_D | {"edge_type": "CALLS", "to_name_pattern": "f"}},
    {"forbidden_edge": A_TO_D | {"edge_type": "CALLS"}, "transitive": True},
    {"forbidden_edge": {"from_file_pattern": "p/a/**", "to_external": "os"}, "transitive": True},
    {"layers": ["p/a/**", "p/b/**", "p/d/**"]},
    {"layers": ["p/a/**", "p/b/**", "p/d/**"], "transitive": True},
    {"independent": ["p/a", "p/b", "p/c"], "transitive": True},
    {"public_interface": {"module": "p/*", "through": "x.py"}},
]


def random_module(rng, path):
    used = [other for other in rng.sample(FILES, rng.randrange(3)) if other != path]
    names = [other[:-3].replace("/", ".") for other in used]
    comment = f"  # synapses: ignore[r{rng.randrange(1, len(RULES))}]"
    imports = [f"import {name}{rng.choice(['', comment])}\n" for name in [*names, *rng.choice([[], ["os"]])]]
    body = "".join(f"    {name}.f()\n" for name in names)
    return used, "\n" * rng.randrange(2) + "".join(imports) + f"def {rng.choice('ffg')}():\n{body}    pass\n"


@pytest.mark.parametrize("seed", range(3))
def test_incremental_equals_fresh(shop, seed):
    rng, workspace, imports = random.Random(seed), shop.project.workspace, {}
    shop.rules(*RULES)
    for path in FILES:
        imports[path], text = random_module(rng, path)
        shop.write({path: text})
    shop.report()
    for _ in range(25):
        path = rng.choice(FILES)
        imports[path], text = random_module(rng, path)
        if rng.random() < 0.7:
            workspace.index.set_buffer(path, text)
        else:
            workspace.index.drop_buffer(path)
            shop.write({path: text})
        with workspace.reading() as graph:
            report, fresh = workspace.rules.report(graph), Evaluation(graph, workspace.root, workspace.settings.rules)
            assert (report.violations, report.suppressed) == (fresh.violations, fresh.suppressed)
            assert {notice for notice in report.notices if notice.file in FILES} == set(fresh.unused_suppressions)
            if seed % 2:
                # As `validate` does with an untracked file: a second line of states, each without it.
                edited = rng.choice(FILES[1:])
                other = workspace.index.with_edits(graph, {FILES[0]: None, edited: random_module(rng, edited)[1]})
                fresh = Evaluation(other, workspace.root, workspace.settings.rules)
                assert workspace.rules.report(other).violations == fresh.violations
        oracle = networkx.DiGraph(imports)
        on_a_cycle = {(a, b) for a, b in oracle.edges if networkx.has_path(oracle, b, a)}
        assert {(found.file, found.subject) for found in report.violations if found.rule == "r"} == on_a_cycle
