"""`python -m synapses` is the `synapses` command."""

import sys

from synapses.clients.hooks.events import REPLY_FORMATS

# The hooks that `connect` installs start here, and skip the loading of click.
match sys.argv[1:]:
    case ["hook", client, folder] if client in REPLY_FORMATS and not folder.startswith("-"):
        from pathlib import Path

        from synapses.cli.hook import run_hook

        run_hook(client, Path(folder).absolute())
    case _:
        from synapses.cli.main import main

        main()
