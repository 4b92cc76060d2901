"""What the server says about itself. The relay says the same without loading the SDK."""

NAME = "synapses"
INSTRUCTIONS = (
    "Synapses keeps a live graph of this codebase, unsaved edits included. Before you read files or grep, call "
    "search to find code, and get_context for a symbol's source, callers and callees. Call get_impact before you "
    "change a signature, and validate after you edit."
)
