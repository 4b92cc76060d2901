"""A view resolves as any other PHP does."""

from synapses.languages.php.dialect import Dialect

__all__ = ["Dialect"]
