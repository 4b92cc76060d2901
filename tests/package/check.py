"""Tries a built vsix as its user would. The package's own Python runs this, so it can use no pytest.

    extension/runtime/python.exe -I tests/package/check.py

It needs no git, which is not to be had under Wine. `scripts/check-package` unpacks a vsix and starts this.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

import apsw

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.project import Project
from support.servers import Agent, Editor, wait_for

SYNAPSES = [sys.executable, "-I", "-m", "synapses"]
CART = "def total(items):\r\n    return sum(items)\r\n\r\n\r\ndef forgotten():\r\n    pass\r\n"
SHOP = {
    "shop/__init__.py": "",
    "shop/cart.py": CART.encode(),
    "shop/web.py": """
        from flask import Flask, render_template

        from shop.cart import total

        app = Flask(__name__)


        @app.get("/carts/<slug>")
        def show(slug):
            return render_template("cart.html", price=total([]))
        """,
    "shop/templates/cart.html": "<p>{{ price }} für alles</p>\n",
    "tests/test_cart.py": "from shop.cart import total\n\n\ndef test_total():\n    assert total([]) == 0\n",
    # Enough of them that several workers parse and resolve.
    **{
        f"web/part{n}.ts": f"import {{ f{n + 1} }} from './part{n + 1}';\nexport const f{n} = () => f{n + 1}();\n"
        for n in range(70)
    },
    ".gitignore": "build/\n",
    "build/made.py": "note = 'für alles'\n",
}


def setUpModule():
    global shop, home
    scratch = Path(tempfile.mkdtemp())
    unittest.addModuleCleanup(shutil.rmtree, scratch, ignore_errors=True)
    os.environ["SYNAPSES_HOME"] = str(home := scratch / "home")
    shop = Project(scratch / "Zoë's shop", git=False).write(SHOP)


def run(*arguments, command=SYNAPSES, stdin=""):
    done = subprocess.run([*command, *arguments], cwd=shop.root, input=stdin, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def started(server):
    unittest.addModuleCleanup(server.kill)
    return server


def damage(database):
    with closing(apsw.Connection(str(database))) as connection:
        connection.pragma("wal_checkpoint", "truncate")
    with open(database, "rb+") as file:
        file.write(b"x" * 20_000)


class Commands(unittest.TestCase):
    def test_index(self):
        report = json.loads(run("index", "--json"))
        self.assertEqual((report["languages"]["typescript"], report["skipped"], report["faults"]), (70, {}, []))

    def test_output_may_be_cut_short(self):
        export = subprocess.Popen([*SYNAPSES, "export", shop.root], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        export.stdout.close()
        self.assertEqual((export.stderr.read(), export.wait()), (b"", 0))

    def test_every_language_loads(self):
        self.assertRegex(run("doctor"), r"ok +grammars +(\d+) of \1 languages load")

    def test_routes_tests_unused_and_explain(self):
        self.assertRegex(run("routes"), r"GET +/carts/\{slug\}.*show")
        self.assertIn("pytest tests/test_cart.py", run("tests", os.path.join("shop", "cart.py")))
        self.assertIn("forgotten", run("unused"))
        self.assertIn("CALLS shop/cart.py::total", run("explain", f"{shop.root / 'shop/web.py'}:10"))

    def test_what_connect_writes_starts_the_server_and_the_hook(self):
        run("connect", "claude")
        entry = json.loads((shop.root / ".mcp.json").read_bytes())["mcpServers"]["synapses"]
        agent = started(Agent(command=[entry["command"], *entry["args"]], cwd=shop.root))
        self.assertIn("shop/web.py", agent.call("get_impact", target="total"))
        hooks = json.loads((shop.root / ".claude/settings.local.json").read_bytes())["hooks"]
        hook = hooks["PostToolUse"][0]["hooks"][0]
        command = [hook["command"], *hook["args"]] if "args" in hook else ["sh", "-c", hook["command"]]
        event = {"hook_event_name": "PostToolUse", "tool_name": "Edit", "session_id": "a:1", "cwd": str(shop.root)}
        # With no repository, it has nothing to compare with.
        self.assertIn("Synapses could not check", run(command=command, stdin=json.dumps(event)))


class Servers(unittest.TestCase):
    def test_an_agent_by_itself(self):
        agent = started(Agent(shop.root, command=[*SYNAPSES, "mcp"]))
        self.assertIn("return sum(items)", agent.call("get_context", target="total", project=str(shop.root).upper()))
        found = agent.call("search", query="für alles", mode="exact")
        self.assertEqual(("shop/templates/cart.html" in found, "made.py" in found), (True, False))
        edits = [{"file": str(shop.root / "shop/cart.py"), "content": CART.replace("items)", "items, tax)", 1)}]
        self.assertIn("shop/web.py:10", agent.call("validate", edits=edits))

    def test_an_agent_sees_what_is_typed_in_the_editor(self):
        editor = Editor(shop.root, command=[*SYNAPSES, "lsp"])
        self.addCleanup(editor.kill)
        cart = shop.root / "shop/cart.py"
        wait_for(lambda: "show" in str(editor.hover(cart, 0, 5)))
        editor.type(cart, CART + "def unsaved(): ...\r\n")
        agent = started(Agent(shop.root, command=[*SYNAPSES, "mcp"]))
        self.assertIn("def unsaved", agent.call("get_context", target="unsaved"))


class WhileAnotherProcessHasTheDatabaseOpen(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.agent = started(Agent(shop.root, command=[*SYNAPSES, "mcp"]))

    def assert_the_agent_has_the_graph(self):
        self.assertIn("shop/web.py", self.agent.call("get_impact", target="total"))

    def test_the_graph_is_rebuilt(self):
        self.assert_the_agent_has_the_graph()
        self.assertGreater(json.loads(run("index", "--rebuild", "--json"))["parsed"], 70)
        self.assert_the_agent_has_the_graph()

    def test_a_damaged_graph_is_repaired(self):
        self.assert_the_agent_has_the_graph()
        damage(next(home.glob("cache/graphs/*/*.sqlite")))
        self.assertGreater(json.loads(run("index", "--json"))["parsed"], 70)
        self.assert_the_agent_has_the_graph()

    def test_knowledge_is_restored(self):
        self.agent.call("memory", action="save", content="Members get a rebate")
        wait_for(lambda: list(home.glob("data/snapshots/*.sqlite")))
        (database,) = home.glob("data/knowledge/*.sqlite")
        run("knowledge", "restore")
        self.assertIn("rebate", self.agent.call("memory", action="list"))
        damage(database)
        run("knowledge", "restore")
        self.agent.call("memory", action="save", content="Tax comes last")
        self.assertRegex(self.agent.call("memory", action="list"), r"(?s)Tax comes last.*rebate")


if __name__ == "__main__":
    unittest.main(verbosity=2, warnings="ignore")
