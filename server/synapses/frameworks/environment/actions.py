"""Variables that a class's fields read, and those that deployment files set. No value is ever kept."""

import re
from collections.abc import Iterator

from synapses.frameworks.ends import End, SettingEnd
from synapses.frameworks.engine.event_actions import setting
from synapses.frameworks.engine.syntax import Form, text_of
from synapses.frameworks.engine.uses import Use
from synapses.model.graph import pack_place

_PREFIX = re.compile(r"""env_prefix\s*=\s*["'](\w*)""")


def variable(use: Use) -> Iterator[End]:
    """One name both makes a reader, from a file's path, and reads with it."""
    return (end for end in setting(use) if isinstance(end, SettingEnd) and end.name.isidentifier())


def fields(use: Use) -> Iterator[End]:
    """Each field of a settings class, and of its subclasses, is filled from the variable of its name."""
    source = use.source
    around = next(source.syntax.around(use.expression.node, Form.CLASS, Form.BLOCK), None)
    owner = around and use.code.definition_of(use.expression.at(around))
    classes = [(owner, "")] if owner else []
    for one, inherited in classes:
        written = use.code.syntax_of(one)
        own = _PREFIX.search(text_of(written.node)) if written else None
        prefix = own[1] if own else inherited
        classes += [(subtype, prefix) for subtype in use.code.subtypes(one) if (subtype, prefix) not in classes]
        for field in use.code.children(one):
            if field.kind == "field" and field.signature.startswith(f"{field.name}:") and field.name[0] != "_":
                place = pack_place(field.line, field.column, len(field.name))
                yield SettingEnd(f"{prefix}{field.name}".upper(), False, field.id, place)


def set_in_file(use: Use) -> Iterator[End]:
    text, file = use.source.text, use.code.graph.file_node(use.source.path)
    for block in re.finditer(use.rule.fields["block"], text):
        for entry in re.finditer(use.rule.fields["entry"], block[2]):
            name, start = entry[entry.lastindex or 0], block.start(2) + entry.start(entry.lastindex or 0)
            column = len(text[text.rfind("\n", 0, start) + 1 : start].encode(errors="replace"))
            yield SettingEnd(name, True, file.id, pack_place(text.count("\n", 0, start) + 1, column, len(name)))
