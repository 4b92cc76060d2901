"""What the project and the user can set, read from JSON with comments."""
