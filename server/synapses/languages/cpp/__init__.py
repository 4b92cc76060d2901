"""C++, and the headers of both languages."""
