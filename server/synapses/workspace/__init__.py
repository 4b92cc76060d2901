"""One project's operations, each defined once for every adapter."""
