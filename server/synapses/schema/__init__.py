"""Checks JSON against annotated classes, and describes those classes as JSON schemas: settings and tools alike."""
