"""Flags of definitions that only these languages have."""

from synapses.model.facts import DIALECT_FLAG

SEALED = DIALECT_FLAG
"""A type that nothing derives from."""
PARTIAL = DIALECT_FLAG << 1
EXPLICIT = DIALECT_FLAG << 2
"""A member that is reached only through the interface that it implements."""
OVERRIDING = DIALECT_FLAG << 3

DECONSTRUCT = "Deconstruct"
"""The method whose parameters are a value's parts, in positional patterns."""
INDEXER = "this[]"
CONVERSION = "implicit operator"
