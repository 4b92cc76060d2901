"""Frameworks in which a file's path is its route."""
