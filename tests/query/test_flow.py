"""The mode `flow`: condensed code."""

import json

import pytest

from synapses.model.errors import UserError

GO = """package shop

const limit = 30

// Pay takes the money.
func Pay(order int) error {
	total, err := price(order)
	if err != nil {
		slog.Error("no price",
			slog.Int("order", order),
		)
		return err
	}
	/* a block
	comment */
	if err != nil {
		refund(order)
		return err
	}
	query := `
		// not a comment
		SELECT 1`
	return build(query).
		Limit(total, limit)
}

func price(order int) (int, error) { return order, nil }
"""
PYTHON = '''
    def send(order, password="hunter2"):
        """Sends it.

        At length.
        """
        # Why.
        logger.info("sending (%s", order)
        for item in order:
            if item.is_heavy(
                ")",
            ):
                freight(item)
        return None
    '''
SCRIPT = """
    export function load(ids) {
      return ids
        .map((id) => {
          const row = read(id);
          return row;
        })
        .filter(Boolean) // it's `no` (empty one
        .map((row) => row + ' // ');
    }
    """


def code_of(answer):
    return answer.split("```")[1].strip().splitlines()


def test_statements_keep_their_lines_and_noise_goes(empty):
    empty.write({"go.mod": "module shop\n", "pay.go": GO, "send.py": PYTHON, "load.js": SCRIPT})
    answer = empty.ask("get_context", target="Pay", mode="flow")
    assert code_of(answer) == [
        "6 func Pay(order int) error {",
        "7  total, err := price(order) ?",
        "16  if err != nil {",
        "17   refund(order)",
        "18   return err",
        "20  query := ` // not a comment SELECT 1`",
        "23  return build(query).Limit(total, limit)",
    ]
    assert "## `price`:27" in answer
    assert "- Constants: `limit = 30`:3" in answer
    assert code_of(empty.ask("get_context", target="send", mode="flow")) == [
        '1 def send(order, password="…"):',
        "8  for item in order:",
        '9   if item.is_heavy(")"):',
        "12    freight(item)",
        "13  return None",
    ]
    assert code_of(empty.ask("get_context", target="load", mode="flow"))[1:] == [
        "2  return ids.map((id) => {",
        "4    const row = read(id);",
        "5    return row;",
        "7   .filter(Boolean).map((row) => row + ' // ');",
    ]


def test_the_way_to_an_end_has_each_function_on_it(shop):
    answer = shop.answer("get_context", target="handle_request", to="sendHTTPRequest", mode="flow")
    names = [each["qualified_name"] for each in answer.data["functions"]]
    assert names[:4] == ["handle_request", "checkout", "Stripe.charge_card", "sendHTTPRequest"]
    assert "No path was found" in shop.ask("get_context", target="apologise", to="log", mode="flow")


def test_what_has_no_code_is_said(shop):
    answer = shop.ask("get_context", target=["settings.yaml", "with_tax"], mode="flow")
    assert "`settings.yaml` has no code" in answer and "hunter2" not in answer
    with pytest.raises(UserError, match="shows code"):
        shop.ask("get_context", target="database.password", mode="flow")


def test_a_class_or_a_file_has_its_own_statements_without_imports(empty):
    views = """
        from django.views import (
            View,
        )
        import forms
        class Base(View):
            def get(self): ...
        class Add(Base):
            form_class = forms.Sleep
            def post(self):
                return 1
            success_url = "/done"
        """
    script = "import {\n  a,\n} from 'a';\nconst wait =\n  60 * 60;\nfunction poll() {\n  a(wait);\n}\npoll();\n"
    empty.write({"views.py": views, "poll.js": script})
    answer = empty.ask("get_context", target="Add", mode="flow")
    assert code_of(answer) == ["7 class Add(Base):", "8  form_class = forms.Sleep", '11  success_url = "/done"']
    assert "## `Add.post`:9" in answer and "- They inherit from: `views.py` `Base`:5" in answer
    assert code_of(empty.ask("get_context", target="views.py", mode="flow"))[0] == "5 class Base(View):"
    answer = empty.ask("get_context", target="poll.js", mode="flow")
    assert code_of(answer) == ["4 const wait =", "5  60 * 60;", "9 poll();"] and "Constants" not in answer
    assert "- Constants: `wait = 60 * 60;`:4" in empty.ask("get_context", target="poll.js::poll", mode="flow")


def test_a_way_through_an_interface_names_its_other_implementations(empty):
    code = """
        class Sender:
            def send(self): ...
        class Queued(Sender):
            def send(self):
                super().send()
                keep = 1
                keep += 1
                return keep
        class Mail(Sender):
            def send(self):
                keep = 1
                keep += 1
                keep += 2
                return keep
        def notify(sender: Sender):
            sender.send()
        """
    answer = empty.write({"a.py": code}).ask("get_context", target="notify", to="Mail.send", mode="flow")
    assert "A call of `Sender.send` may go to, or through, these too: `a.py` `Queued.send`:4" in answer
    assert "Mail" not in empty.ask("get_context", target="Queued.send", mode="flow")


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.go", "package a; func f() {\n\trun(func(tx int) error {\n\t\tone()\n\t\ttwo()\n\t})\n}\n"),
        ("A.java", "class A { void f() {\n  run(tx -> {\n    one();\n    two();\n  });\n} }\n"),
        ("a.rs", "fn f() {\n  spawn(async move {\n    one();\n    two();\n  });\n}\n"),
        ("a.php", "<?php function f() {\n  run(function (): int {\n    one();\n    two();\n  });\n}\n"),
    ],
)
def test_the_statements_of_a_callback_keep_their_lines(empty, path, code):
    rows = code_of(empty.write({path: code}).ask("get_context", target="f", mode="flow"))
    assert [row.rstrip(";").split() for row in rows[2:]] == [["3", "one()"], ["4", "two()"]]


