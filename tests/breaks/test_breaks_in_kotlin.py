import pytest

FILES = {
    "shop/Cart.kt": """
        package shop
        interface Priced {
            fun price(tax: Int = 0): Int
        }
        class Cart(val owner: String) : Priced {
            override fun price(tax: Int) = 1
            fun put(item: String, count: Int = 1, then: () -> Unit = {}) {}
            fun note(vararg lines: String) {}
            fun check(a: Int, b: Int) {}
        }
        fun Cart.discount(percent: Int) {}
        fun cart(fill: Cart.() -> Unit) = Cart("me").apply(fill)
        val DEFAULT = Cart("nobody")
    """,
    "shop/Main.kt": """
        package shop
        import com.example.testing.note
        fun main(cart: Cart, lines: Array<String>) {
            cart.put("a") { }
            cart { discount(5) }
            cart.price()
            // more
        }
        // after
    """,
    "shop/Till.java": """
        package shop;
        class Till {
          String ring(Cart cart) { return cart.getOwner(); }
          // more
        }
    """,
}


@pytest.mark.parametrize(
    ("edit", "broken"),
    [
        (("shop/Cart.kt", "fun put(", "fun insert("), "shop/Main.kt:4 Cart.put was renamed to insert"),
        (("shop/Cart.kt", "count: Int = 1", "count: Int"), "shop/Main.kt:4 Cart.put needs count"),
        (("shop/Cart.kt", "Cart.discount(", "Cart.rebate("), "shop/Main.kt:5 Cart.discount was renamed to rebate"),
        (("shop/Cart.kt", "percent: Int", "percent: Int, code: Int"), "shop/Main.kt:5 Cart.discount needs code"),
        (("shop/Cart.kt", "percent: Int", "code: Int, percent: Int"), "shop/Main.kt:5 Cart.discount needs code"),
        (("shop/Cart.kt", "tax: Int = 0", "tax: Int"), "shop/Main.kt:6 Cart.price needs tax"),
        (("shop/Cart.kt", "val owner", "val buyer"), "shop/Till.java:3 Cart.owner was "),
        (("shop/Cart.kt", "Int\n}", "Int\n    fun weight(): Int\n}"), "shop/Cart.kt:6 Cart does not implement"),
        (("shop/Main.kt", "// more", 'cart.put("a", cuont = 2)'), "shop/Main.kt:7 Cart.put has no parameter cuont"),
        (("shop/Main.kt", "// more", "Cart()"), "shop/Main.kt:7 Cart needs owner"),
        (("shop/Main.kt", "// more", "cart.total"), "shop/Main.kt:7 Cart has no total"),
        (("shop/Main.kt", "// more", "cart.discuont(1)"), "shop/Main.kt:7 Cart has no discuont; did you mean discount"),
        (
            ("shop/Main.kt", "// after", "abstract class Gift : Priced { override fun cost() = 1 }"),
            "shop/Main.kt:9 Gift.cost overrides nothing",
        ),
    ],
)
def test_what_certainly_breaks(codebase, edit, broken):
    [found] = codebase.broken_by(edit)
    assert found.startswith(broken)


@pytest.mark.parametrize(
    ("path", "place", "code"),
    [
        ("shop/Main.kt", "// more", "cart.note(*lines)"),
        ("shop/Main.kt", "// more", "cart.note(1, important = true)"),
        ("shop/Main.kt", "// more", 'cart.put(count = 2, item = "a")'),
        ("shop/Main.kt", "// more", "cart.shouldBeEmpty()"),
        ("shop/Main.kt", "// more", "cart { check(true); measureTime { } }"),
        ("shop/Main.kt", "// more", "cart.javaClass"),
        ("shop/Main.kt", "// after", "class Key(val press: () -> Unit) { fun hit(key: Key) = key.press() }"),
        ("shop/Main.kt", "// after", "class Wrapped(inner: Priced) : Priced by inner"),
        ("shop/Main.kt", "// after", "enum class Fee : Priced { LOW { override fun price(tax: Int) = 1 } }"),
        ("shop/Till.java", "// more", "Object other() { CartKt.discount(CartKt.getDEFAULT(), 1); return null; }"),
    ],
)
def test_what_may_be_right(codebase, path, place, code):
    assert codebase.broken_by((path, place, code)) == []
