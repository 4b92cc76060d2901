"""Decides which of the definitions of one name a file means."""

import re
from collections.abc import Sequence

from synapses.languages._c_family import forms
from synapses.languages._c_family.build import Build
from synapses.languages._c_family.forms import CONDITIONAL, MACRO, NAMES_FUNCTION, SPECIALISATION, is_header
from synapses.languages._c_family.platforms import OTHER_PLATFORMS, conditions_of_path
from synapses.languages._c_family.preprocessing import Conditions
from synapses.model.facts import PROTOTYPE, namespace_key
from synapses.model.graph import TEST, TYPE_KINDS
from synapses.model.paths import shared_folders
from synapses.resolve.program import Program
from synapses.resolve.symbols import CALLEE, TYPE, VALUE, File, Symbol
from synapses.resolve.values import MaybeValue, Named, Union


class Namesakes:
    def __init__(self, program: Program, build: Build, family: str) -> None:
        self._program = program
        self._build = build
        self._family = family

    def meaning(self, symbols: Sequence[Symbol], user: File, role: int, assumed: Conditions = ()) -> MaybeValue:
        """What this build means. For a callee, also what other builds would mean, as a guess."""
        if len(symbols) == 1 and _is_plainly_meant(symbols[0], user, role):
            return Named(symbols)
        symbols = self._usable(symbols, user, role)
        active = [symbol for symbol in symbols if self._build.is_active(symbol, user, assumed)]
        if assumed and (special := [one for one in active if not self._build.is_active(one, user)]):
            # Code for one platform means that platform's variant, and not the one that is built by default.
            variants = {len(one.parameters) for one in special if not one.flags & PROTOTYPE}
            active = [
                one for one in active if one in special or one.flags & PROTOTYPE or len(one.parameters) not in variants
            ]
        chosen = self._most_visible(active, user)
        inactive = [symbol for symbol in symbols if symbol not in active]
        if inactive and all(symbol.flags & PROTOTYPE for symbol in chosen):
            # Some build has the function, unless it only stands in for one that the system has.
            found = [one for one in inactive if role != CALLEE or chosen or not self._is_substitute(one)]
            chosen = [*self._most_visible(found, user), *chosen]
        if role != CALLEE:
            return self._referents(chosen, user)
        unseen = [one for one in active if one.flags & MACRO] if not chosen else []
        others = [one for one in (*inactive, *unseen) if one not in chosen and not one.flags & PROTOTYPE]
        guess = Named(self._included(others, user) or others, is_guess=True) if others else None
        return Union((Named(chosen), guess)) if chosen and guess else Named(chosen) if chosen else guess

    def likeliest(self, definitions: Sequence[Symbol], user: File) -> Sequence[Symbol]:
        """Separate programs, and the variants for several platforms, can each define a function."""
        if len(definitions) < 2:
            return definitions
        platform = conditions_of_path(user.path, is_header(user.path))
        ranks = [
            (
                one.file is user,
                self._build.options(one.file) is not None,
                not one.flags & TEST or bool(user.root.flags & TEST),
                self._build.is_active(one, user, platform),
                shared_folders(user.folder, one.file.folder) + (user.folder == one.file.folder),
            )
            for one in definitions
        ]
        best = max(ranks)
        return [one for one, rank in zip(definitions, ranks, strict=True) if rank == best]

    def _usable(self, symbols: Sequence[Symbol], user: File, role: int) -> list[Symbol]:
        """Without what another source file keeps to itself."""
        is_announced = any(symbol.flags & PROTOTYPE for symbol in symbols)
        usable = []
        for symbol in symbols:
            if made_by := forms.MADE_BY.operands(symbol.value):
                macros = self._program.published(namespace_key(self._family, "", made_by[0]))
                if not is_announced and not any(macro.flags & NAMES_FUNCTION for macro in macros):
                    continue
            if symbol.flags & TEST and not user.root.flags & TEST and not is_announced:
                continue  # a test's stand-in for a library's function
            if symbol.file is not user and not is_header(symbol.file.path):
                # C calls a function that nothing announces, and an opaque struct is defined in a source file.
                is_linked = role == TYPE if symbol.kind in TYPE_KINDS else is_announced or symbol.kind == "function"
                if not (is_linked and (role != VALUE or is_announced)) and symbol.file not in self._build.includes(
                    user
                ):
                    continue
            usable.append(symbol)
        return usable

    def _most_visible(self, symbols: list[Symbol], user: File) -> list[Symbol]:
        """A macro hides all else, and a function or a variable hides a type. Definitions come before prototypes."""
        macros = [symbol for symbol in symbols if symbol.flags & MACRO]
        if macros and (seen := self._included(macros, user)):
            return seen[:1] if seen[0].file is user else list(self.likeliest(seen, user)[:1])
        rest = [symbol for symbol in symbols if not symbol.flags & MACRO]
        if not rest:
            return list(self.likeliest(macros, user)[:1]) if macros and not self._build.reach(user).is_whole else []
        defined = [symbol for symbol in rest if not symbol.flags & PROTOTYPE]
        if len(defined) > 1 and (seen := self._included(rest, user)):
            is_announced = any(symbol.flags & PROTOTYPE for symbol in seen)
            rest = [one for one in rest if one in seen or (is_announced and not is_header(one.file.path))]
        rest = [symbol for symbol in rest if symbol.kind not in TYPE_KINDS] or rest
        return sorted(rest, key=lambda symbol: symbol.flags & (PROTOTYPE | SPECIALISATION))

    def _included(self, symbols: list[Symbol], user: File) -> list[Symbol]:
        own = [symbol for symbol in symbols if symbol.file is user]
        if len(own) == len(symbols):
            return own
        reached = self._build.reach(user).files
        others = [one for one in symbols if one.file is not user and (one.file in reached or one.file.is_library)]
        return own + others

    def _is_substitute(self, symbol: Symbol) -> bool:
        conditions = self._build.conditions(symbol)
        is_for_other_platform = not OTHER_PLATFORMS.isdisjoint(re.findall(r"\w+", " ".join(conditions)))
        return bool(symbol.flags & MACRO) or is_for_other_platform or any(one.startswith("!") for one in conditions)

    def _referents(self, chosen: list[Symbol], user: File) -> MaybeValue:
        general = [symbol for symbol in chosen if not symbol.flags & SPECIALISATION] or chosen
        defined = self.likeliest([one for one in general if not one.flags & PROTOTYPE], user)
        if len(defined) > 1 and defined[0].kind == "function":
            return Union(tuple([Named([symbol]) for symbol in defined]))
        return Named(defined or general) if chosen else None


def _is_plainly_meant(symbol: Symbol, user: File, role: int) -> bool:
    if role == CALLEE:
        return symbol.file is user and not symbol.flags & CONDITIONAL
    return symbol.file is user or is_header(symbol.file.path)
