"""The `forbidden_edge` rule: a ban on imports or, with the call graph, on any use of chosen definitions."""

from collections.abc import Collection, Iterable, Iterator

from synapses.languages.catalog import library_name
from synapses.model.graph import IMPLIED, LOCAL_ID_BITS, LOCAL_ID_MASK, EdgeKind, file_node_id
from synapses.rules.check import Check, Findings, listed, one_per_site
from synapses.rules.code import BANNED_BY_DEFAULT, IMPORTS, Code
from synapses.rules.own_packages import files_named_like, own_file_imported_as
from synapses.rules.selection import Selection, name_matcher
from synapses.rules.use import Use
from synapses.schema.declarations import Location
from synapses.settings.patterns import as_tuple
from synapses.settings.rules import Rule

_FEW_FILES = 20


class ForbiddenEdge(Check):
    def __init__(self, rule: Rule, selection: Selection) -> None:
        super().__init__(rule, selection)
        assert rule.forbidden_edge
        ban = self._ban = rule.forbidden_edge
        self._names_targets = bool(ban.to_kind or ban.to_name_pattern)
        self._names_sources = bool(ban.from_kind or ban.from_name_pattern)
        self._kinds = {int(EdgeKind[kind]) for kind in as_tuple(ban.edge_type)} or (
            set(BANNED_BY_DEFAULT) if self._names_targets or self._names_sources else {IMPORTS}
        )
        self._use_kinds = self._kinds - {IMPORTS}
        only_external = ban.to_external and not ban.to_file_pattern
        self._targets = frozenset() if only_external else selection.files(ban.to_file_pattern)
        self._from_files = selection.files(ban.from_file_pattern) & selection.own
        if ban.to_file_pattern and not ban.from_file_pattern and not self._names_sources:
            # "Nobody may use these files" does not mean the files themselves.
            self._from_files -= self._targets
        # Data flows at a site that may be in neither the file that makes it nor the one that takes it.
        self.sources = selection.own if EdgeKind.DATA_FLOWS in self._kinds else self._from_files
        self._within_reach: frozenset[int] = frozenset()
        self._last_matches: dict[object, set[int]] = {}
        self._own_namesakes: dict[str, list[int]] = {}
        self._source_named = name_matcher(as_tuple(ban.from_name_pattern) or ["*"])

    def update(self, code: Code, before: Findings | None) -> Findings:
        if not self.rule.transitive:
            files = self.sources if before is None or code.changed is None else self.sources & code.changed
            if before is not None and not files:
                return before
            uses = (use for use in self._banned(code, files) if self._starts(code, use))
            return self.per_file(
                before, files, (self.forbidden_use(code, c) for c in one_per_site(code, ([u] for u in uses)))
            )
        only_imports = not self._use_kinds and not self._ban.to_external
        if before is not None and self._within_reach.isdisjoint(
            code.imports_changed if only_imports else code.changed or ()
        ):
            return before
        allowed_midway: Findings = {}
        incoming = self._reach(code)
        chains = self.chains(
            code,
            [
                use
                for use in self._banned(code, self._within_reach)
                if use.source in incoming or self._starts(code, use)
            ],
            lambda nodes: [use for node in nodes for use in incoming.get(node, ())],
            lambda use: self._starts(code, use),
            allowed_midway,
        )
        found = self.per_file(None, (), (self.forbidden_use(code, chain) for chain in one_per_site(code, chains)))
        for file, findings in allowed_midway.items():
            found.setdefault(file, []).extend(findings)
        return found

    def ineffective_parts(self, code: Code) -> Iterator[tuple[Location, str]]:
        ban = self._ban
        for side, files, kinds, patterns in (
            ("from", self._from_files, ban.from_kind, ban.from_name_pattern),
            ("to", self._targets, ban.to_kind, ban.to_name_pattern),
        ):
            if files and (kinds or patterns) and not self._is_defined(code, files, as_tuple(kinds), as_tuple(patterns)):
                key = f"{side}_name_pattern" if patterns else f"{side}_kind"
                hint = ' For a library or a builtin, use "to_external".' if side == "to" and patterns else ""
                yield ("forbidden_edge", key), f'"{listed(patterns or kinds)}" matches no definition.{hint}'
        for pattern in as_tuple(ban.to_external):
            if pattern not in self._own_namesakes:
                self._own_namesakes[pattern] = files_named_like(code, pattern)
            if (files := frozenset(self._own_namesakes[pattern])) and (
                path := own_file_imported_as(code, pattern, files)
            ):
                message = f'"{pattern}" is the project\'s own code ({path}), not a library. Use "to_file_pattern".'
                yield ("forbidden_edge", "to_external"), message

    def summary(self, files: frozenset[int]) -> str:
        ban = self._ban
        verb = (
            " or ".join(EdgeKind(kind).verb for kind in sorted(self._kinds))
            if self._kinds != BANNED_BY_DEFAULT
            else "use"
        )
        verb += ", even indirectly," if self.rule.transitive else ""
        target = _side(ban.to_kind, ban.to_name_pattern, ban.to_file_pattern)
        target = " or ".join(filter(None, (target, listed(ban.to_external)))) or "anything"
        source = _side(ban.from_kind, ban.from_name_pattern, ban.from_file_pattern) or "Code"
        concerned = files & self._from_files or (ban.to_file_pattern and files & self._targets)
        return f"{source} must not {verb} {target}." if concerned else ""

    def _is_defined(self, code: Code, files: frozenset[int], kinds: tuple[str, ...], names: tuple[str, ...]) -> bool:
        """The file that had a match last time nearly always has one still."""
        last_match = self._last_matches.get((files, kinds, names))
        found = (last_match and code.nodes(last_match, kinds, names)) or code.nodes(files, kinds, names)
        self._last_matches[files, kinds, names] = {min(found) >> LOCAL_ID_BITS} if found else set()
        return bool(found)

    def _banned(self, code: Code, files: Collection[int]) -> list[Use]:
        """The uses, in those files, of what is banned."""
        ban, targets, uses = self._ban, self._targets, []
        if IMPORTS in self._kinds and targets and not self._names_targets:
            imports = code.imports
            for file in sorted(files, key=self.selection.ranks.__getitem__):
                uses += [use for use in imports.get(file, ()) if use.target >> LOCAL_ID_BITS in targets]
        if targets and (self._use_kinds or self._names_targets):
            uses += self._uses_of_definitions(code, files)
        if ban.to_external:
            uses += self._external_uses(code, files)
        return self._counted(uses)

    def _uses_of_definitions(self, code: Code, files: Collection[int]) -> list[Use]:
        ban, targets, kinds = self._ban, self._targets, set(self._use_kinds)
        imports_a_name = IMPORTS in self._kinds and self._names_targets
        if imports_a_name:
            kinds.add(EdgeKind.REFERENCES)
        if len(files) <= _FEW_FILES or (len(files) < len(targets) and not self._names_targets):
            uses = [use for use in code.uses_from(files, kinds) if use.target_file in targets]
            if self._names_targets:
                used = {use.target_file for use in uses}
                nodes = code.nodes(used, as_tuple(ban.to_kind), as_tuple(ban.to_name_pattern))
                uses = [use for use in uses if use.target in nodes]
        elif self._names_targets:
            uses = code.uses_of_nodes(code.nodes(targets, as_tuple(ban.to_kind), as_tuple(ban.to_name_pattern)), kinds)
        else:
            uses = code.uses_of_files(targets, kinds)
        uses = [use for use in uses if use.source_file in files]
        if imports_a_name and EdgeKind.REFERENCES not in self._kinds:
            # The import of a name is a reference to it. One for each file stands for the import.
            first = {(u.source_file, u.target): u for u in reversed(uses) if u.source_file != u.target_file}
            named = [use.from_its_file()._replace(kind=IMPORTS) for use in reversed(first.values())]
            return named + [use for use in uses if use.kind in self._use_kinds]
        return uses

    def _external_uses(self, code: Code, files: Collection[int]) -> list[Use]:
        patterns = list(map(library_name, as_tuple(self._ban.to_external)))
        if self._ban.edge_type or self._use_kinds:
            return code.external_uses(files, self._kinds, patterns)
        # A banned member can be called with no import of its own: `import os`, then `os.system(…)`.
        uses = self._counted(code.external_uses(files, [IMPORTS, EdgeKind.CALLS], patterns))
        for pattern in patterns:
            matches = name_matcher([pattern], with_members=True)
            importing = {use.source_file for use in uses if use.kind == IMPORTS and matches(use.library)}
            uses = [u for u in uses if u.kind == IMPORTS or u.source_file not in importing or not matches(u.library)]
        return [use.from_its_file() for use in uses] if self.rule.transitive else uses

    def _reach(self, code: Code) -> dict[int, list[Use]]:
        """All that the banned side leads to, each with the uses of it. An edit anywhere else changes nothing."""
        incoming: dict[int, list[Use]] = {}
        in_order = sorted(self._from_files, key=self.selection.ranks.__getitem__)
        nodes, uses = list(map(file_node_id, in_order)), code.uses_from(self._from_files, self._use_kinds)
        ends = self._from_files if self._names_targets else self._from_files | self._targets
        while nodes:
            if IMPORTS in self._kinds:
                uses += [u for n in nodes if not n & LOCAL_ID_MASK for u in code.imports.get(n >> LOCAL_ID_BITS, ())]
            nodes = []
            for use in self._counted(uses):
                if use.target not in incoming and use.target >> LOCAL_ID_BITS not in ends:
                    nodes.append(use.target)
                incoming.setdefault(use.target, []).append(use)
            uses = code.uses_from_nodes(set(nodes), self._use_kinds)
        passed = {node >> LOCAL_ID_BITS for node in incoming} - ends
        self._within_reach = self._from_files | (passed & self.selection.own)
        return incoming

    def _counted(self, uses: Iterable[Use]) -> list[Use]:
        """Without the imports, of modules or of names, that the rule does not count.

        An interface that a type merely fits is no use of it, unless the rule asks for that kind of edge.
        """
        of_any_use = 0 if self._ban.edge_type else IMPLIED
        flags = of_any_use | self.ignored_flags
        return [
            use
            for use in uses
            if not use.place & flags or not (use.place & of_any_use or use.kind in (IMPORTS, EdgeKind.REFERENCES))
        ]

    def _starts(self, code: Code, use: Use) -> bool:
        node_id = use.origin or use.source
        if node_id >> LOCAL_ID_BITS not in self._from_files:
            return False
        if not self._names_sources:
            return True
        kinds = as_tuple(self._ban.from_kind)
        while node_id:
            node = code.graph.node(node_id)
            named = self._source_named(node.name) or self._source_named(node.qualified_name)
            if named and (node.kind in kinds if kinds else node.parent):
                return True
            node_id = node.parent
        return False


def _side(*parts: str | tuple[str, ...] | None) -> str:
    kinds, names, files = map(listed, parts)
    return " in ".join(filter(None, (f"{kinds} {names}".strip(), files)))
