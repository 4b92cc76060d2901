// A small shop with a front end, beside Django in the scenario's project. It uses Flask: Django is no library there.

export const APPLICATION = {
  ".gitignore": ".venv\n",
  "shop/__init__.py": "",
  "shop/views.py": `from flask import Flask, render_template

from shop.prices import price_of

app = Flask(__name__)


@app.get("/items/<name>/")
def item_page(name):
    return render_template("shop/item.html", price=price_of(name))
`,
  "shop/prices.py": `PRICES = {"tea": 3, "cake": 4}


def price_of(item):
    """What one costs today."""
    return PRICES[item]
`,
  "shop/templates/shop/item.html": `<p>{{ price }}</p>
`,
  "web/items.ts": `export function loadItem(name: string) {
  return fetch(\`/items/\${name}/\`);
}
`,
  "tests/test_shop.py": `from shop.prices import price_of
from shop.views import item_page


def test_price():
    assert price_of("tea") == 3


def test_page():
    assert item_page("tea")
`,
  "tests/test_admin.py": `from django.contrib.admin.options import ModelAdmin


def test_form_has_the_fields(model, site, request):
    assert ModelAdmin(model, site).get_form(request).base_fields
`,
};
