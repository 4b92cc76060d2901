"""Keeps the graph current: discovery, workers and unsaved buffers."""
