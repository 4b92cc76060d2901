from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synapses.query.stack_traces import frames_in, placed_frames

TRACES = {
    "python": (
        """
        Traceback (most recent call last):
          File "C:\\My Code\\run.py", line 3, in <module>
            main()
          File "/srv/shop/cart.py", line 16, in total
            return with_tax(sum(self.prices))
        ValueError: a price cannot be negative

        During handling of the above exception, another exception occurred:

        Traceback (most recent call last):
          File "a.py", line 1, in outer
          File "a.py", line 9, in inner
        """,
        ["/srv/shop/cart.py:16 total", "C:/My Code/run.py:3 ", "a.py:9 inner", "a.py:1 outer"],
    ),
    "ipython": (
        """
        ~/shop/cart.py in total(self)
             15         log("cart_totalled")
        ---> 16         return with_tax(sum(self.prices))

        File ~/shop/money.py:12, in Money.with_tax(amount)
        """,
        ["~/shop/money.py:12 Money.with_tax", "~/shop/cart.py:16 total"],
    ),
    "pytest": (
        "tests/test_cart.py:6: in test_total\n    Cart().total()\nshop/money.py:7: ValueError",
        ["shop/money.py:7 ", "tests/test_cart.py:6 test_total"],
    ),
    "javascript": (
        """
        TypeError: Cannot read properties of undefined
            at Cart.total [as sum] (/app/src/(shop)/cart.ts:12:5)
            at async new Till (file:///app/my%20src/till.js:3:1)
            at Object.<anonymous> (webpack:///./src/main.js?4f:7:2)
            at /app/index.js:1:9
        pay/<@http://localhost:3000/src/pay.js?t=17:40:11
        """,
        [
            "/app/src/(shop)/cart.ts:12 Cart.total",
            "/app/my src/till.js:3 Till",
            "/./src/main.js:7 ",
            "/app/index.js:1 ",
            "/src/pay.js:40 pay",
        ],
    ),
    "go": (
        """
        goroutine 1 [running]:
        example.com/shop/cart.(*Cart[...]).Total.func1({0x1, 0x2})
        \t/home/ci/shop/cart/cart.go:21 +0x1d
        main.main()
        \tC:/shop/main.go:8 +0x25
        """,
        ["/home/ci/shop/cart/cart.go:21 cart.Cart.Total", "C:/shop/main.go:8 main.main"],
    ),
    "java and kotlin": (
        """
        java.lang.IllegalStateException: empty
        \tat app//com.shop.Cart$Line.<init>(Cart.java:31)
        \tat com.shop.Cart.lambda$total$0(Cart.java:12) ~[shop.jar:1.0]
        \tat com.shop.TillKt.pay$default(Till.kt:5)
        """,
        [
            "com/shop/Cart.java:31 com.shop.Cart.Line",
            "com/shop/Cart.java:12 com.shop.Cart.total",
            "com/shop/Till.kt:5 com.shop.TillKt.pay",
        ],
    ),
    "rust": (
        """
        thread 'main' panicked at src/cart.rs:9:5:
           2: <shop::cart::Cart<T> as shop::Priced>::total::{{closure}}
                     at ./src/cart.rs:9:5
           3:     0x55d0 - shop::main::h0123456789abcdef
                     at /build/src/main.rs:4:5
        """,
        ["src/cart.rs:9 ", "./src/cart.rs:9 shop.cart.Cart.total", "/build/src/main.rs:4 shop.main"],
    ),
    "c#": (
        """
           at Shop.Cart`1.Total[T](Int32 count) in C:\\src\\Shop\\Cart.cs:line 12
           at Shop.Till.<PayAsync>d__4.MoveNext() in /src/Till.cs:line 30
           at Shop.Till..ctor(String name)
        """,
        ["C:/src/Shop/Cart.cs:12 Shop.Cart.Total", "/src/Till.cs:30 Shop.Till.PayAsync", ":0 Shop.Till"],
    ),
    "ruby": (
        """
        /app/lib/cart.rb:4:in `block (2 levels) in empty?': no items (RuntimeError)
        \tfrom /app/lib/till.rb:9:in 'Shop::Till#pay'
        \tfrom main.rb:1:in `<main>'
        """,
        ["/app/lib/cart.rb:4 empty?", "/app/lib/till.rb:9 Shop.Till.pay", "main.rb:1 "],
    ),
    "php": (
        """
        PHP Fatal error:  Uncaught Exception: empty in /www/src/Cart.php:12
        Stack trace:
        #0 /www/src/Till.php(30): Shop\\Cart->total(Array)
        #1 /www/index.php(3): Shop\\Till::pay()
        #2 {main}
        """,
        ["/www/src/Cart.php:12 Shop.Cart.total", "/www/src/Till.php:30 Shop.Till.pay", "/www/index.php:3 "],
    ),
    "prose": ("Look at this: it fails at 10:30, in cart.py, at line 3.", []),
}


@pytest.mark.parametrize("quote", ["", "> "])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", TRACES)
def test_frames_are_read_innermost_first(name, newline, quote):
    text, expected = TRACES[name]
    pasted = newline.join(quote + line for line in dedent(text).split("\n"))
    assert [f"{frame.path}:{frame.line} {frame.function}" for frame in frames_in(pasted)] == expected


@pytest.mark.parametrize(
    ("path", "line", "function", "expected"),
    [
        ("/srv/app/shop/cart.py", 16, "total", ("Cart.total", 16)),
        ("C:\\Python311\\Lib\\site-packages\\shop\\cart.py", 24, "total", ("GiftCart.total", 24)),
        ("/srv/app/shop/money.py", 1, "<module>", ("shop/money.py", 1)),
        ("/elsewhere/money.py", 7, "round_price", ("round_price", 7)),
        # Another version.
        ("/srv/app/shop/money.py", 900, "round_price", ("round_price", 0)),
        ("/srv/app/shop/money.py", 7, "with_tax", ("with_tax", 0)),
        # Namesakes of our files.
        ("/venv/lib/python3.11/site-packages/other/cart.py", 16, "total", None),
        ("/elsewhere/money.py", 7, "convert", None),
    ],
)
def test_frames_are_placed(shop, path, line, function, expected):
    with shop.workspace.reading() as graph:
        placed = placed_frames(graph, frames_in(f'File "{path}", line {line}, in {function}'))
    assert [(each.node.qualified_name or each.node.file, each.line) for each in placed] == [expected] * bool(expected)


def test_a_frame_with_no_path_is_placed_by_its_name(empty):
    empty.write({"src/Cart.cs": "namespace Shop;\nclass Cart {\n  int Total() { return 1; }\n}\n"})
    with empty.workspace.reading() as graph:
        placed = placed_frames(graph, frames_in("at System.Linq.Sums.Total()\nat Shop.Cart.Total()"))
    assert [(each.node.name, each.frame.depth) for each in placed] == [("Total", 1)]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([word for text, _ in TRACES.values() for word in text.split(" ")]) | st.text()))
def test_any_text_can_be_read(words):
    text = " ".join(words)
    assert all(0 <= frame.text_line <= text.count("\n") for frame in frames_in(text))
