"""HTTP clients of Java."""
