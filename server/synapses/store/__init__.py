"""The SQLite databases. All SQL lives here."""
