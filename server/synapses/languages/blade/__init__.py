"""Blade views, whose code is read as PHP."""
