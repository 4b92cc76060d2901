"""A relation's value is what TypeScript gets from the client."""

from synapses.languages.typescript.dialect import Dialect

__all__ = ["Dialect"]
