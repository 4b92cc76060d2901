"""What the lowerings of Go and Rust share."""
