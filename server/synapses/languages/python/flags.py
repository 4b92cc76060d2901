"""What Python's lowering tells its dialect. The resolver reads these without loading a parser."""

from synapses.model.facts import DIALECT_FLAG

CLASS_METHOD = DIALECT_FLAG
ANNOTATED = DIALECT_FLAG << 1
FIXTURE = DIALECT_FLAG << 2
DECORATED = "@"
"""The name, inside a function, of what its outermost decorator makes of it."""
