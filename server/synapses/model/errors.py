"""Failures that the user can act on. Adapters show their text, never a traceback."""


class UserError(Exception):
    """The message names the cause and says what to do."""


class IndexBusy(UserError):
    """The graph is being updated, and the caller chose not to wait for it."""
