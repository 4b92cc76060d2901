import pytest

FILES = {
    "shop/__init__.py": "",
    "shop/models.py": """
        from django.db import models

        class Order(models.Model):
            note = models.TextField()

            def total_price(self):
                return 1

            def save(self):
                super().save()
    """,
    "shop/views.py": """
        from django.shortcuts import render
        from shop.models import Order

        def detail(request):
            return render(request, "shop/order.html", {"order": Order()})
    """,
    "shop/urls.py": """
        from django.urls import path
        from shop import views

        urlpatterns = [path("order/", views.detail, name="order-detail")]
    """,
    "shop/templates/shop/order.html": """
        <p>{{ order.total_price }}</p>
        <p>{{ order.note }} {{ order.pk }} {{ order.save }}</p>
        <a href="{% url 'order-detail' %}"></a>
    """,
}
MODELS, PAGE = "shop/models.py", "shop/templates/shop/order.html"


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([(MODELS, "total_price", "gross")], [f"{PAGE}:1 Order.total_price was renamed to gross"]),
        ([(MODELS, "note = models.TextField()", "")], [f"{PAGE}:2 Order.note was removed from {MODELS}"]),
        (
            [("shop/urls.py", "order-detail", "order")],
            [f"{PAGE}:3 the route ANY /order can no longer be reached this way"],
        ),
        ([(MODELS, "total_price", "gross"), (PAGE, "total_price", "gross")], []),
        ([(MODELS, "    def save(self):\n        super().save()", "")], []),
        ([(PAGE, "order.pk", "order.anything|safe")], []),
    ],
)
def test_what_is_reported(codebase, edits, expected):
    assert codebase.broken_by(*edits) == expected
