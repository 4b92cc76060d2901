"""Reads a package's name from its DESCRIPTION, so that `name::function` stays in the project."""

import re


def read_manifest(path: str, text: str) -> tuple[None, list[str]] | None:
    match = re.search(r"^Package:[ \t]*([\w.]+)", text, re.MULTILINE)
    return (None, [package_key(match[1])]) if match else None


def package_key(name: str) -> str:
    return f"r package {name}"
