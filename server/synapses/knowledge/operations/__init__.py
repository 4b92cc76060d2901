"""What agents and people can do with knowledge."""
