"""Linked projects, as an agent and an editor meet them."""

import json

import pytest

from support.project import Project
from support.servers import Agent, Daemon, Editor, ToolError, wait_for

# The library's files, the application's files, the function that it calls, and the file that calls it.
PAIRS = {
    "python": (
        {
            "pyproject.toml": '[project]\nname = "Money-Kit"\n',
            "src/money/__init__.py": "from .prices import round_price as round_price\n",
            "src/money/prices.py": "def round_price(value):\n    return round(value, 2)\n",
        },
        {"till.py": "from money import round_price\n\ndef checkout():\n    return round_price(1)\n"},
        "round_price",
        "till.py",
    ),
    "typescript": (
        {
            "package.json": '{"name": "@acme/money", "main": "dist/index.js", "types": "dist/index.d.ts"}',
            "tsconfig.json": '{"compilerOptions": {"outDir": "dist", "rootDir": "src"}}',
            "src/index.ts": 'export * from "./prices";\n',
            "src/prices.ts": "export function roundPrice(value: number) {\n  return value;\n}\n",
        },
        {"till.ts": 'import { roundPrice } from "@acme/money";\n\nexport function checkout() {\n  roundPrice(1);\n}\n'},
        "roundPrice",
        "till.ts",
    ),
    "go": (
        {
            "go.mod": "module example.invalid/money/v2\n",
            "prices/prices.go": "package prices\n\nfunc RoundPrice(value int) int {\n\treturn value\n}\n",
        },
        {
            "go.mod": "module example.invalid/till\n",
            "till.go": 'package till\n\nimport "example.invalid/money/v2/prices"\n\n'
            "func checkout() {\n\tprices.RoundPrice(1)\n}\n",
        },
        "RoundPrice",
        "till.go",
    ),
    "rust": (
        {
            "Cargo.toml": '[package]\nname = "money-kit"\n',
            "src/lib.rs": "pub fn round_price(value: i32) -> i32 {\n    value\n}\n",
        },
        {
            "Cargo.toml": '[package]\nname = "till"\n[dependencies]\nmoney-kit = "1"\n',
            "src/main.rs": "use money_kit::round_price;\n\nfn checkout() {\n    round_price(1);\n}\n",
        },
        "round_price",
        "src/main.rs",
    ),
    "java": (
        {"acme/Prices.java": "package acme;\npublic class Prices { public static void roundPrice(int v) {} }"},
        {"Till.java": "import acme.Prices;\nclass Till {\n  void checkout() {\n    Prices.roundPrice(1);\n  }\n}\n"},
        "roundPrice",
        "Till.java",
    ),
    "csharp": (
        {"Prices.cs": "namespace Acme;\npublic class Prices {\n  public static void RoundPrice(int v) {}\n}\n"},
        {"Till.cs": "using Acme;\nclass Till {\n  void checkout() {\n    Prices.RoundPrice(1);\n  }\n}\n"},
        "RoundPrice",
        "Till.cs",
    ),
}


def pair(folder, language="python"):
    library, application, _, _ = PAIRS[language]
    return Project(folder / "money").write(library), Project(folder / "till").write(application)


def link(home, *projects):
    (home / "settings.json").write_text(json.dumps({"federation": [[str(project.root) for project in projects]]}))


def test_impact_crosses_the_link_in_each_language_and_follows_edits(tmp_path, synapses_home, start):
    agent = start(Agent, cwd="/")
    for language, (_, files, function, caller) in PAIRS.items():
        library, application = pair(tmp_path / language, language)
        link(synapses_home, library, application)
        impact = agent.call("get_impact", target=function, project=str(library.root))
        assert f"@till/{caller}" in impact and "checkout" in impact, language
        application.write({caller: files[caller].replace("checkout", "refund")})
        impact = agent.call("get_impact", target=function, project=str(library.root))
        assert "refund" in impact and "checkout" not in impact, language
        assert "@money/" in agent.call("get_context", target="refund", project=str(application.root)), language


def test_only_the_user_can_link_a_project(tmp_path, synapses_home, start):
    library, application = pair(tmp_path)
    agent = start(Agent, application.root)
    application.write(
        {"synapses.json": json.dumps({"federation": [[".", str(library.root)]], "include": ["../money"]})}
    )
    assert "prices.py" not in agent.call("search", query="round_price")
    with pytest.raises(ToolError):
        agent.call("search", query="round_price", project=str(library.root))

    application.write({"synapses.json": None})
    link(synapses_home, library, application)
    assert "@money/src/money/prices.py" in agent.call("search", query="round_price")
    assert agent.call("search", query="round_price", project="money").startswith("Project: money\n")

    link(synapses_home)
    assert "prices.py" not in agent.call("search", query="round_price")


def test_the_daemon_does_not_link_what_it_serves(tmp_path, start):
    library, application = pair(tmp_path)
    start(Daemon, library.root, application.root)
    assert "checkout" not in start(Agent, library.root).call("get_impact", target="round_price")


def test_a_missing_link_is_reported_and_the_others_carry_on(tmp_path, synapses_home, start):
    library, application = pair(tmp_path)
    folders = [str(library.root), str(application.root), str(tmp_path / "gone")]
    (synapses_home / "settings.json").write_text(json.dumps({"federation": [folders]}))
    impact = start(Agent, library.root).call("get_impact", target="round_price")
    assert "checkout" in impact and "gone is not a folder" in impact
    assert "gone is not a folder" in library.run("index").stderr


def test_rules_cross_the_link_and_knowledge_stays_at_home(tmp_path, synapses_home, start):
    library, application = pair(tmp_path)
    link(synapses_home, library, application)
    edge = {"from_file_pattern": "till.py", "to_file_pattern": "@money/**", "edge_type": "CALLS"}
    application.write({"synapses.json": json.dumps({"rules": [{"id": "no-money", "forbidden_edge": edge}]})})
    agent = start(Agent, application.root)
    assert "no-money" in agent.call("validate")
    agent.call("memory", action="save", content="Rounding is half to even.", anchors=["round_price"], project="money")
    assert "half to even" not in agent.call("memory", action="search", query="rounding")
    found = agent.call("memory", action="search", query="rounding", linked=True)
    assert "half to even" in found and "money" in found


def test_the_folders_of_one_window_are_linked_unsaved_text_included(tmp_path, start):
    library, application = pair(tmp_path)
    editor = start(Editor, library.root, application.root)
    assert wait_for(lambda: "round_price" in str(editor.hover(application.root / "till.py", 3, 14)))
    editor.type(application.root / "till.py", "import money\n\ndef unsaved():\n    money.round_price(2)\n")
    assert "unsaved" in start(Agent, library.root).call("get_impact", target="round_price")


def test_a_link_adds_no_edge_that_the_imports_do_not_justify(tmp_path, synapses_home):
    library, application = pair(tmp_path)
    link(synapses_home, library, application)
    library.write(
        {
            "src/money/wire.py": "import json\n\ndef send(anything):\n    json.dumps(1)\n    anything.open_drawer()\n",
            "tests/fakes/requests/__init__.py": "def get():\n    pass\n",
        }
    )
    application.write(
        {
            "json.py": "def dumps(value):\n    pass\n",
            "drawer.py": "import requests\n\nclass Drawer:\n    def open_drawer(self):\n        requests.get()\n",
        }
    )
    for project in (library, application):
        rows = map(json.loads, project.run("export").stdout.splitlines())
        calls = [row["to"].partition("::")[2] for row in rows if row["kind"] == "CALLS"]
        assert calls == ["round_price"]
