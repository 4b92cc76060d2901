"""Adds rules to the text of synapses.json, and leaves the rest as it was written, comments included."""

import json
from collections.abc import Sequence

from synapses.model.errors import UserError
from synapses.schema.declarations import as_written
from synapses.settings.document import Document
from synapses.settings.editing import with_value
from synapses.settings.rules import Rule


def with_rules(text: str, rules: Sequence[Rule]) -> str:
    if not rules:
        return text
    try:
        settings = Document(text).parse()
    except (ValueError, RecursionError) as error:
        raise UserError(f"Mend synapses.json first: {error}.") from error
    if not isinstance(settings, dict) or not isinstance(settings.get("rules", []), list):
        raise UserError('Mend synapses.json first: it must hold an object, whose "rules" is a list.')
    document = Document(text if "rules" in settings else with_value(text, ["rules"], []))
    text, plain = document.text, document.plain
    closing = json.JSONDecoder().raw_decode(plain, document.offset(("rules",)))[1] - 1
    last = len(plain[:closing].rstrip())
    # Cut off before the bracket, a trailing comma no longer looks like one, and shows.
    comma = "," if settings.get("rules") and not Document(text[:closing]).plain.rstrip().endswith(",") else ""
    added = ",\n".join(rule_text(rule, "    ") for rule in rules)
    return f"{text[:last]}{comma}{text[last:closing].rstrip()}\n{added}\n  {text[closing:]}"


def rule_text(rule: Rule, indent: str = "") -> str:
    """A key on each line, and so is each layer."""
    members = []
    for key, value in as_written(rule).items():
        written = json.dumps(value, ensure_ascii=False)
        if key == "layers":
            written = "[\n" + ",\n".join(f"    {json.dumps(layer, ensure_ascii=False)}" for layer in value) + "\n  ]"
        members.append(f'  "{key}": {written}')
    return indent + ("{\n" + ",\n".join(members) + "\n}").replace("\n", f"\n{indent}")
