"""fetch and its wrappers."""
