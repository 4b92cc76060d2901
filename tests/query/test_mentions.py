"""Never less than grep: every line that holds a name is accounted for, and "nothing" is said only after looking."""

import json
import random
import subprocess
import time

import pytest

from synapses.model.errors import UserError

NAMES = ["total", "round_price", "is_fresh", "get", "x", "Cart", "of", "_"]
DEFINITIONS = "".join(f"def {name}():\n    pass\n" for name in NAMES)
LINES = [
    "{0}()",
    "lib.{0}({1})",
    "thing.{0}",
    "thing.{0}({1}=1)",
    "{0} = {1}",
    "# about {0}, {1}s and pre{0}",
    "text = '{0}-{1}'",
    '"""{0}"""',
    "os.{0}()",
    "from lib import {0}",
    "naïve = '— {0} é'",
    "{0}_{1} = 2",
]
FILES = ["a.py", "b/c.py", "d.js", "e.html", "f.erb", "g.md", "h.yaml", "i.json", ".env", "Makefile", "j.po", "k.css"]


def mentions(project, target):
    return project.answer("get_impact", target=target).data["mentions"]


def places(project, target):
    return [(found["file"], found["line"], found["sort"]) for found in mentions(project, target)["others"]]


def grep(project, *arguments):
    done = subprocess.run(["git", "grep", "-nF", *arguments], cwd=project.root, capture_output=True, text=True)
    return {(line.split(":")[0], int(line.split(":")[1])) for line in done.stdout.splitlines()}


@pytest.mark.parametrize("seed", range(3))
def test_every_line_that_git_grep_finds_is_counted_once(empty, seed):
    chance = random.Random(seed)

    def text():
        lines = (chance.choice(LINES).format(*chance.choices(NAMES, k=2)) for _ in range(25))
        return "import lib, os\n" + "\n".join(lines) + "\n"

    empty.write({"lib.py": DEFINITIONS, "other.py": DEFINITIONS} | {path: text() for path in FILES}).commit()
    for _ in range(2):
        for name in NAMES:
            account, lines = mentions(empty, f"lib.py::{name}"), grep(empty, "-w", name)
            counts = [account[key] for key in ("definitions", "uses", "possible", "library")]
            others = {(found["file"], found["line"]) for found in account["others"]}
            assert sum(counts) + sum(each["lines"] for each in account["namesakes"]) + len(others) == len(lines)
            assert account["lines"] == len(lines)
            assert others <= lines
            matches = empty.answer("search", query=name, mode="exact").data["matches"]
            assert {(each["file"], line) for each in matches for line in each["lines"]} == grep(empty, name)
        empty.write({path: text() for path in chance.sample(FILES, 5)})


def test_each_line_is_placed_and_code_comes_before_prose(empty):
    empty.write(
        {
            "README.md": "Call send_mail to send.\n",
            "mail.py": "def send_mail():\n    pass\ndef retry():\n    # send_mail can fail\n    send_mail()\n",
            "sms.py": "def send_mail():\n    pass\nsend_mail()\n",
            "old.py": "from django.core.mail import send_mail\nsend_mail()\nsender = send_mail\n",
            "jobs.py": "JOBS = ['send_mail']\n",
            "page.erb": "<%= send_mail %>\n",
            "cron.yaml": "job: send_mail --password hunter2\n",
        }
    )
    account = mentions(empty, "mail.py::send_mail")
    assert [account[key] for key in ("definitions", "uses", "library")] == [1, 1, 3]
    assert account["namesakes"] == [{"target": "sms.py::send_mail", "lines": 2}]
    order = ["template", "string", "configuration", "comment", "document"]
    assert [found["sort"] for found in account["others"]] == order
    for tool in ("get_impact", "get_context"):
        answer = empty.ask(tool, target="mail.py::send_mail")
        assert "`send_mail` is on 12 lines" in answer
        assert "- `page.erb`\n  - 1: `<%= send_mail %>`" in answer
        assert "`sms.py` `send_mail`:1" in answer
        assert "`job: …`" in answer
        assert "hunter2" not in answer


