"""Angular templates, in files of their own and inside components."""
