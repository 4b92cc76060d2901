// A small shop with a front end, which the scenario's project holds beside Django.

export const APPLICATION = {
  "manage.py": `import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")
`,
  "shop/__init__.py": "",
  "shop/settings.py": `ROOT_URLCONF = "shop.urls"
`,
  "shop/urls.py": `from django.urls import path

from shop import views

urlpatterns = [path("items/<slug:name>/", views.item_page)]
`,
  "shop/views.py": `from django.shortcuts import render

from shop.prices import price_of


def item_page(request, name):
    return render(request, "shop/item.html", {"price": price_of(name)})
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


def test_page(request):
    assert item_page(request, "tea")
`,
  "tests/test_admin.py": `from django.contrib.admin.options import ModelAdmin


def test_form_has_the_fields(model, site, request):
    assert ModelAdmin(model, site).get_form(request).base_fields
`,
};
