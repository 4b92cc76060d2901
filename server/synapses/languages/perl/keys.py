"""What the lowering publishes for the dialect."""


def package_key(name: str) -> str:
    return f"perl package {name}"


def export_key(name: str) -> str:
    """Finds the packages that export the name without being asked."""
    return f"perl export {name}"
