"""The knowledge database. All of its SQL lives here."""
