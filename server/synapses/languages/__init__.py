"""One folder for each language, and the table that says which files are whose."""
