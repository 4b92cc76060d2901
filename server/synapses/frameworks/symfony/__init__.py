"""Symfony."""
