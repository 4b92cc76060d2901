"""The keys under which models are found by the names that an ORM knows them by."""


def model_key(name: str) -> str:
    return f"python model:{name}"


def manager_key(name: str) -> str:
    """Finds the models that have a manager or a query set of this class."""
    return f"python manager:{name}"


def reverse_accessor_key(model: str, name: str) -> str:
    """Finds what `row.name` gives, where another model's relation makes that up."""
    return f"python reverse accessor:{model}:{name}"


def reverse_lookup_key(model: str, name: str) -> str:
    """The same, for the name in a look-up."""
    return f"python reverse look-up:{model}:{name}"
