"""The kinds of edge, and what each means. Impact, paths, carving, rules and the export all read this one table."""

from enum import Flag, IntEnum, StrEnum, auto
from typing import Self


class EdgeFamily(StrEnum):
    """Kinds that carving weighs alike, and that answers list under one heading."""

    CALL = "call"
    IMPORT = "import"
    REFERENCE = "reference"
    INHERITANCE = "inheritance"
    TYPE = "type"
    DATA_FLOW = "data_flow"
    CONTAINMENT = "containment"


class EdgeTrait(Flag):
    USE = auto()
    """A change of the target can break the source, so impact follows it backwards."""
    RUNS = auto()
    """Control passes to the target, so a path prefers it and a test reaches code through it."""
    DISPATCHED = auto()
    """It may end up in an override of the target."""
    NAMED = auto()
    """The target is written at the site, which a hover can point at. Other kinds share a site with one of these."""
    BANNED = auto()
    """A rule that bans the use of a definition covers it without naming its kind."""


_USE, _RUNS, _DISPATCHED, _NAMED, _BANNED = EdgeTrait
_NO_TRAITS = EdgeTrait(0)


class EdgeKind(IntEnum):
    """Each row is: the number in the graph database, the verb, the family and the traits."""

    CALLS = 0, "call", EdgeFamily.CALL, _USE | _NAMED | _BANNED | _DISPATCHED | _RUNS
    IMPORTS = 1, "import", EdgeFamily.IMPORT, _USE | _NAMED
    REFERENCES = 2, "use", EdgeFamily.REFERENCE, _USE | _NAMED | _BANNED | _DISPATCHED
    EXTENDS = 3, "extend", EdgeFamily.INHERITANCE, _USE | _NAMED | _BANNED
    IMPLEMENTS = 4, "implement", EdgeFamily.INHERITANCE, _USE | _NAMED | _BANNED
    EMBEDS = 5, "embed", EdgeFamily.INHERITANCE, _USE | _NAMED | _BANNED
    OVERRIDES = 6, "override", EdgeFamily.INHERITANCE, _NO_TRAITS
    RETURNS = 7, "return", EdgeFamily.TYPE, _USE | _NAMED | _BANNED
    RECEIVES = 8, "receive", EdgeFamily.TYPE, _BANNED
    DATA_FLOWS = 9, "feed", EdgeFamily.DATA_FLOW, _NO_TRAITS
    CONTAINS = 10, "contain", EdgeFamily.CONTAINMENT, _NO_TRAITS
    HANDLED_BY = 11, "run", EdgeFamily.CALL, _USE | _DISPATCHED | _RUNS
    SENDS = 12, "send", EdgeFamily.CALL, _USE | _NAMED | _RUNS
    RENDERS = 13, "render", EdgeFamily.CALL, _USE | _NAMED | _RUNS

    verb: str
    """As in "must not call"; with an s, as in "calls"."""
    family: EdgeFamily
    is_use: bool
    runs_target: bool
    is_dispatched: bool
    names_target: bool
    is_banned_by_default: bool

    def __new__(
        cls, number: int, verb: str = "", family: EdgeFamily = EdgeFamily.REFERENCE, traits: EdgeTrait = _NO_TRAITS
    ) -> Self:
        kind = int.__new__(cls, number)
        kind._value_, kind.verb, kind.family = number, verb, family
        # Plain attributes, because walks read them for every edge.
        kind.is_use = _USE in traits
        kind.runs_target = _RUNS in traits
        kind.is_dispatched = _DISPATCHED in traits
        kind.names_target = _NAMED in traits
        kind.is_banned_by_default = _BANNED in traits
        return kind
