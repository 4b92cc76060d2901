"""axum."""
