"""Turns facts into edges, with one resolver for every language."""
