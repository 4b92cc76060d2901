"""Code that nothing reaches. `search.py` is the entry."""
