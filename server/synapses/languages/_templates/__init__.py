"""What the template languages share."""
