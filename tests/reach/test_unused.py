import json
import random

import pytest

from synapses.query.unused.search import find_unused


def unused(project, *entry_points):
    with project.workspace.reading() as graph:
        found = find_unused(graph, entry_points)
    return [node.qualified_name for node in found.unreached], [node.qualified_name for node in found.only_tested]


def test_chains_and_cycles_are_listed_and_what_only_tests_use_is_set_apart(project):
    code = """
        def used(): ...
        def ping():
            pong()
        def pong():
            ping(), leaf(None)
        def leaf(thing):
            thing.shrink()
        def tested():
            Kept().checked()
        class Kept:
            def __len__(self): ...
            def shrink(self): ...
            def checked(self): ...
        class Gone:
            def method(self): ...
        # A comment about leaf() keeps nothing in use.
        used(), Kept()
        """
    project.write(
        {"a.py": code, "b.py": "from a import Gone\n", "test_a.py": "import a\ndef test_it():\n    a.tested()\n"}
    )
    assert unused(project) == (["ping", "pong", "leaf", "Kept.shrink", "Gone"], ["tested", "Kept.checked"])
    listed = json.loads(project.run("unused", "--json").stdout)
    assert [(node["file"], node["name"], node["line"]) for node in listed[:1]] == [("a.py", "ping", 2)]
    assert "Only tests reach 2 definitions:\n  a.py:8  function tested (2 lines)" in project.run("unused").stdout


def test_what_may_run_unseen_is_not_listed(project):
    code = """
        import sys, flask, threading
        __all__ = ["offered"]
        app = flask.Flask(__name__)
        @app.get("/")
        def index(): ...
        def offered(): ...
        def from_settings(): ...
        def from_a_string(): ...
        def passed(): ...
        def dead(): ...
        if sys.platform == "win32":
            def per_platform(): ...
        else:
            def per_platform(): ...
        class Worker(threading.Thread):
            def run(self): ...
        class Visitor:
            def visit(self, kind):
                getattr(self, "visit_" + kind)()
            def visit_name(self): ...
        class Loud(Visitor):
            def visit(self, kind): ...
        def main(visitor: Visitor):
            visitor.visit(globals()["from_a_string"]), Loud(), per_platform(), map(passed, [])
        """
    project.write({"a.py": code, "deploy.cfg": "hook = a:from_settings\n", "CHANGELOG.md": "Added dead.\n"})
    assert unused(project) == (["dead"], [])


def test_a_known_library_calls_only_its_hooks_and_an_unknown_one_any_public_method(project):
    code = """
        import typing, unknown
        from django import forms
        class Cleaning:
            def clean_name(self): ...
            def mixed_in_spare(self): ...
        class Signup(Cleaning, forms.Form):
            def clean_email(self): ...
            def spare(self): ...
        class Sized(typing.Protocol):
            def size(self): ...
        class Item:
            label = ""
        class Other(Item, unknown.Form):
            def size(self): ...
            def anything(self): ...
        class Labelled(Item):
            @property
            def label(self): ...
        def main(item: Item, sized: Sized):
            Signup(), Other(), Labelled(), item.label, sized.size()
        """
    assert unused(project.write({"a.py": code}))[0] == ["Cleaning.mixed_in_spare", "Signup.spare"]


def test_a_class_in_the_project_s_own_table_is_not_handed_to_a_library(project):
    code = """
        import library
        class Channel:
            def send(self): ...
        class Mail(Channel):
            def send(self): ...
            def spare(self): ...
        class Given(Channel):
            def called_by_the_library(self): ...
        class Configured(Channel):
            def called_by_the_framework(self): ...
        class Alone:
            def called_by_someone(self): ...
        CHANNELS = {"mail": Mail, "alone": Alone}
        library.register(
            Given,
        )
        def main(channel: Channel):
            channel.send()
        """
    assert unused(project.write({"a.py": code, "settings.py": 'BACKEND = "a.Configured"\n'}))[0] == ["Mail.spare"]


def test_go_s_marker_methods_and_counted_constants_are_needed(project):
    code = """
        package main
        const (
            none = iota
            skipped
            last
        )
        const spare = 1
        type expr interface{ isExpr() }
        type call struct{}
        func (*call) isExpr() {}
        func (*call) idle() {}
        func main() { var e expr = &call{}; println(e, last) }
        """
    assert unused(project.write({"go.mod": "module m\n", "main.go": code}))[0] == ["spare", "call.idle"]


def test_exports_are_public_only_from_a_package_s_entry(project):
    project.write(
        {
            "package.json": '{"main": "dist/entry.js"}',
            "src/entry.ts": 'export * from "./all";\nexport { one } from "./some";\n',
            "src/all.ts": "export class Api { call() {} private hidden() {} }\n",
            "src/some.ts": "export function one() {}\nexport function other() {}\n",
            "go.mod": "module shop\n",
            "shop.go": "package shop\nfunc Public() {}\nfunc private() {}\n",
            "internal/a/a.go": "package a\nfunc Inner() {}\nfunc init() {}\n",
        }
    )
    assert unused(project)[0] == ["Inner", "private", "Api.hidden", "other"]


@pytest.mark.parametrize("seed", range(3))
def test_just_the_functions_without_a_chain_of_calls_are_listed(project, seed):
    chance = random.Random(seed)
    calls = {at: chance.sample(range(40), chance.randrange(1, 3)) for at in range(40)}
    code = "".join(f"def f{at}():\n" + "".join(f"    f{to}()\n" for to in calls[at]) for at in calls)
    project.write({"a.py": code + "f0()\n"})
    reached = [0]
    for at in reached:
        reached += [to for to in calls[at] if to not in reached]
    assert unused(project)[0] == [f"f{at}" for at in calls if at not in reached]


def test_the_rule_and_the_entry_points_of_the_settings(project):
    code = "def on_start(): ...\ndef dead(): ...\ndef kept(): ...  # synapses: ignore[tidy]\n"
    settings = {"entry_points": ["app/*.py::on_*", "gone/**"], "rules": [{"id": "tidy", "unused": "app/**"}]}
    project.write({"app/a.py": code, "other.py": "def elsewhere(): ...\n", "synapses.json": json.dumps(settings)})
    done = project.run("check")
    assert done.returncode == 1
    assert done.stdout.count("Nothing reaches") == done.stdout.count("Nothing reaches the function dead.") == 1
    assert 'The entry point "gone/**" matches nothing.' in project.run("unused").stderr
    with project.workspace.reading() as graph:
        assert [violation.is_unused_code for violation in project.workspace.rules.report(graph).violations] == [True]
    project.write({"other.py": "from app.a import dead\ndead()\n"})
    with project.workspace.reading() as graph:
        assert not project.workspace.rules.report(graph).violations
