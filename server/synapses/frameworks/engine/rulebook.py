"""The rules of the frameworks that a project uses in one family of languages, by library name."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

from synapses.frameworks.catalog import ANY_LIBRARY, WHOLE_FILE, Rule, frameworks, frameworks_called

FUNCTION = "function"
"""`function.delay` is the library name of that member of any function of the project."""
UNTYPED = "?"
"""`?app` is the library name of a value that is called `app`, and of which nothing else is known."""
_CACHED_NAMES = 20_000


def own_function(rule: Rule, written: str) -> Any:
    """The function of the framework's `actions.py` that a rule names as `name()`."""
    actions = import_module(f"synapses.frameworks.{frameworks()[rule.framework].folder}.actions")
    return getattr(actions, written.removesuffix("()"))


class Rulebook:
    def __init__(self, family: str, in_use: Iterable[str]) -> None:
        self.frameworks = [one for one in map(frameworks().__getitem__, in_use) if one.family == family]
        self._same = {other: usual for one in self.frameworks for other, usual in one.same.items()}
        self._rules: dict[str, list[Rule]] = defaultdict(list)
        self._known: set[str] = set()
        self._routers: set[str] = set()
        self._usual: dict[str, str] = {}
        self._family = family
        self.may_apply_to_call = lru_cache(_CACHED_NAMES)(self._may_apply_to_call)
        self.words = cache(self._words)
        for rule in (rule for one in self.frameworks for rule in one.rules):
            self._rules[rule.name].append(rule)
            if rule.action == "router" or rule.fields.get("router") == "$self":
                self._routers.add(rule.name)
            if rule.fields.get("router") == "$receiver":
                self._routers.add(rule.name.rpartition(".")[0])
        for name in (*self._rules, *self._same):
            while name:
                self._known.add(name)
                name = name.rpartition(".")[0]

    def usual_name(self, name: str) -> str:
        """The spelling that rules have for it."""
        if name not in self._usual:
            owner, _, last = name.rpartition(".")
            joined = f"{self.usual_name(owner)}.{last}" if owner and name not in self._same else name
            self._usual[name] = self._same.get(joined, joined)
        return self._usual[name]

    def knows(self, name: str) -> bool:
        """Whether a rule is about it, or about one of its members."""
        return name in self._known

    def is_router(self, name: str) -> bool:
        """Whether what a call of this name gives can be mounted."""
        return name in self._routers

    def rules_on(self, name: str) -> Sequence[Rule]:
        return self._rules.get(name, ())

    def rules_by_spelling(self, word: str, marked: Collection[str]) -> list[Rule]:
        """Those that take any call of this name, in the files that are marked with their framework."""
        return [rule for rule in self.rules_on(f"{ANY_LIBRARY}.{word}") if rule.framework in marked]

    def _may_apply_to_call(self, name: str) -> bool:
        """The name is dotted where the resolver knew the library."""
        called = frameworks_called(self._family, name)
        is_of_one_in_use = bool(called) and any(one.name in called for one in self.frameworks)
        return is_of_one_in_use and ("." not in name or self.knows(self.usual_name(name)))

    def _words(self, marked: tuple[str, ...]) -> set[tuple[str, str]]:
        """What to look for in the text of a file with these marks: each word, and a pattern for what follows it."""
        rules = (rule for one in self.frameworks if one.name in marked for rule in one.rules)
        return {
            (rule.name.rpartition(".")[2], rule.fields.get("followed_by", ""))
            for rule in rules
            if rule.is_word and rule.action and rule.name != WHOLE_FILE
        }
