"""Knowledge as Markdown."""