@pytest.mark.parametrize("budget", [1, 20, 60, 90, 130, 200, 400])
@pytest.mark.parametrize("target", ["shop/cart.py", "checkout", "nowhere, checkout"])
def test_it_keeps_to_the_budget_and_says_what_it_left_out(shop, budget, target):
    answer = shop.answer("get_context", target=target, mode="flow", token_budget=budget)
    assert len(answer.markdown) <= 4 * budget
    if budget >= 60 and len(answer.data["functions"]) < (7 if target.endswith(".py") else 1):
        assert "Left out" in answer.markdown


def test_a_list_that_starts_with_a_slash_is_not_one_path(shop):
    for target in (["/app/shop/money.py", "shop/cart.py"], "/app/shop/money.py, shop/cart.py"):
        assert len(shop.answer("get_context", target=target).data["answers"]) == 2


def test_a_route_that_a_library_serves_names_the_classes_to_read(empty):
    views = """
        from rest_framework import routers, serializers, viewsets
        from rest_framework.decorators import action

        class OrderSerializer(serializers.Serializer): ...

        class Orders(viewsets.ModelViewSet):
            serializer_class = OrderSerializer
            def get_queryset(self): ...
            @action(detail=True, methods=["post"])
            def cancel(self, request, pk): ...

        router = routers.SimpleRouter()
        router.register("orders", Orders, basename="order")
        """
    answer = empty.write({"api.py": views}).answer("get_context", target="POST /orders", mode="flow")
    assert "inherits. Its fields name `api.py` `OrderSerializer`:4." in answer.markdown
    assert [each["name"] for each in answer.data["functions"]] == ["Orders", "get_queryset"]


def test_a_branch_that_only_logs_and_a_constant_of_several_lines_are_shown(empty):
    code = """
        ORDER = [
            "cash",
            "card",
        ]
        API_KEY = (
            "hunter2"
        )
        def pay(failed):
            if failed:
                logger.error("no")
            return ORDER, API_KEY
        """
    answer = empty.write({"a.py": code}).ask("get_context", target="pay", mode="flow")
    assert code_of(answer)[1:] == ["9  if failed:", "10   logger.error(…)", "11  return ORDER, API_KEY"]
    assert '`ORDER = [ "cash", "card", ]`:1' in answer
    assert "hunter2" not in answer


TRAPS = {
    "a.py": (
        "def f(x):\n    y = 1.\n    s = 'a ( b, )'\n    t = '''a\n    # b\n    '''\n    log.info(x); go(x)\n"
        "    one = (\n        x,\n    )\n    password = (\n        'hunter2'\n    )\n",
        ["y = 1.", "s = 'a ( b, )'", "t = '''a # b '''", "log.info(x); go(x)", "one = (x,)", "password = ('…')"],
    ),
    "a.rs": (
        'fn f(n: usize) -> usize {\n    let end = n; /* it\'s (odd */\n    go("é\n// b");\n    end\n}\n',
        ["let end = n;", 'go("é // b");', "end"],
    ),
    "a.rb": (
        "def f(a)\n  q = <<~SQL\n    #{a} = #{a}\n  SQL\n  r = /\\( #{a}/\n=begin\n  old\n=end\n  go\nend\n",
        ["q = <<~SQL #{a} = #{a} SQL", "r = /\\( #{a}/", "go"],
    ),
    "a.php": ("<?php\nfunction f() {\n    # it's (\n    go(); # (\n    stop();\n}\n", ["go();", "stop();"]),
    "a.vue": ("<script>\nfunction f() {\n  r = /[(]`/\n  // no\n  go()\n}\n</script>\n", ["r = /[(]`/", "go()"]),
    "a.kt": ('fun f() {\n  go(\n    """\n    // a\n    """,\n  )\n}\n', ['go(""" // a """)']),
    "a.c": (
        'int f(int *p) {\n#ifdef A\n  *p = 1; /* set (\n  more */\n#endif\n  go("/*");\n}\n',
        ["#ifdef A", "*p = 1;", "#endif", 'go("/*");'],
    ),
    "a.go": (
        "package a\nfunc f() error {\n\tif err != nil {\n\t\treturn retry(err)\n\t}\n\treturn nil\n}\n",
        ["if err != nil {", "return retry(err)", "return nil"],
    ),
    "a.razor": ("@code {\n  void f() {\n    Go(); // (\n    Stop();\n  }\n}\n", ["Go(); // (", "Stop();", "}"]),
    "a.ipynb": (
        json.dumps({"cells": [{"cell_type": "code", "source": ["def f():\n", '    go("x")']}]}, indent=1),
        ['go("x")'],
    ),
}


def test_no_code_is_taken_for_a_comment_and_no_string_for_code(empty):
    empty.write({path: code for path, (code, _) in TRAPS.items()})
    for path, (_, body) in TRAPS.items():
        rows = code_of(empty.ask("get_context", target=f"{path}::f", mode="flow"))
        assert [row.partition(" ")[2].strip() for row in rows[1:]] == body, path


@pytest.mark.parametrize(("path", "marks"), [("Poll.java", "static final"), ("Poll.cs", "const")])
def test_a_constant_has_its_value_where_the_signature_has_none(empty, path, marks):
    code = f"""
        class Poll {{
            {marks} int WAIT = 60;
            {marks} String PASSWORD = "hunter2hunter2";
            void run() {{ sleep(WAIT, PASSWORD); }}
        }}
        """
    answer = empty.write({path: code}).ask("get_context", target="Poll.run", mode="flow")
    assert "`WAIT = 60;`:2" in answer and "hunter2" not in answer
