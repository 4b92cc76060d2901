"""The graph database, and the unsaved text laid over it. All of its SQL lives here."""
