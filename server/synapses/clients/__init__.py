"""The coding agents that Synapses can be connected to."""
