"""What an editor shows, free of any protocol."""
