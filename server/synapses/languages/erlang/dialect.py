"""Erlang and Elixir resolve names alike."""

from synapses.languages._beam.dialect import BeamDialect as Dialect

__all__ = ["Dialect"]
