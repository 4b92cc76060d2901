"""The SQL that rules need."""
