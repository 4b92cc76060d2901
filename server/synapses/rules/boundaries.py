"""Rules that put files into groups and limit the imports between those: layers, independence and public interfaces."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Generic, TypeVar

from synapses.model.graph import LOCAL_ID_BITS, file_node_id
from synapses.rules.check import Check, Findings, listed, one_per_site
from synapses.rules.code import Code
from synapses.rules.selection import Selection
from synapses.rules.use import Use
from synapses.schema.declarations import Location
from synapses.settings.rules import Rule

Group = TypeVar("Group", int, str)


class _Boundaries(Check, Generic[Group]):
    groups: dict[int, Group]

    def reason_forbidden(self, source: int, target: int) -> str:
        """Why the one file may not import the other, which is in a group; empty if it may."""
        raise NotImplementedError

    def update(self, code: Code, before: Findings | None) -> Findings:
        if before is not None and not code.imports_changed:
            return before
        allowed_midway: Findings = {}
        if self.rule.transitive:
            before, files, chains = None, self.sources, self._indirect(code, allowed_midway)
        else:
            files = self.sources if before is None else self.sources & code.imports_changed
            groups, ignored = self.groups, self.ignored_flags
            chains = (
                [use]
                for file in files
                for use in code.imports[file]
                if use.target >> LOCAL_ID_BITS in groups and not use.place & ignored
            )
        broken = one_per_site(code, filter(self._reason_against, chains))
        found = self.per_file(before, files, (self.forbidden_use(code, c, self._reason_against(c)) for c in broken))
        return found | allowed_midway if allowed_midway else found

    def _reason_against(self, chain: list[Use]) -> str:
        return self.reason_forbidden(chain[0].source_file, chain[-1].target_file)

    def _indirect(self, code: Code, allowed_midway: Findings) -> Iterator[list[Use]]:
        """Chains that pass only through files of no group: a step into a group is that group's business."""
        members = defaultdict(list)
        for file in sorted(self.groups, key=self.selection.ranks.__getitem__):
            members[self.groups[file]].append(file_node_id(file))
        visits: Counter[int] = Counter()
        for group in sorted(members):
            yield from self.chains(
                code,
                self.importers(code, members[group]),
                lambda nodes: self.importers(code, nodes),
                lambda use: use.source_file in self.groups,
                allowed_midway,
                visits,
            )


class Layers(_Boundaries[int]):
    def __init__(self, rule: Rule, selection: Selection) -> None:
        super().__init__(rule, selection)
        self._names = [listed(layer) for layer in rule.layers or ()]
        self._layers = [selection.files(layer) for layer in rule.layers or ()]
        self.groups = {}
        # Where layers overlap, a file belongs to the narrowest.
        for position in sorted(range(len(self._layers)), key=lambda at: (len(self._layers[at]), at), reverse=True):
            self.groups.update(dict.fromkeys(self._layers[position], position))
        self.sources = selection.own.intersection(self.groups)

    def reason_forbidden(self, source: int, target: int) -> str:
        higher = self.groups[target] < self.groups[source]
        return f", which is in a higher layer ({self._names[self.groups[target]]})" if higher else ""

    def ineffective_parts(self, code: Code) -> Iterator[tuple[Location, str]]:
        for position in set(range(len(self._layers))) - set(self.groups.values()):
            if self._layers[position]:
                yield ("layers", position), "Every file of this layer belongs to another layer."

    def summary(self, files: frozenset[int]) -> str:
        positions = {self.groups[file] for file in files & self.sources}
        if len(positions) != 1:
            return f"Layers, which may only import downwards: {' > '.join(self._names)}." if positions else ""
        above = self._names[: positions.pop()]
        return (
            f"Must not import the layers above: {'; '.join(above)}."
            if above
            else "Top layer: no lower one may import it."
        )


class Independent(_Boundaries[str]):
    def __init__(self, rule: Rule, selection: Selection) -> None:
        super().__init__(rule, selection)
        self.groups = selection.modules(rule.independent)
        self.sources = selection.own.intersection(self.groups)

    def reason_forbidden(self, source: int, target: int) -> str:
        one, other = self.groups[source], self.groups[target]
        return f", because {one} and {other} are independent" if one != other else ""

    def ineffective_parts(self, code: Code) -> Iterator[tuple[Location, str]]:
        if len(modules := set(self.groups.values())) == 1:
            yield ("independent",), f'This names only one module, {(one := modules.pop())}. Did you mean "{one}/*"?'

    def summary(self, files: frozenset[int]) -> str:
        return f"These must not import each other: {listed(self.rule.independent)}." if files & self.sources else ""


class PublicInterface(_Boundaries[str]):
    def __init__(self, rule: Rule, selection: Selection) -> None:
        super().__init__(rule, selection)
        assert rule.public_interface
        self._interface = rule.public_interface
        self.groups = selection.modules(self._interface.module)
        self._public = selection.files(self._interface.through).intersection(self.groups)
        self.sources = selection.own

    def reason_forbidden(self, source: int, target: int) -> str:
        module = self.groups[target]
        if target in self._public or self.groups.get(source) == module:
            return ""
        public_files = sorted((self.selection.paths[f] for f in self._public if self.groups[f] == module), key=len)
        return f", which is private to {module}" + (
            f"; go through {', '.join(public_files[:3])}" if public_files else ""
        )

    def ineffective_parts(self, code: Code) -> Iterator[tuple[Location, str]]:
        if self.groups and not self._public and self.selection.files(self._interface.through):
            yield ("public_interface", "through"), "None of these files is in the module."

    def summary(self, files: frozenset[int]) -> str:
        return f"From outside, import {listed(self._interface.module)} only through {listed(self._interface.through)}."
