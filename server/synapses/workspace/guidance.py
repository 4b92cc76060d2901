"""What agents are told about when to use each tool."""

SERVER_INSTRUCTIONS = """\
Synapses holds a live graph of this codebase, unsaved edits included. It resolves imports and types, so it knows \
which `save` a call means.
- Who uses X? `get_impact` gives every call site with its code, then accounts for every other line that has the name, \
in all text files: templates, configuration and docs too. It has run the grep, so you need not.
- To read code, call `get_context`: the whole source, callers and callees. `target` takes several targets at once, \
or a pasted stack trace. Mode `outline` shows a file or folder, and `map` the packages.
- To follow what happens, use its mode `flow`: the code of functions or routes, with their helpers and line numbers, \
condensed. With `to` it has every function on the way; mode `path` gives only the hops.
- To find code, `search` by name or by words. Mode `exact` is grep for literal text, or for `a|b`.
- After editing, call `get_impact` with `diff: "HEAD"` for what was left behind and the tests to run, then `validate`.
Any `file:line` in code is a target. "Possible" means matched by name only. Calls through names that are built at \
run time are not seen. An answer says what it left out or did not search; a `token_budget` brings more."""
