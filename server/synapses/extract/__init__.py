"""Turns one file's path and text into facts. Nothing here reads another file."""
