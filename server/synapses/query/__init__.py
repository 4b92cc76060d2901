"""Questions about the graph, answered as data."""
