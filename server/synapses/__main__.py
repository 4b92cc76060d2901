"""`python -m synapses` is the `synapses` command."""

from synapses.cli.main import main

main()
