"""One project's root, settings and graph: all that a feature needs to know of it."""
