"""actix-web."""
