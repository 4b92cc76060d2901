"""Where keys are set, and where they are read. No value is ever kept."""

import re
from collections.abc import Iterator

from synapses.frameworks.configuration.keys import keys_in
from synapses.frameworks.ends import End, SettingEnd
from synapses.frameworks.engine.annotated import texts_picked
from synapses.frameworks.engine.chains import calls_before
from synapses.frameworks.engine.handlers import definition_named
from synapses.frameworks.engine.source import place_of
from synapses.frameworks.engine.syntax import Form
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Expression, Instance, Library, Parameter, Text
from synapses.model.graph import Node, pack_place

_PLACEHOLDER = re.compile(r"\$\{([\w.\[\]-]+)[:}]")
_HUMP = re.compile(r"(?<=[a-z\d])(?=[A-Z])")
_INDEXED = re.compile(rb'[\w)](\[)(?=["A-Z])')
_SECTIONS = ("GetSection", "GetRequiredSection")
_MAX_NESTING = 4


def set_in_file(use: Use) -> Iterator[End]:
    source, separator = use.source, use.rule.fields["separator"]
    file = use.code.graph.file_node(source.path)
    for key in keys_in(source, separator):
        # Spring binds `maxSize` and `max_size` to what its documents call `max-size`.
        for name in dict.fromkeys([key.name, _dashed(key.name)] if separator == "." else [key.name]):
            yield SettingEnd(name, True, file.id, key.place)
        names = _PLACEHOLDER.findall(key.value) if separator == "." else []
        yield from (SettingEnd(name, False, file.id, key.place) for name in names)


def placeholders(use: Use) -> Iterator[End]:
    names = [name for text in use.words("key") for name in _PLACEHOLDER.findall(text)]
    return (SettingEnd(name, False, _annotated_node(use).id, use.place) for name in names)


def prefixed(use: Use) -> Iterator[End]:
    prefix = "".join(f"{one.rstrip('.')}." for one in use.words("prefix"))
    return (SettingEnd(prefix + key, False, _annotated_node(use).id, use.place) for key in use.words("key"))


def bound_class(use: Use) -> Iterator[End]:
    owner = use.decorated and use.code.definition_of(use.decorated)
    for prefix in use.words("prefix") if owner else ():
        assert owner
        yield from _bound_fields(use, owner, prefix, _MAX_NESTING)


def section_read(use: Use) -> Iterator[End]:
    """`GetValue` is the name of many other methods."""
    if use.word != "GetValue" or _is_configuration(use, use.expression.receiver()):
        prefix = "ConnectionStrings:" if use.word == "GetConnectionString" else ""
        for key in use.select("0"):
            yield from _reads(use, use.expression.receiver(), prefix, use.evaluator.texts(key), use.owner, use.place)


def indexed_reads(use: Use) -> Iterator[End]:
    source = use.source
    for match in _INDEXED.finditer(source.bytes):
        bracket = source.root.descendant_for_byte_range(*match.span(1))
        listed = bracket and bracket.parent
        index = use.expression.at(listed.parent) if listed and listed.parent else None
        if index and index.form is Form.INDEX and _is_configuration(use, index.part("receiver")) and listed:
            key = use.expression.at(listed.named_children[0]).part("value")
            owner, place = use.code.owner(source, listed), place_of(listed.named_children[0])
            yield from _reads(use, index.part("receiver"), "", use.evaluator.texts(key), owner, place)


def _reads(
    use: Use, section: Expression | None, prefix: str, keys: list[Text], owner: Node, place: int
) -> Iterator[End]:
    above = texts_picked(use, [call for call in calls_before(use, section) if call.last_name in _SECTIONS], "0")
    for key in keys:
        use.wanted += key.parameters if use.expression.form is Form.CALL else ()
        if (name := Text(":".join([*above, prefix + key.text]))).is_whole:
            yield SettingEnd(name.text, False, owner.id, place)


def _is_configuration(use: Use, written: Expression | None) -> bool:
    """A section that is passed in is left out, as the keys above it are not known."""
    if written is None:
        return False
    if any(call.last_name in _SECTIONS for call in calls_before(use, written)):
        return True
    named = definition_named(use, written)
    values = [*use.evaluator.values(written), *(use.code.type_of(named) if named else ())]
    types = [one.type.last_name for one in values if isinstance(one, Parameter) and one.type]
    types += [one.name.rpartition(".")[2] for one in values if isinstance(one, Library)]
    usual = ("IConfiguration", "IConfigurationRoot", "ConfigurationManager", "Configuration")
    return any(name in usual for name in types or [written.last_name])


def _annotated_node(use: Use) -> Node:
    """The annotation of a field stands before the field's own span."""
    declarator = use.decorated and use.decorated.node.child_by_field_name("declarator")
    return (use.code.definition_of(use.expression.at(declarator)) if declarator else None) or use.owner


def _bound_fields(use: Use, owner: Node, prefix: str, depth: int) -> Iterator[End]:
    for field in use.code.children(owner):
        if field.kind == "field" and "static " not in field.signature:
            name = f"{prefix}.{_dashed(field.name)}"
            inner = [one.of for one in use.code.type_of(field) if isinstance(one, Instance) and one.of.kind != "enum"]
            if inner and depth:
                yield from _bound_fields(use, inner[0], name, depth - 1)
            else:
                yield SettingEnd(name, False, field.id, pack_place(field.line, field.column, len(field.name)))


def _dashed(name: str) -> str:
    return _HUMP.sub("-", name).replace("_", "-").lower()
