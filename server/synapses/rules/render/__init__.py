"""Rules and violations as Markdown, terminal text, JSON and SARIF."""
