"""Turns tests into the commands that run just them. `commands.py` is the entry; the other modules know the runners."""
