"""The `validate` and `rules` tools."""
