"""Joins the ends that all files gave into nodes and edges. The result depends on nothing else, so it is never stale."""
