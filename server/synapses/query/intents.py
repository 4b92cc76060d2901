"""What each intent values. These tables are all the weights that carving has."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from synapses.model.edge_kinds import EdgeFamily
from synapses.model.errors import UserError
from synapses.model.graph import EdgeKind

Intent = Literal["modify", "debug", "review", "add", "plan", "understand"]


class Profile(NamedTuple):
    intent: str
    weights: Mapping[EdgeKind, tuple[float, float]]
    """For following an edge forwards (what the target uses) and backwards (what uses it)."""
    nearby: float
    """For the definitions next to the target in its file."""
    similar: float
    """For those that have rare identifiers in common with it."""
    tests: float
    """A factor for test code, and `error_paths` one for sites in a raise or a handler."""
    error_paths: float = 1.0
    decay: float = 0.5
    depth: int = 2


def profile_for(
    intent: str,
    *,
    decay: float | None = None,
    depth: int | None = None,
    weights: Mapping[str, float] | None = None,
    factors: Mapping[str, float] | None = None,
) -> Profile:
    """By the name of an edge kind, `weights` replace the intent's own and `factors` multiply the result."""
    if intent not in _PROFILES:
        raise UserError(f"Unknown intent {intent!r}. Use one of: {', '.join(_PROFILES)}.")
    profile = _PROFILES[intent]
    # Definitions are near each other because one file or class contains them.
    pairs = {**profile.weights, EdgeKind.CONTAINS: (profile.nearby, profile.nearby)}
    pairs.update((EdgeKind[kind], (weight, weight)) for kind, weight in (weights or {}).items())
    for kind, factor in (factors or {}).items():
        forwards, backwards = pairs[EdgeKind[kind]]
        pairs[EdgeKind[kind]] = forwards * factor, backwards * factor
    return profile._replace(
        weights=pairs,
        nearby=pairs[EdgeKind.CONTAINS][0],
        decay=profile.decay if decay is None else decay,
        depth=profile.depth if depth is None else depth,
    )


def _weights(
    *,
    calls: tuple[float, float],
    references: tuple[float, float],
    inheritance: tuple[float, float],
    types: float,
    flows: float,
    imports: float,
) -> dict[EdgeKind, tuple[float, float]]:
    of_family = {
        EdgeFamily.CALL: calls,
        EdgeFamily.REFERENCE: references,
        EdgeFamily.INHERITANCE: inheritance,
        EdgeFamily.TYPE: (types, types),
        EdgeFamily.DATA_FLOW: (flows, flows),
        EdgeFamily.IMPORT: (imports, imports),
    }
    return {kind: of_family[kind.family] for kind in EdgeKind if kind.family in of_family}


# fmt: off
_PROFILES = {profile.intent: profile for profile in (
    Profile("modify",
            _weights(calls=(1.2, 1), references=(0.4, 0.8), inheritance=(1, 1), types=0.3, flows=0.1, imports=0.5),
            nearby=0.7, similar=1.5, tests=0.5),
    Profile("debug",
            _weights(calls=(1, 1), references=(0.5, 0.5), inheritance=(0.5, 0.8), types=0.2, flows=1, imports=0.3),
            nearby=0.05, similar=0.2, tests=0.3, error_paths=3, decay=0.7, depth=3),
    Profile("review",
            _weights(calls=(0.3, 0.8), references=(0.2, 0.6), inheritance=(2, 2), types=0.6, flows=0.1, imports=0.5),
            nearby=0.1, similar=0.2, tests=2),
    Profile("add",
            _weights(calls=(0.3, 0.3), references=(0.3, 0.8), inheritance=(1.5, 1), types=0.4, flows=0, imports=0.4),
            nearby=1.5, similar=1, tests=0.5),
    Profile("plan",
            _weights(calls=(0.5, 0.8), references=(0.6, 0.6), inheritance=(1.2, 1.2), types=1, flows=0.1, imports=1),
            nearby=0, similar=0.1, tests=0.2, decay=0.7, depth=3),
    Profile("understand",
            _weights(calls=(1, 0.8), references=(0.7, 0.5), inheritance=(1, 0.8), types=0.8, flows=0.4, imports=0.6),
            nearby=0.15, similar=0.3, tests=0.3),
)}
# fmt: on
