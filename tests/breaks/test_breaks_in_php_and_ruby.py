import pytest

FILES = {
    "php/Store.php": "<?php\ninterface Store {\n  function keep($item);\n}\n",
    "php/Shelf.php": """
        <?php
        class Shelf implements Store {
          function keep($item) {}
          function fill($count, $label = null) {}
          function stack(...$items) {}
        }
        class Proxy { function __call($name, $arguments) {} }
    """,
    "php/app.php": """
        <?php
        function run(Shelf $shelf, Proxy $proxy, array $all) {
          $shelf->fill(1);
          // more
        }
    """,
    "lib/cart.rb": """
        class Cart
          attr_accessor :owner
          def initialize(size); end
          def total; end
          def add(first = 1, item, gift: false); end
          def note(options); end
        end
        class Pool
          def self.new = super(1)
          def initialize(size); end
        end
    """,
    "lib/app.rb": """
        cart = Cart.new(1)
        cart.total
        # more
    """,
}


@pytest.mark.parametrize(
    ("edit", "broken"),
    [
        (("php/Shelf.php", "fill(", "refill("), "php/app.php:3 Shelf.fill was renamed to refill"),
        (("php/Shelf.php", "$label = null", "$label"), "php/app.php:3 Shelf.fill needs label"),
        (("php/app.php", "// more", "$shelf->fill(1, name: 2);"), "php/app.php:4 Shelf.fill has no parameter name"),
        (("php/app.php", "// more", "$shelf->drain();"), "php/app.php:4 Shelf has no drain"),
        (("php/Store.php", "$item", "$item, $count"), "php/Shelf.php:3 "),
        (("php/Store.php", "}", "  function drop();\n}"), "php/Shelf.php:2 "),
        (("lib/cart.rb", "def total", "def sum"), "lib/app.rb:2 Cart.total was renamed to sum"),
        (("lib/cart.rb", "def total", "def total(tax)"), "lib/app.rb:2 Cart.total needs tax"),
        (("lib/cart.rb", "(size)", "(size, owner:)"), "lib/app.rb:1 Cart needs owner"),
        (("lib/app.rb", "# more", "cart.add 1, wrap: true"), "lib/app.rb:3 Cart.add has no parameter wrap"),
    ],
)
def test_what_certainly_breaks(codebase, edit, broken):
    [found] = codebase.broken_by(edit)
    assert found.startswith(broken)


@pytest.mark.parametrize(
    "call",
    [
        "$shelf->fill(1, 2, 3);",
        "$shelf->fill(...$all);",
        "$shelf->stack(any: 1);",
        "$shelf->FILL(1);",
        "$proxy->anything();",
        "if (method_exists($shelf, 'drain')) { $shelf->drain(); }",
    ],
)
def test_what_php_allows(codebase, call):
    assert codebase.broken_by(("php/app.php", "// more", call)) == []


@pytest.mark.parametrize(
    "call",
    [
        "cart.add(1)",
        "cart.add(*ARGV) { 1 }",
        "cart.note(a: 1, b: 2)",
        "cart.owner = 1",
        "cart.to_yaml",
        "Pool.new",
        "assert_raises(ArgumentError) { cart.total(1) }",
    ],
)
def test_what_ruby_allows(codebase, call):
    assert codebase.broken_by(("lib/app.rb", "# more", call)) == []
