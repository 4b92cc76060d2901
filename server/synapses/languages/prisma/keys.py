"""The key under which a schema offers its types to the client's users."""


def prisma_type_key(name: str) -> str:
    return f"prisma type:{name}"
