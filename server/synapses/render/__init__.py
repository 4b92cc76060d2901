"""Data to Markdown, within a budget."""
