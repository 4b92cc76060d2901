import pytest

FILES = {
    "shop.py": "class Cart:\n    def total(self): ...\n",
    "views.py": """
        from django.shortcuts import render
        from shop import Cart

        def show(request):
            return render(request, "cart.html", {"cart": Cart()})
    """,
    "templates/cart.html": "<b>{{ cart.total }}</b>\n",
    "row.component.ts": """
        import { Component } from "@angular/core";
        @Component({ selector: "app-row", template: `<app-row (click)="save()" />` })
        export class Row { save() {} }
    """,
}


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("shop.py", "total", "amount"), ["templates/cart.html:1 Cart.total was renamed to amount"]),
        (("row.component.ts", "{ save()", "{ store()"), ["row.component.ts:2 Row.save was renamed to store"]),
        (("row.component.ts", "(click)", '[hidden]="true" (click)'), []),
    ],
)
def test_what_is_reported(codebase, edit, expected):
    assert codebase.broken_by(edit) == expected
