"""The code that renders Django and Jinja templates, and the named URLs in them."""
