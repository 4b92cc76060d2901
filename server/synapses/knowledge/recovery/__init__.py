"""Keeps a project's knowledge through moves, copies and new clones, and out of other projects."""
