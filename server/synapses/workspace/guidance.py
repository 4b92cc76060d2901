"""What agents are told about when to use each tool."""

SERVER_INSTRUCTIONS = """\
Synapses holds a live graph of this codebase, unsaved edits included. It resolves imports and types, so it knows \
which `save` a call means, and its answers are never stale.
- To find code, use `search` before grep: a name, words for what it does, or mode `exact` for literal text.
- Before reading or changing a function or class, call `get_context` with your intent. One call gives its source, \
its callers with the code at each call, its tests, and the rules and notes on it.
- New to the code? `get_context` with mode `map`, then `outline` for a file or folder, and `path` for how A reaches B.
- Before renaming, removing or changing a signature, call `get_impact`. After editing, call it with `diff: "HEAD"` \
for the callers left behind and the tests to run, then `validate`.
Any `file:line` in an answer is a valid target. "Possible" means matched by name only. Answers say what they left \
out; raise `token_budget` for more."""
