"""A notebook resolves as any other Python does."""

from synapses.languages.python.dialect import Dialect

__all__ = ["Dialect"]
