"""Follows a function through arguments, results, fields, containers and decorators to where it is called."""
