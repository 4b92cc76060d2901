"""The parameters that `@dataclass` and `NamedTuple` make of a class's fields."""

import re
from collections.abc import Callable, Iterator, Sequence

from synapses.model.facts import KEYWORD_ONLY, OPTIONAL, VARIADIC, Parameter
from synapses.resolve.symbols import CONSTRUCTORS, Symbol
from synapses.resolve.values import External, MaybeValue, is_own

_ANYTHING: tuple[Parameter, ...] = (("*", None, VARIADIC), ("**", None, VARIADIC | KEYWORD_ONLY))
_DATACLASS = re.compile(r"^\s*@(dataclasses\.)?dataclass\b", re.MULTILINE)
_IRREGULAR = re.compile(r"kw_only|KW_ONLY|\binit\s*=")
_FIELD_WITHOUT_DEFAULT = re.compile(r"=\s*(dataclasses\.)?field\((?!.*default).*\)")
_BASES_WITHOUT_FIELDS = ("abc.ABC", "typing.Generic", "typing.NamedTuple")


def generated_parameters(
    ancestry: Sequence[MaybeValue], text_of: Callable[[Symbol], str]
) -> tuple[Parameter, ...] | None:
    """None where a constructor that is written out comes first, or nothing is generated."""
    classes = [ancestor.symbol for ancestor in ancestry if is_own(ancestor)]
    others = [getattr(one, "name", "") for one in ancestry if one is None or isinstance(one, External)]
    if "typing.NamedTuple" in others:
        generating = classes[-1:]
    else:
        generating = [one for one in classes if _DATACLASS.search(text_of(one).partition(f"class {one.name}")[0])]
    if not generating or any(CONSTRUCTORS in one.members for one in classes[: classes.index(generating[0]) + 1]):
        return None
    if not set(others).issubset(_BASES_WITHOUT_FIELDS) or any(_IRREGULAR.search(text_of(one)) for one in generating):
        return _ANYTHING
    by_name = {field[0]: field for one in reversed(generating) for field in _fields(one, text_of)}
    return tuple(by_name.values())


def _fields(owner: Symbol, text_of: Callable[[Symbol], str]) -> Iterator[Parameter]:
    for name, (member, *_) in owner.members.items():
        text = " ".join(text_of(member).split()) if member.kind == "field" else ""
        if (found := re.search(rf"(?<![\w.]){name} ?:(.*)", text)) and "ClassVar" not in found[1]:
            has_default = "=" in found[1] and not _FIELD_WITHOUT_DEFAULT.search(found[1])
            yield name, None, OPTIONAL if has_default else 0
