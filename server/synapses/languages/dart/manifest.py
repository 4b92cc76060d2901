"""Reads the package's name from pubspec.yaml."""

import re


def read_manifest(path: str, text: str) -> tuple[None, list[str]] | None:
    name = re.search(r"^name:[ \t]*['\"]?(\w+)", text, re.MULTILINE)
    return (None, [package_key(name[1])]) if name else None


def package_key(name: str) -> str:
    return f"dart package {name}"
