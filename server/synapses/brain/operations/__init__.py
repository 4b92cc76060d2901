"""The `lookup_docs` tool."""
