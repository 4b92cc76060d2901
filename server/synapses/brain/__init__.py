"""What a local model adds to the graph. Everything else works, at the same speed, without it."""
