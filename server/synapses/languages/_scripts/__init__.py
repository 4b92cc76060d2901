"""What PHP and Ruby share."""
