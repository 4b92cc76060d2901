"""A live code graph, served to editors over LSP and to agents over MCP."""

__version__ = "0.1.0"
NAME = "synapses"
