"""HTTP clients of Rust."""
