"""Architecture rules, as synapses.json and the `rules` tool spell them."""

import re
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

from synapses.model.edge_kinds import EdgeKind
from synapses.schema.declarations import Invalid
from synapses.settings.patterns import NamePatterns, Patterns, as_tuple, check_not_empty

MAX_RULES = 1_000
RULE_ID = r"\w(?:[\w./-]{0,78}\w)?"
RULE_KINDS = ("forbidden_edge", "layers", "acyclic", "independent", "public_interface", "unused")

Severity = Literal["error", "warning", "info"]
# The choices come from the table of edge kinds, which a type checker cannot read.
if TYPE_CHECKING:
    EdgeType = str
    WeightedEdgeType = str
else:
    EdgeType = Literal[*(kind.name for kind in EdgeKind if kind != EdgeKind.CONTAINS)]
    WeightedEdgeType = Literal[*EdgeKind.__members__]
NodeKind = Literal[
    "function", "method", "macro", "class", "struct", "interface", "trait", "enum", "type",
    "field", "property", "variable", "constant", "variant", "file", "module",
]  # fmt: skip
EdgeTypes = Annotated[EdgeType | tuple[EdgeType, ...], check_not_empty]
NodeKinds = Annotated[NodeKind | tuple[NodeKind, ...], check_not_empty]


class ForbiddenEdge(NamedTuple):
    from_file_pattern: Annotated[Patterns | None, "The files that the ban applies to. Default: all."] = None
    from_kind: Annotated[NodeKinds | None, "Only inside definitions of these kinds."] = None
    from_name_pattern: Annotated[NamePatterns | None, "Only inside definitions with such a name."] = None
    edge_type: Annotated[EdgeTypes | None, "Default: IMPORTS; with a kind or a name pattern, any use."] = None
    to_file_pattern: Annotated[Patterns | None, "The files that are out of bounds."] = None
    to_kind: Annotated[NodeKinds | None, "Only definitions of these kinds."] = None
    to_name_pattern: Annotated[NamePatterns | None, "Only definitions with such a name, such as `*.save`."] = None
    to_external: Annotated[NamePatterns | None, "Libraries or their members, such as `requests` or `os.path`."] = None


class PublicInterface(NamedTuple):
    module: Annotated[Patterns, "The folder to protect. With a wildcard, each match is a module of its own."]
    through: Annotated[Patterns, "Its files that code outside it may import."]


class Exemption(NamedTuple):
    from_file_pattern: Annotated[Patterns | None, "The files that are excused. Default: all."] = None
    to_file_pattern: Annotated[Patterns | None, "What they may use. Default: anything."] = None
    reason: Annotated[str, "Why."] = ""


def _check_id(rule_id: str) -> str:
    if not re.fullmatch(RULE_ID, rule_id):
        raise Invalid('An id is up to 80 letters, digits, "-", "_", "." and "/", such as "no-db-in-web".')
    return rule_id


def _check_exemption(exemption: Exemption) -> Exemption:
    if not exemption.from_file_pattern and not exemption.to_file_pattern:
        raise Invalid('An exemption needs "from_file_pattern", "to_file_pattern" or both.')
    return exemption


def _check_forbidden_edge(ban: ForbiddenEdge) -> ForbiddenEdge:
    if not any(ban):
        raise Invalid('Say what is forbidden, with "to_file_pattern", "to_name_pattern" or "to_external".')
    if ban.to_external and (ban.to_kind or ban.to_name_pattern):
        raise Invalid('Write the member into "to_external", as in "os.path.join".', "to_external")
    return ban


def _check_layers(layers: tuple[object, ...]) -> tuple[object, ...]:
    if len(layers) < 2:
        raise Invalid("List at least two layers, the highest first.")
    return layers


class Rule(NamedTuple):
    id: Annotated[str, "Names the rule in diagnostics, suppression comments and the baseline.", _check_id]
    description: Annotated[str, "Why the rule exists, or what to do instead. Shown with each violation."] = ""
    severity: Annotated[Severity, "Only an error fails `synapses check`."] = "error"
    forbidden_edge: Annotated[ForbiddenEdge | None, "Bans imports, calls or other uses.", _check_forbidden_edge] = None
    layers: Annotated[
        tuple[Patterns, ...] | None, "Highest first. A layer may not import one above it.", _check_layers
    ] = None
    acyclic: Annotated[Patterns | None, "No cycles among the matches: `app/*` for folders, `app/**` for files."] = None
    independent: Annotated[Patterns | None, "The matching folders or files may not import each other."] = None
    public_interface: Annotated[PublicInterface | None, "A module may be imported only through some files."] = None
    unused: Annotated[Patterns | None, "The matching files may hold no code that nothing reaches."] = None
    transitive: Annotated[bool, "Also ban what is reached through other files, and show the chain."] = False
    include_type_only: Annotated[bool, "Count imports that only a type checker sees."] = False
    include_deferred: Annotated[bool, "Count imports inside functions."] = True
    exemptions: Annotated[tuple[Annotated[Exemption, _check_exemption], ...], "Edges that this rule does not see."] = ()

    @property
    def kind(self) -> str:
        return next(kind for kind in RULE_KINDS if getattr(self, kind))


def _check_rule(rule: Rule) -> Rule:
    kinds = [kind for kind in RULE_KINDS if getattr(rule, kind)]
    if not kinds:
        raise Invalid(f"A rule needs one of {', '.join(RULE_KINDS)}.", "id")
    if len(kinds) > 1:
        raise Invalid(f'A rule has one kind. Move "{kinds[1]}" to a rule of its own.', kinds[1])
    if rule.transitive and (rule.acyclic or rule.public_interface or rule.unused):
        raise Invalid(f'"transitive" does not apply to "{kinds[0]}".', "transitive")
    if rule.transitive and rule.forbidden_edge and "DATA_FLOWS" in as_tuple(rule.forbidden_edge.edge_type):
        raise Invalid('"transitive" does not apply to DATA_FLOWS.', "transitive")
    return rule


def check_rules(rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    if len(rules) > MAX_RULES:
        raise Invalid(f"There are {len(rules):,} rules, and the limit is {MAX_RULES:,}.")
    seen = set()
    for position, rule in enumerate(rules):
        if rule.id in seen:
            raise Invalid(f'Another rule has the id "{rule.id}".', position, "id")
        seen.add(rule.id)
    return rules


CheckedRule = Annotated[Rule, _check_rule]
