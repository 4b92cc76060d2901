"""The `unused` rule."""

from synapses.model.graph import EdgeKind, pack_place
from synapses.query.unused.search import find_unused
from synapses.rules.check import Check, Findings, listed
from synapses.rules.code import Code
from synapses.rules.selection import Selection
from synapses.rules.use import Use
from synapses.settings.rules import Rule


class UnusedCode(Check):
    """An edit anywhere can take away a definition's last use, so each update looks at the whole project."""

    def __init__(self, rule: Rule, selection: Selection) -> None:
        super().__init__(rule, selection)
        self.sources = selection.files(rule.unused)

    def update(self, code: Code, before: Findings | None) -> Findings:
        found: Findings = {}
        for node in find_unused(code.graph, code.entry_points).unreached:
            if (file := self.selection.ids[node.file]) in self.sources:
                place = pack_place(node.line, node.column, len(node.name.encode()))
                itself = Use(node.id, EdgeKind.REFERENCES, node.id, place)
                message = f"Nothing reaches the {node.kind} {node.qualified_name}."
                violation, _ = finding = self.finding(code, [itself], message, node.qualified_name)
                found.setdefault(file, []).append(
                    finding._replace(violation=violation and violation._replace(is_unused_code=True))
                )
        return before if before is not None and found == before else found

    def summary(self, files: frozenset[int]) -> str:
        return f"No unused code in {listed(self.rule.unused)}." if files & self.sources else ""
