"""`synapses mcp`: serves a client on stdio from whichever server has the project."""
