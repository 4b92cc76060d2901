"""Twig templates, which are written like Jinja's and use PHP's objects."""