def test_files_as_people_save_them_and_unsaved_text(empty):
    page = "<p>é</p>\r\n<%= pay_now %>\r\n"
    empty.write({"a.py": "def pay_now(): ...\n", "data.bin": b"\0pay_now", "draft.erb": "nothing\n"})
    empty.write({f"{encoding}.erb": page.encode(encoding) for encoding in ("cp1252", "utf-16", "utf-8-sig")})
    saved = [(f"{encoding}.erb", 2, "template") for encoding in ("cp1252", "utf-16", "utf-8-sig")]
    assert places(empty, "pay_now") == saved
    empty.workspace.index.set_buffer("draft.erb", "<%= pay_now %>\n")
    empty.workspace.index.set_buffer("cp1252.erb", "\n")
    assert places(empty, "pay_now") == [("draft.erb", 1, "template"), *saved[1:]]


def test_a_link_is_not_followed_and_what_is_excluded_is_said(empty, tmp_path):
    (tmp_path / "private.txt").write_text("pay_now is private\n")
    (empty.root / "link.txt").symlink_to(tmp_path / "private.txt")
    empty.write({"a.py": "def pay_now(): ...\n"})
    assert "Nothing uses it." in empty.ask("get_impact", target="pay_now")
    empty.write({"vendor/b.erb": "pay_now\n", "synapses.json": json.dumps({"exclude": ["vendor/"]})})
    answer = empty.ask("get_impact", target="pay_now")
    assert "Nothing uses it" not in answer
    assert "Not searched: `vendor/b.erb` (excluded in the settings)" in answer


SECRETS = {
    ".env": "DB_URL=postgres://app:CANARY@db\n",
    "deploy/prod.env": "export DB_URL='CANARY'\n",
    "app.properties": "spring.url=${DB_URL:CANARY}\n",
    "k8s.yaml": "env:\n- name: DB_URL # CANARY\nscript: |\n  CANARY: DB_URL\n  - CANARY: DB_URL\n",
    "one_line.json": '{"password": "CANARY", "url": "$DB_URL"}\n',
    "database.yml.erb": "url: <%= ENV['DB_URL'] || 'CANARY' %>\n",
    "connect.js": "open(env.DB_URL, { password: 'CANARY' })\n",
    "nginx.conf": "set $DB_URL CANARY;\n",
    "secrets.txt": "CANARY DB_URL\n",
    "Dockerfile": "FROM x\nENV DB_URL=CANARY\n",
}


def test_configuration_gives_its_place_and_key_but_no_value(empty):
    empty.write(SECRETS | {"a.py": "DB_URL = 1\n"})
    for answer in (empty.answer("search", query="DB_URL", mode="exact"), empty.answer("get_impact", target="a.py:1")):
        assert all(path in answer.markdown for path in SECRETS)
        assert "`spring.url: …`" in answer.markdown
        assert "CANARY" not in answer.markdown + repr(answer.data)


def test_exact_search_gives_every_line_with_uses_before_docs(empty):
    calls = "".join(f"def f{number}():\n    return pay_now({number})\n" for number in range(40))
    empty.write({"README.md": "pay_now\n", "z.py": calls, "v/a.erb": "<%= pay_now %>\n", "y.py": "pay_nowhere = 1\n"})
    answer = empty.ask("search", query="pay_now", mode="exact")
    assert all(f"`f{number}`:{2 * number + 2} `return pay_now({number})`" in answer for number in range(40))
    assert sorted(["README.md", "y.py", "v/a.erb", "z.py"], key=answer.index) == [
        "z.py",
        "v/a.erb",
        "README.md",
        "y.py",
    ]
    assert "2 lines in 2 files" in empty.ask("search", query="pay_nowhere|f39", mode="exact")
    for path in ("*.erb", "v", "v/a.erb"):
        assert "1 line in 1 file" in empty.ask("search", query="pay_now", mode="exact", path=path)
    with pytest.raises(UserError, match="matches the path"):
        empty.ask("search", query="pay_now", mode="exact", path="*.twig")


