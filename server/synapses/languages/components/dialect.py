"""A component's script resolves as any other TypeScript does."""

from synapses.languages.typescript.dialect import Dialect

__all__ = ["Dialect"]
