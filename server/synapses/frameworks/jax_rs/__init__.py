"""JAX-RS."""
