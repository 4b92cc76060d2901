"""Architecture rules: what the settings forbid, found in the graph."""
