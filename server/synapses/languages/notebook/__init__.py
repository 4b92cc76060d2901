"""Jupyter notebooks, whose code cells are read as Python."""
