"""Go's net/http, and gorilla/mux."""
