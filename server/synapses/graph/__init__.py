"""The in-memory graph, and algorithms over it."""
