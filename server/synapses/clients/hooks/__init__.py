"""What `synapses hook` does after an edit and at the start of a chat. Only findings.py may load the graph."""
