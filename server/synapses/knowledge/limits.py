"""Limits on what is stored, set above what real use brings. docs/knowledge.md lists them."""

from collections.abc import Sized

from synapses.model.errors import UserError

MAX_CONTENT = 100_000
MAX_TITLE = 500
MAX_MESSAGE = 4_000
MAX_NAME = 80
MAX_ANCHORS = 100
MAX_TAGS = 50
MAX_TASKS_PER_PLAN = 500
MAX_CLAIM_MINUTES = 24 * 60
MAX_RESULTS = 200


def require_at_most(limit: int, value: Sized, name: str) -> None:
    if len(value) > limit:
        unit = "characters" if isinstance(value, str) else "items"
        raise UserError(f"`{name}` has {len(value):,} {unit}, and the limit is {limit:,}. Nothing was saved.")


def checked_limit(limit: int) -> int:
    if not 1 <= limit <= MAX_RESULTS:
        raise UserError(f"`limit` must be between 1 and {MAX_RESULTS}, not {limit}.")
    return limit
