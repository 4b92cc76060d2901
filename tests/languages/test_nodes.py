"""What a node says of its definition, in each language of tier 0."""

import pytest

CART = {
    "cart.py": '''
        class Cart:
            @traced
            def total(self,
                      tax: int) -> int:
                """Adds up the items. Then rounds."""
                return 0

            def _hidden(self): ...
    ''',
    "cart.ts": """
        export class Cart {
          /** Adds up the items. Then rounds. */
          total(tax: number): number {
            return 0;
          }
          private _hidden() {}
        }
    """,
    "cart.go": """
        package shop
        type Cart struct{}
        // Adds up the items. Then rounds.
        func (c *Cart) Total(tax int) int {
            return 0
        }
        func (c *Cart) _hidden() {}
    """,
    "Cart.java": """
        public class Cart {
          /** Adds up the items. Then rounds. */
          public int total(int tax) {
            return 0;
          }
          private void _hidden() {}
        }
    """,
    "cart.rs": """
        pub struct Cart;
        impl Cart {
            /// Adds up the items. Then rounds.
            pub fn total(&self, tax: i32) -> i32 {
                0
            }
            fn _hidden(&self) {}
        }
    """,
    "Cart.cs": """
        public class Cart {
          /// <summary>Adds up the items. Then rounds.</summary>
          public int Total(int tax) {
            return 0;
          }
          private void _hidden() {}
        }
    """,
}


@pytest.mark.parametrize("name", CART)
def test_a_method_has_its_place_signature_summary_and_visibility(project, name):
    with project.write({name: CART[name], f"tests/{name}": CART[name]}).workspace.reading() as graph:
        nodes = {node.qualified_name.lower(): node for node in graph.nodes_in(name)}
        total, lines = nodes["cart.total"], graph.lines(name)
        assert (total.kind, total.parent, total.summary) == ("method", nodes["cart"].id, "Adds up the items.")
        assert lines[total.line - 1][total.column :].startswith(total.name)
        assert "0" in "".join(lines[total.line : total.end_line]) and "_hidden" not in lines[total.end_line - 1]
        assert "tax" in total.signature and "\n" not in total.signature and "0" not in total.signature
        assert (total.exported, nodes["cart._hidden"].exported) == (True, False)
        assert not total.is_test and all(node.is_test for node in graph.nodes_in(f"tests/{name}"))
