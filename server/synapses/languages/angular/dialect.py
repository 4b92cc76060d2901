"""A template resolves as TypeScript does."""

from synapses.languages.typescript.dialect import Dialect

__all__ = ["Dialect"]
