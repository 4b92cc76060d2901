"""Finds a service's procedures in the proto files, of which each program often has a copy of its own."""

import re
from collections import Counter
from typing import NamedTuple

from synapses.frameworks.engine.uses import Use
from synapses.model.facts import namespace_key
from synapses.model.graph import Node
from synapses.model.paths import shared_folders

_PACKAGE = re.compile(r"^\s*package\s+([\w.]+)", re.MULTILINE)


class Service(NamedTuple):
    node: Node
    package: str
    procedures: dict[str, Node]
    """By `plain_name`."""


def services_named(use: Use, name: str) -> list[Service]:
    """The one that is nearest to the top of the project comes first."""
    found = []
    for node in use.code.published(namespace_key("protobuf", "", name)):
        if node.kind == "interface" and (source := use.code.source(node.file)):
            package = _PACKAGE.search(source.text)
            procedures = {plain_name(one.name): one for one in use.code.children(node)}
            found.append(Service(node, package[1] if package else "", procedures))
    return sorted(found, key=lambda one: (one.node.file.count("/"), one.node.file))


def meant_in(path: str, text: str, services: list[Service]) -> list[Service]:
    """The nearest copy. There are several if they differ in package, and the file's text does not tell them apart."""
    nearness = [shared_folders(path, one.node.file) for one in services]
    nearest = [one for one, near in zip(services, nearness, strict=True) if near == max(nearness)]
    # Copies that are equally near belong to other programs.
    originals = {one.package: one for one in reversed(services)}
    counts = Counter(one.package for one in nearest)
    packages = list(
        {one.package: one if counts[one.package] == 1 else originals[one.package] for one in nearest}.values()
    )
    if len(packages) < 2:
        return packages
    named = [sum(part in text.lower() for part in one.package.lower().split(".")) for one in packages]
    return [one for one, count in zip(packages, named, strict=True) if count == max(named)]


def plain_name(name: str) -> str:
    """Each language spells a procedure in its own case."""
    return name.replace("_", "").lower()
