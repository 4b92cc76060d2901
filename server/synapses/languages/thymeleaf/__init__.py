"""Thymeleaf templates, whose expressions are read as Java."""