def test_the_old_name_is_listed_after_a_rename(empty):
    code = 'public class Basket {\n  public void Checkout() { System.Console.WriteLine("paid"); }\n}\n'
    empty.write({"Basket.cs": code, "Page.aspx": "<p>\n<% Basket.Checkout(); %>\n"}).commit()
    renamed = code.replace("Checkout", "Pay")
    proposal = empty.answer("validate", edits=[{"file": "Basket.cs", "content": renamed}])
    assert [line[:3] for line in proposal.data.still_written] == [("Page.aspx", 2, "Checkout")]
    empty.write({"Basket.cs": renamed})
    for answer in (empty.ask("validate"), empty.ask("get_impact", diff="HEAD")):
        assert "Page.aspx" in answer
        assert "Basket.Checkout();" in answer
    empty.write({"Page.aspx": "<p>\n<% Basket.Pay(); %>\n"})
    assert "Page.aspx" not in empty.ask("validate") + empty.ask("get_impact", diff="HEAD")


def test_an_answer_says_when_not_all_old_names_were_looked_for(empty):
    empty.write({"a.py": "".join(f"def step_{number}(): ...\n" for number in range(201))}).commit()
    empty.write({"a.py": ""})
    for answer in (empty.ask("validate"), empty.ask("get_impact", diff="HEAD")):
        assert "201 names are gone, and only 200 were looked for" in answer


def test_an_ordinary_word_that_is_removed_brings_no_flood(empty):
    two = "class A:\n    def save(self): ...\nclass B:\n    def save(self): ...\n"
    others = {"b.py": "def f(x):\n    x.save()  # save it\n", "p.html": "<p>We save</p>\n{{ a.save }}\n"}
    empty.write({"a.py": two, "jobs.yaml": "run: save\n"} | others).commit()
    empty.write({"a.py": two.replace("def save(self): ...", "pass", 1)})
    assert [line[:2] for line in empty.answer("validate").data.still_written] == [("p.html", 2), ("jobs.yaml", 1)]


UNSEEN = {
    "h.py": """
        import logging
        from abc import ABC
        __all__ = ["offered"]
        class Base(logging.Handler): ...
        class Ship(Base):
            def emit(self, record): ...
        class Plain(ABC):
            def __len__(self): ...
            @staticmethod
            def forgotten(): ...
            def visit_leaf(self): ...
            def walk(self, kind): getattr(self, "visit_" + kind)()
        @receiver(
            post_save,
        )
        def on_save(): ...
        def offered(): ...
        def orphan(): ...
        class Slug:
            def to_url(self): ...
        register_converter(Slug, "slug")
        class Backend:
            def get_user(self): ...
        BACKENDS = ["h.Backend"]
        """,
    "Job.java": """
        class Job extends Local implements Runnable, Comparable<Job> {
          @Override public void run() {}
          @Scheduled(cron = "0 * * * *")
          void nightly() {}
          private void unused() {}
          public static void main(String[] arguments) {}
        }
        class Local {}
        """,
    "Page.cs": "class Page : ComponentBase {\n  protected override void OnInit() {}\n  [Inject] int Cart { get; }\n}\n",
    "lib.rs": "struct A;\nimpl std::fmt::Display for A {\n  fn fmt(&self) {}\n}\nimpl A {\n  fn idle(&self) {}\n}\n",
    "a.ts": "export function shared() {}\nfunction hidden() {}\nclass C implements OnInit {\n  ngOnInit() {}\n}\n",
    "m.go": "package m\n\nfunc init() {}\n\nfunc lonely() {}\n\ntype rows []int\n\nfunc (r rows) Len() {}\n",
}


def test_why_code_with_no_caller_may_still_run(empty):
    empty.write(UNSEEN)
    expected = {
        "Ship.emit": ("library_base", "logging.Handler"),
        "Plain.__len__": ("special_method", ""),
        "visit_leaf": ("computed_name", "visit_"),
        "on_save": ("decorated", "@receiver(post_save)"),
        "to_url": ("owner_handed_over", "h.py:21"),
        "get_user": ("owner_handed_over", "h.py:24"),
        "rows.Len": ("exported", ""),
        "offered": ("exported", ""),
        "Job.run": ("overrides_library", "Runnable, Comparable"),
        "nightly": ("decorated", '@Scheduled(cron = "0 * * * *")'),
        "Job.main": ("entry_point", ""),
        "Page.OnInit": ("overrides_library", "ComponentBase"),
        "Page.Cart": ("decorated", "[Inject]"),
        "A.fmt": ("overrides_library", "std::fmt::Display"),
        "shared": ("exported", ""),
        "ngOnInit": ("library_base", "OnInit"),
        "m.go::init": ("entry_point", ""),
    }
    answers = {target: empty.answer("get_impact", target=target) for target in expected}
    assert {t: tuple(each.data["may_still_run"][0].values()) for t, each in answers.items()} == expected
    assert all("may still run" in each.markdown and "Nothing uses" not in each.markdown for each in answers.values())
    for target in ("orphan", "forgotten", "Job.unused", "A.idle", "hidden", "lonely"):
        assert "Nothing uses it." in empty.ask("get_impact", target=target), target
        assert "Nothing uses it." in empty.ask("get_context", target=target), target


