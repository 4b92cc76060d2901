"""Django and Jinja templates, whose expressions are read as Python."""
