"""The edit check: the uses that a change has certainly broken. `check.py` is the entry, and nothing here is stored."""
