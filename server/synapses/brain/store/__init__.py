"""The brain's cache. All of its SQL lives here."""
