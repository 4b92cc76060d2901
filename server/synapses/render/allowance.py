"""How much an answer may say."""

from typing import NamedTuple

# About the length of a default answer in which every side list is full.
_USUAL_CHARACTERS = 3000


class Allowance(NamedTuple):
    characters: int
    """The ceiling, up to which what was asked for is given whole."""
    asked_for: bool = False
    """Whether somebody set a budget. Only then do the side lists grow with it."""

    def is_for_reading(self, intent: str) -> bool:
        """With no budget and no change in view, the code is what is wanted, and the rest is kept to a few lines."""
        return intent == "understand" and not self.asked_for

    def for_side_list(self, usual: int) -> int:
        scaled = usual * self.characters // _USUAL_CHARACTERS
        return scaled if self.asked_for else min(usual, scaled)