def test_a_global_of_another_script_is_not_taken_for_a_library(empty):
    dates = "function every() {}\nclass Dates {\n  show() {}\n}\n"
    empty.write({"dates.js": dates, "page.js": "every();\nnew Dates().show();\n"})
    for target in ("every", "Dates.show"):
        answer = empty.ask("get_impact", target=target)
        assert "page.js" in answer
        assert "Nothing uses it" not in answer


def possible(project, target):
    return [found["name"] for found in project.answer("get_impact", target=target).data["possible"]]


def test_reads_and_keywords_on_an_unknown_type_are_possible_users(empty):
    code = """
        import os
        class User:
            path = ""
            def save(self): ...
        def later(user): return schedule(user.save)
        def read(user): return user.path
        def find(rows): return rows.filter(
            path="a")
        def own(path=1): return own(path=2)
        def library(): return os.path
        def local(): path = 1
        """
    empty.write({"a.py": code})
    assert possible(empty, "User.save") == ["later"]
    assert possible(empty, "User.path") == ["read", "find"]


def test_no_call_is_hidden_under_another_overload_outside_tier_0(empty):
    log = "class Log {\n  def put(a: Int) = {}\n  def put(a: Long) = {}\n}\n"
    app = "def one(log: Log) = { log.put(1) }\ndef two(log: Log) = { log.put(2L) }\n"
    empty.write({"Log.scala": log, "App.scala": app})
    for line in (2, 3):
        answer = empty.ask("get_impact", target=f"Log.scala:{line}")
        assert "log.put(1)" in answer
        assert "log.put(2L)" in answer


def test_what_cannot_reach_a_method_is_not_a_possible_caller(empty):
    empty.write(
        {
            "c.ts": "export class C {\n  private update() {}\n  copy(other) { other.update() }\n}\n",
            "s.ts": "export function save(row) { row.update() }\n",
            "models.py": "from orm import Model\nclass Order(Model):\n    def post(self): ...\n",
            "web.py": "from requests import Session\ndef send(): Session().client.post()\n",
            "jobs.py": "from orm import find\nfrom models import Order\ndef book(): find(Order).post()\n",
        }
    )
    assert possible(empty, "C.update") == ["copy"]
    assert possible(empty, "Order.post") == ["book"]


def test_a_name_that_is_added_to_a_file_whose_words_are_known_is_found(empty):
    empty.write({"a.py": "def refund(): ...\n", "help.liquid": "{{ pay }}\n"}).commit()
    for text, encoding in (("{{ pay }}\n", "utf-8"), ("{{ refund }}\n", "utf-8"), ("一覧表を計算refund\n", "cp932")):
        empty.write({"help.liquid": text.encode(encoding)})
        # Only a file that has settled has its words kept.
        time.sleep(0.05)
        for _ in range(3):
            others = empty.answer("get_impact", target="refund").data["mentions"]["others"]
            assert [each["file"] for each in others] == ["help.liquid"] * ("refund" in text)


def test_a_call_on_the_librarys_base_type_may_be_of_the_override(empty):
    code = """
        import argparse, optparse
        class Parser(argparse.ArgumentParser):
            def parse_args(self):
                return super().parse_args()
        def main(parser: argparse.ArgumentParser, old: optparse.OptionParser):
            parser.parse_args()
            old.parse_args()
        """
    data = empty.write({"a.py": code}).answer("get_impact", target="Parser.parse_args").data
    assert [(each["name"], each["sites"]) for each in data["possible"]] == [("main", [6])]
    assert data["mentions"]["library"] == 2
